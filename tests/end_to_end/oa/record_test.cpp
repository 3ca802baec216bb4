// `record` writes files that our reader and IGT's open, however it ends.

#include <csignal>
#include <cstring>
#include <filesystem>

#include "tests/end_to_end/oa/known_load.h"
#include "tests/end_to_end/oa/own_sets.h"
#include "tests/support/reference.h"

namespace test {
namespace {

using namespace std::chrono_literals;
using enum mock::Driver;
using testing::AllOf;
using testing::HasSubstr;

class Record : public testing::Test {
 protected:
  Words Arguments(Words more) const {
    more.insert(more.begin(), {"record", "-o", file_, "--metric-sets.dir", scratch_.path()});
    return more;
  }

  // Records until the file has this size, and then sends the signal.
  std::optional<int> RecordUntil(size_t bytes, int signal, Words arguments = {}) {
    std::filesystem::remove(file_);
    arguments = Arguments(std::move(arguments));
    arguments.insert(arguments.begin(), ExporterPath());
    mock::Process recorder(arguments, host_.Environment());
    EXPECT_TRUE(Eventually([&] {
      return recorder.Wait(0ms) ||
             (std::filesystem::exists(file_) && std::filesystem::file_size(file_) > bytes);
    }));
    recorder.Signal(signal);
    return recorder.Wait();
  }

  // Also expects it to end with a whole record, or there would be a warning.
  Scrape ReadBack() const {
    const Outcome report = RunExporter(
        {"report", file_, "--format", "prometheus", "--metric-sets.dir", scratch_.path()});
    EXPECT_EQ(report.status, 0);
    EXPECT_EQ(report.err, "");
    return Scrape(report.out);
  }

  uint32_t FirstRecordType() const {
    uint32_t type = 0;
    std::memcpy(&type, ReadFile(file_).substr(0, 4).append(4, '\0').data(), sizeof type);
    return type;
  }

  static constexpr uint32_t kI915Version = 0x10000;
  static constexpr uint32_t kXeVersion = 4;

  // IGT's reader finds a set by its name.
  const Scratch scratch_{
      {"oa-tglgt2.xml", Xml({Straight("ComputeBasic")})},
      {"oa-bmg.xml", Xml({BattlemageBasic()})},
      {"oa-mtlgt3.xml", Xml({Straight("ComputeBasic"), Media("Video", 0x393200)})}};
  const std::string file_ = scratch_.path("recording");
  LoadedHost host_;
};

TEST_F(Record, WritesItsDriversFormatUnlessToldAndReportReadsItBack) {
  struct Case {
    mock::Spec spec;
    Words flags;
    uint32_t first_record;
  };
  for (auto [spec, flags, first_record] :
       {Case{mock::TigerLake(kI915), {}, kI915Version},
        Case{mock::MeteorLake(kI915), {"--format", "xe"}, kXeVersion},
        Case{mock::MeteorLake(kXe), {"--format", "i915"}, kI915Version},
        Case{mock::ArcB580(), {}, kXeVersion}}) {
    const mock::Gpu& gpu = host_.Add(spec);
    SCOPED_TRACE(gpu.address());
    flags.insert(flags.end(), {"--gpu", gpu.address(), "--duration", "500ms"});
    const Outcome outcome = host_.Run(Arguments(flags));
    ASSERT_EQ(outcome.status, 0) << outcome.err;

    EXPECT_EQ(FirstRecordType(), first_record);
    const Scrape totals = ReadBack();
    ExpectKnownRates(totals, {});
    EXPECT_EQ(Total(totals, "reports_total"), gpu.totals().reports_delivered);
    EXPECT_TRUE(gpu.configs().empty());
  }
}

TEST_F(Record, AMediaSetIsRecordedFromItsOwnUnit) {
  const mock::Gpu& gpu = host_.Add(mock::MeteorLake(kXe));
  EXPECT_EQ(RecordUntil(4000, SIGTERM, {"--oa.metric-set", "Video"}), 0);
  EXPECT_EQ(gpu.totals(0).opens, 0);
  EXPECT_NEAR(Rate(ReadBack(), "media_events_total", {}), kLoad.frequency_hz * kLoad.busy / 256,
              1e3);
}

TEST_F(Record, IgtsReaderOpensItAlsoAcrossTheTimestampsWrap) {
  if (!mock::Process::IsInstalled("i915-perf-reader")) GTEST_SKIP() << "needs intel-gpu-tools";
  // The reader looks up the time of each context switch, and aborts if it cannot.
  const mock::Workload switching = {{.duration = 9ms, .context = 0x20},
                                    {.duration = 9ms, .context = 0x40}};
  // A recorder that is slow to start misses the wrap, and gets longer the next time.
  bool wrapped = false;
  for (auto delay = 1s; !wrapped && delay < 20s; delay *= 2) {
    mock::Spec spec = mock::TigerLake(kI915);
    spec.timestamp_wraps_after = delay;
    const mock::Gpu& gpu = host_.Add(spec, switching);
    const Words flags = {"--gpu", gpu.address(), "--duration",
                         std::to_string(delay.count()) + ".5s"};
    ASSERT_EQ(host_.Run(Arguments(flags)).status, 0);

    const Outcome reader = RunProgram({"i915-perf-reader", file_});
    ASSERT_EQ(reader.status, 0) << reader.err;
    EXPECT_THAT(reader.out,
                AllOf(HasSubstr("Metric used : ComputeBasic"), HasSubstr("hw_id=0x40"),
                      HasSubstr("Reports: " + std::to_string(gpu.totals().reports_delivered))));
    const size_t range = reader.out.find("0x", reader.out.find("OA data timestamp range"));
    wrapped = reader.out.substr(range, 18) > reader.out.substr(range + 19, 18);
  }
  EXPECT_TRUE(wrapped);
}

TEST_F(Record, IgtsReaderOpensItWhereReportsAndCorrelationsHaveDifferentClocks) {
  SKIP_WITHOUT_REFERENCE();
  if (!mock::Process::IsInstalled("i915-perf-reader")) GTEST_SKIP() << "needs intel-gpu-tools";
  for (const auto wraps_after : {20s, 100s, 200s}) {
    mock::Spec spec = mock::MeteorLake(kI915);
    spec.timestamp_wraps_after = wraps_after;
    const mock::Gpu& gpu = host_.Add(spec);
    ASSERT_EQ(host_
                  .Run({"record", "-o", file_, "--gpu", gpu.address(), "--duration", "300ms",
                        "--metric-sets.dir", Reference("metric-sets")})
                  .status,
              0);
    const Outcome reader = RunProgram({"i915-perf-reader", file_});
    EXPECT_EQ(reader.status, 0) << reader.err;
    EXPECT_THAT(reader.out,
                HasSubstr("Reports: " + std::to_string(gpu.totals().reports_delivered)));
  }
}

TEST_F(Record, InterruptedOrKilledItKeepsWhatItHad) {
  host_.Add(mock::TigerLake(kXe));
  EXPECT_EQ(RecordUntil(8000, SIGINT), 0);
  ExpectKnownRates(ReadBack(), {});

  // This may tear the last record.
  EXPECT_EQ(RecordUntil(8000, SIGKILL), 128 + SIGKILL);
  const Outcome report = RunExporter(
      {"report", file_, "--format", "prometheus", "--metric-sets.dir", scratch_.path()});
  ExpectKnownRates(Scrape(report.out), {});
}

TEST_F(Record, OnAFullDiskItFailsAndEndsTheFileAtAWholeRecord) {
  host_.Add(mock::TigerLake(kI915));
  Words command = Arguments({});
  command.insert(command.begin(),
                 {"sh", "-c", R"(ulimit -f 32 && exec "$0" "$@")", ExporterPath()});
  const Outcome outcome = RunProgram(command, host_.Environment());

  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write " + file_));
  ExpectKnownRates(ReadBack(), {});
  if (mock::Process::IsInstalled("i915-perf-reader")) {
    EXPECT_EQ(RunProgram({"i915-perf-reader", file_}).status, 0);
  }
}

TEST_F(Record, AHeldUnitLeavesAnEarlierFileAloneAndPointsToPause) {
  host_.Add(mock::TigerLake(kI915)).HoldUnit(true);
  scratch_.Write("recording", "earlier");
  const Outcome outcome = host_.Run(Arguments({}));

  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("pause -- intel-oa-exporter record"));
  EXPECT_EQ(ReadFile(file_), "earlier");
}

}  // namespace
}  // namespace test
