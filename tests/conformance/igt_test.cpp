// `report` against Debian's i915-perf-reader, counter by counter. From DG2 on that reader has known
// errors, so these stop at Gen12.0.

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <map>
#include <random>
#include <sstream>

#include "perfcore/metrics/catalogue.h"
#include "perfcore/recording/writer.h"
#include "tests/support/program.h"
#include "tests/support/raw_report.h"
#include "tests/support/reference.h"

namespace test {
namespace {

using namespace std::chrono_literals;

struct Tally {
  int sets = 0;
  int counters = 0;
  // Where a difference of two counters is below zero we give 0. The reader prints it as it is or,
  // if the equation is unsigned, wrapped around 2^64.
  std::map<std::string, std::string> negative;
};

// The reader prints a block for each stretch of one context, so the file must have only one.
// False if the reader does not know the set under this uuid.
bool Compare(const std::string& file, Tally& tally) {
  const Outcome theirs = RunProgram({"i915-perf-reader", "-c", "all", file});
  if (theirs.status == 128 + SIGSEGV ||
      theirs.out.find("different HW configuration") != std::string::npos)
    return false;
  EXPECT_EQ(theirs.status, 0) << theirs.err;
  EXPECT_NE(theirs.out.find("Context switches: 1\n"), std::string::npos);
  const Outcome report = RunExporter(
      {"report", file, "--format", "json", "--metric-sets.dir", Reference("metric-sets")});
  EXPECT_EQ(report.err, "");
  auto ours = nlohmann::json::parse(report.out)["device"];

  std::istringstream lines(theirs.out);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("   ")) continue;
    const std::string symbol = line.substr(3, line.find(':') - 3);
    const std::string value = line.substr(line.find(':') + 2);
    ++tally.counters;
    if (!ours.contains(symbol)) {
      ADD_FAILURE() << "we lack " << symbol;
    } else if (ours[symbol] == 0 && (std::stod(value) < 0 || std::stod(value) > 1e11)) {
      tally.negative[symbol] = value;
    } else if (ours[symbol].is_number_integer()) {
      EXPECT_EQ(ours[symbol].dump(), value) << symbol;
    } else {
      // It prints six decimals.
      EXPECT_NEAR(ours[symbol].get<double>(), std::stod(value), 0.5000001e-6) << symbol;
    }
    ours.erase(symbol);
  }
  EXPECT_TRUE(ours.empty()) << "the reader lacks " << ours;
  ++tally.sets;
  return true;
}

// Every counter wraps once on the way. The reader subtracts the first report from the last.
// With `mirrored` rates every difference of two counters changes its sign.
void Generate(const std::string& file, const perfcore::MetricSet& set, bool mirrored) {
  const Format format =
      set.device->platform->version == perfcore::kHaswell ? Format::kA45 : Format::kA32u40;
  const auto fields = FieldsOf(format);
  perfcore::RecordingWriter writer(file, set, perfcore::Driver::kI915, {1'000'000, 1000});
  for (uint64_t i = 0; i < 8; ++i) {
    RawReport report(format, 2000 + i * 65536, kTimer | kValid | 1U << 25, 0x20);
    std::mt19937 random(1);
    for (const Field& field : fields) {
      const uint64_t part = random() % 4'000'000;
      const uint64_t rate = mirrored ? 5'000'000 - part : 1'000'000 + part;
      report.Set(field, (i - 3) * rate * (field.bits == 40 ? 50 : 1));
    }
    writer.Add({.reports = {reinterpret_cast<const std::byte*>(report.bytes().data()), 1, 256}});
  }
  writer.Commit({100'000'000, 1'000'000});
}

class Igt : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REFERENCE();
    if (!mock::Process::IsInstalled("i915-perf-reader")) GTEST_SKIP() << "needs intel-gpu-tools";
  }

  Scratch scratch_;
  std::string file_ = scratch_.path("file.record");
  Tally tally_;
};

TEST_F(Igt, AgreesOnWhatItsRecorderRecordsFromTheMock) {
  for (mock::Spec spec : {mock::Skylake(), mock::TigerLake(mock::Driver::kI915)}) {
    for (const char* set : {"RenderBasic", "ComputeBasic"}) {
      SCOPED_TRACE(set);
      spec.timestamp_wraps_after = 200s;
      mock::Host host;
      mock::Gpu& gpu = host.Plug(spec, "0000:00:02.0");
      // Slow enough that no counter wraps twice in a minute, which the reader could not follow.
      gpu.SetWorkload({{.context = 0x20,
                        .frequency_hz = 50e6,
                        .busy = 0.8,
                        .eu_active = 0.5,
                        .eu_stall = 0.2,
                        .occupancy = 0.6,
                        .read_bytes_per_second = 2e9,
                        .write_bytes_per_second = 1e9}});
      mock::Process recorder(mock::IgtRecorder(set, "0.004", file_), host.Environment());
      ASSERT_TRUE(Eventually([&] { return gpu.totals().reports_delivered > 50; }))
          << recorder.Stderr();
      recorder.Signal(SIGINT);
      ASSERT_EQ(recorder.Wait(), 0);
      EXPECT_TRUE(Compare(file_, tally_));
    }
  }
  EXPECT_GT(tally_.counters, 100);
  EXPECT_TRUE(tally_.negative.empty());
}

TEST_F(Igt, AgreesOnEverySetThatItKnows) {
  int unknown = 0;
  int negative = 0;
  for (const auto& entry : std::filesystem::directory_iterator(Reference("metric-sets/i915"))) {
    const auto device = DeviceNamed(entry.path().stem().string().substr(3));
    if (device.platform->version > perfcore::kGen12) continue;
    for (const auto& set : ParseMetricSets(ReadFile(entry.path()), entry.path(), device, 0)) {
      SCOPED_TRACE(set->origin + " " + set->symbol);
      Generate(file_, *set, false);
      if (!Compare(file_, tally_)) ++unknown;
      if (tally_.negative.empty()) continue;
      Tally mirror;
      Generate(file_, *set, true);
      Compare(file_, mirror);
      for (const auto& [symbol, value] : std::exchange(tally_.negative, {})) {
        std::cout << entry.path().stem().string() << " " << set->symbol << " " << symbol
                  << ": a negative difference is 0 for us and " << value << " for the reader\n";
        EXPECT_FALSE(mirror.negative.contains(symbol)) << "it must agree when it is positive";
        ++negative;
      }
    }
  }
  EXPECT_GT(tally_.sets, 300);
  std::cout << tally_.sets << " sets and " << tally_.counters << " counters compared, of which "
            << negative << " only with mirrored rates; " << unknown
            << " sets unknown to the reader\n";
}

}  // namespace
}  // namespace test
