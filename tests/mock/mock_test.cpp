// Checks the mock against programs that know nothing of it: IGT's recorder and reader, libdrm and
// coreutils. Calls that none of those make come from this binary, run again under the shim.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <set>
#include <thread>

#include "tests/mock/host.h"
#include "tests/mock/process.h"

namespace mock {
namespace {

using namespace std::chrono_literals;

constexpr char kIntegrated[] = "0000:00:02.0";
constexpr char kDiscrete[] = "0000:03:00.0";
constexpr char kUuid[] = "01234567-0123-0123-0123-0123456789ab";

// Slow, because IGT subtracts a span's first report from its last, and 32 bits of clocks must do.
constexpr Phase kSteady{.context = 0x80,
                        .frequency_hz = 0.4e9,
                        .busy = 0.8,
                        .eu_active = 0.5,
                        .eu_stall = 0.2,
                        .occupancy = 0.4,
                        .read_bytes_per_second = 3e9,
                        .write_bytes_per_second = 1e9,
                        .cs_threads_per_second = 2e6};

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(2ms);
  }
  return condition();
}

double NumberAfter(const std::string& text, const std::string& label) {
  const size_t at = text.find(label);
  return at == std::string::npos ? -1 : std::stod(text.substr(at + label.size()));
}

std::string Cat(const Host& host, const std::string& path) {
  Process cat({"dd", "status=none", "if=" + path}, host.Environment());
  EXPECT_EQ(cat.Wait(), 0) << cat.Stderr();
  return cat.Stdout();
}

// A test that uses these two runs twice: as the host, and again as its client.
bool IsClient() { return std::getenv("MOCK_TEST_CLIENT") != nullptr; }

void RunClient(const Host& host) {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::vector<std::string> environment = host.Environment();
  environment.emplace_back("MOCK_TEST_CLIENT=1");
  Process client({std::filesystem::read_symlink("/proc/self/exe"),
                  std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()},
                 environment);
  EXPECT_EQ(client.Wait(), 0) << client.Stdout() << client.Stderr();
}

void ExpectIgtSeesTheWorkload(Spec spec, const std::string& set) {
  if (!Process::IsInstalled("i915-perf-recorder")) GTEST_SKIP() << "needs intel-gpu-tools";
  // IGT's reader aborts on a recording in which the timestamp wraps. The counters still do.
  spec.timestamp_wraps_after = 100s;
  Host host;
  Gpu& gpu = host.Plug(spec, kIntegrated);
  gpu.SetWorkload({kSteady});
  const std::string file = host.pod_logs() / "recording";
  Process recorder(IgtRecorder(set, "0.002", file), host.Environment());
  ASSERT_TRUE(
      Eventually([&] { return gpu.totals().reports_delivered > 500 || recorder.Wait(0ms); }));
  recorder.Signal(SIGINT);
  ASSERT_EQ(recorder.Wait(), 0) << recorder.Stdout() << recorder.Stderr();
  EXPECT_FALSE(gpu.stream());
  EXPECT_FALSE(gpu.configs().empty()) << "configurations outlive their process";

  Process reader({"i915-perf-reader", "-c", "all", file});
  ASSERT_EQ(reader.Wait(), 0) << reader.Stderr();
  const std::string text = reader.Stdout();
  const auto value = [&](const std::string& name) { return NumberAfter(text, " " + name + ": "); };
  const double seconds = value("GpuTime") / 1e9;
  ASSERT_GT(seconds, 0.5) << text;
  EXPECT_NEAR(value("GpuCoreClocks") / seconds, 0.4e9, 1e4);
  EXPECT_NEAR(value("GpuBusy"), 80, 0.01);
  EXPECT_NEAR(value("EuActive"), 50, 0.01);
  EXPECT_NEAR(value("EuStall"), 20, 0.01);
  if (set == "ComputeBasic") {
    EXPECT_NEAR(value("EuThreadOccupancy"), 40, 0.01);
  }
  EXPECT_NEAR(value("CsThreads") / seconds, 2e6, 1e2);
  EXPECT_NEAR(value("GtiReadThroughput") / seconds, 3e9, 1e4);
  EXPECT_NEAR(value("GtiWriteThroughput") / seconds, 1e9, 1e4);
}

TEST(MockUnderIgt, SkylakeRenderBasic) { ExpectIgtSeesTheWorkload(Skylake(), "RenderBasic"); }
TEST(MockUnderIgt, SkylakeComputeBasic) { ExpectIgtSeesTheWorkload(Skylake(), "ComputeBasic"); }
TEST(MockUnderIgt, IceLakeComputeBasic) { ExpectIgtSeesTheWorkload(IceLake(), "ComputeBasic"); }
TEST(MockUnderIgt, TigerLakeRenderBasic) {
  ExpectIgtSeesTheWorkload(TigerLake(Driver::kI915), "RenderBasic");
}
TEST(MockUnderIgt, TigerLakeComputeBasic) {
  ExpectIgtSeesTheWorkload(TigerLake(Driver::kI915), "ComputeBasic");
}

TEST(Mock, LibdrmFindsThePluggedGpus) {
  if (!IsClient()) {
    Host host;
    host.Plug(TigerLake(Driver::kI915), kIntegrated);
    host.Unplug(host.Plug(ArcB580(), kDiscrete));
    host.Plug(ArcB580(), kDiscrete);
    return RunClient(host);
  }
  drmDevicePtr devices[8];
  const int count = drmGetDevices2(0, devices, std::size(devices));
  std::set<std::string> found;
  for (int i = 0; i < count; ++i) {
    const char* node = devices[i]->nodes[DRM_NODE_RENDER];
    const int fd = open(node, O_RDWR | O_CLOEXEC);
    drmVersionPtr version = drmGetVersion(fd);
    ASSERT_NE(version, nullptr);
    EXPECT_EQ(drmGetNodeTypeFromFd(fd), DRM_NODE_RENDER);
    EXPECT_EQ(devices[i]->deviceinfo.pci->device_id,
              devices[i]->businfo.pci->bus == 3 ? 0xe20b : 0x9a49);
    found.insert(std::string(node) + " " + version->name);
    drmFreeVersion(version);
    close(fd);
  }
  drmFreeDevices(devices, count);
  EXPECT_EQ(found, (std::set<std::string>{"/dev/dri/renderD128 i915", "/dev/dri/renderD130 xe"}));
}

// Opens unit 0 of an Xe2 GPU with configuration 1, and returns as ioctl does.
int OpenXeStream(int node, uint64_t exponent) {
  const uint64_t properties[][2] = {{2, 1}, {3, 1}, {4, 0x10105}, {5, exponent}};
  std::array<uint64_t, 6> chain[4]{};
  for (size_t i = 0; i < 4; ++i) {
    const auto next = i < 3 ? reinterpret_cast<uintptr_t>(&chain[i + 1]) : 0;
    chain[i] = {next, 0, properties[i][0], properties[i][1]};
  }
  uint64_t observation[] = {0, 0, 0, reinterpret_cast<uintptr_t>(chain)};
  return ioctl(node, 0x4020644b, observation);
}

TEST(Mock, XeStreamIsExclusiveAndOverflows) {
  if (!IsClient()) {
    Host host;
    Gpu& gpu = host.Plug(ArcB580(), kDiscrete);
    gpu.SetWorkload({kSteady});
    gpu.AddConfig(kUuid, {{0xe458, 0}});
    RunClient(host);
    EXPECT_EQ(gpu.totals().overflows, 1U);
    EXPECT_EQ(gpu.open_nodes(), 0);
    return;
  }
  const int node = open("/dev/dri/renderD128", O_RDWR);
  for (int i = 0; i < 100; ++i) ASSERT_EQ(close(OpenXeStream(node, 12)), 0);

  int stream = OpenXeStream(node, 12);
  EXPECT_EQ(fcntl(stream, F_GETFD), 0);
  EXPECT_EQ(OpenXeStream(node, 12), -1);
  EXPECT_EQ(errno, EBUSY);
  uint64_t first[72];
  uint64_t second[72];
  EXPECT_EQ(read(stream, first, 100), -1);
  EXPECT_EQ(errno, ENOSPC);
  ASSERT_EQ(read(stream, first, sizeof first), 576);
  ASSERT_EQ(read(stream, second, sizeof second), 576);
  EXPECT_EQ((second[1] - first[1]) << 8, 8192U << 8);
  const auto clocks = static_cast<double>(second[3] - first[3]);
  EXPECT_NEAR(static_cast<double>(second[4 + 4] - first[4 + 4]) / 160 / clocks, 0.5, 1e-4);
  close(stream);

  // At exponent 0 the ring fills in 3 ms.
  stream = OpenXeStream(node, 0);
  pollfd wait{stream, POLLIN};
  EXPECT_EQ(poll(&wait, 1, 10'000), 1);
  EXPECT_EQ(read(stream, first, sizeof first), -1);
  EXPECT_EQ(errno, EIO);
  uint64_t status[5];
  EXPECT_EQ(ioctl(stream, 0x6903, status), 0);
  EXPECT_EQ(status[1], 2U);
}

TEST(Mock, PmuCountsEngineTime) {
  if (!IsClient()) {
    Host host;
    host.Plug(TigerLake(Driver::kI915), kIntegrated).SetWorkload({kSteady});
    return RunClient(host);
  }
  perf_event_attr attributes{.size = sizeof attributes,
                             .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED};
  int cpu = -1;
  std::ifstream("/sys/bus/event_source/devices/i915/type") >> attributes.type;
  std::ifstream("/sys/bus/event_source/devices/i915/cpumask") >> cpu;
  const auto fd = static_cast<int>(syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, 0UL));
  std::this_thread::sleep_for(20ms);
  uint64_t values[2];
  ASSERT_EQ(read(fd, values, sizeof values), 16);
  EXPECT_NEAR(static_cast<double>(values[0]) / static_cast<double>(values[1]), 0.8, 1e-4);
}

TEST(Mock, OnlySomeReadsWakeASuspendedGpu) {
  Host host;
  Gpu& gpu = host.Plug(ArcB580(), kDiscrete);
  gpu.SetAutosuspendDelay(20ms);
  ASSERT_TRUE(Eventually([&] { return gpu.suspended(); }));
  EXPECT_EQ(Cat(host, "/sys/class/drm/card0/device/power/runtime_status"), "suspended\n");
  EXPECT_EQ(gpu.wakeups(), 0U);
  EXPECT_EQ(Cat(host, gpu.sysfs() / "tile0/gt0/freq0/act_freq"), "0\n");
  EXPECT_EQ(gpu.wakeups(), 1U);
  gpu.OverrideAttribute("hwmon/energy1_input", "0");
  EXPECT_EQ(Cat(host, "/sys/class/hwmon/hwmon2/energy1_input"), "0\n");
}

TEST(Mock, FdinfoShowsWhatAClientWasCharged) {
  Host host;
  Gpu& gpu = host.Plug(TigerLake(Driver::kI915), kIntegrated);
  host.AddProcess({.pid = 100, .comm = "train"});
  Phase phase = kSteady;
  phase.client = host.OpenClient(100, gpu, {.system_bytes = 3 << 20});
  gpu.SetWorkload({phase});
  std::this_thread::sleep_for(20ms);
  gpu.SetWorkload({});

  const std::string fdinfo = Cat(host, host.procfs() / "100/fdinfo/3");
  const auto charged = gpu.engine_time(EngineClass::kRender, phase.client);
  EXPECT_GE(charged, 16ms);
  EXPECT_EQ(NumberAfter(fdinfo, "drm-engine-render:"), static_cast<double>(charged.count()));
  EXPECT_NE(fdinfo.find("drm-resident-system0:\t3 MiB\n"), std::string::npos);
  host.CloseClient(phase.client);
  EXPECT_FALSE(std::filesystem::is_symlink(host.procfs() / "100/fd/3"));
}

}  // namespace
}  // namespace mock
