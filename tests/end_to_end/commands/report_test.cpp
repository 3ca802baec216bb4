#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/http.h"
#include "tests/support/program.h"
#include "tests/support/raw_report.h"

namespace test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Half a second on Tiger Lake, in reports of 10 ms: 0.2 s of context 0x20, all busy at 1 GHz with
// 7 threads a report, and then 0.3 s idle at 100 MHz.
std::string Samples() {
  std::string bytes;
  for (uint64_t i = 0; i <= 50; ++i) {
    const uint64_t busy = std::min<uint64_t>(i, 20);
    RawReport report(Format::kA32u40, i * 192'000, i < 20 ? kTimer | kValid : kTimer, 0x20);
    report.Set("GPU_CLOCK", 0, busy * 10'000'000 + (i - busy) * 1'000'000)
        .Set("A", 0, busy * 10'000'000)
        .Set("A", 4, busy * 7);
    bytes += Framed(1, report.bytes());
  }
  return bytes;
}

class Report : public testing::Test {
 protected:
  Outcome Run(Words arguments) {
    arguments.insert(arguments.begin(), {"report", file_});
    return RunExporter(arguments);
  }

  Scratch scratch_;
  std::string file_ = scratch_.Write("my.record", RecordingHead().bytes() + Samples());
};

TEST_F(Report, JsonHasIntelsSymbolsAndUnitsOverTheWholeSpan) {
  const auto json = nlohmann::json::parse(Run({"--format", "JSON"}).out);
  EXPECT_EQ(json["reports"], 51);
  EXPECT_EQ(json["period_seconds"], 0.01);
  EXPECT_EQ(json["units"]["GpuTime"], "ns");
  EXPECT_EQ(json["device"]["GpuTime"], 500'000'000);
  EXPECT_NEAR(json["device"]["GpuBusy"], 100 * 200.0 / 230, 1e-9);  // by clocks
  EXPECT_EQ(json["contexts"]["0x20"]["CsThreads"], 140);
  EXPECT_EQ(json["contexts"]["idle"]["AvgGpuCoreFrequency"], 100'000'000);
}

TEST_F(Report, TheTableShowsTheContextsAskedFor) {
  const std::string table = Run({"--context", "32"}).out;
  EXPECT_THAT(table, ContainsRegex("COUNTER +UNIT +device +0x20\n"));
  EXPECT_THAT(table, ContainsRegex("GpuBusy +percent +86.957 +100.000\n"));
  EXPECT_THAT(table, HasSubstr("not a process"));
  const Outcome absent = Run({"--context", "0x40"});
  EXPECT_EQ(absent.status, 2);
  EXPECT_THAT(absent.err, HasSubstr("no context 0x40; it has: 0x20, idle"));
}

TEST_F(Report, PrometheusIsWhatAReplayShowsAtItsEnd) {
  const Scrape printed(Run({"--format", "prometheus"}).out);
  EXPECT_NEAR(printed.Find("intel_gpu_oa_busy_seconds_total", {{"gpu", "replay"}}).value_or(0), 0.2,
              1e-12);  // by time

  const RunningExporter exporter({"--replay", file_});
  const Scrape served = exporter.AwaitState("paused");
  EXPECT_EQ(served.Find("intel_gpu_info", {{"source", "replay"}}), 1);
  EXPECT_THAT(HttpGet(exporter.port(), "/").body, HasSubstr("Replayed data"));
  for (const Series& series : served.series()) {
    // Its collectors run once a second, and so may not have seen the end yet.
    if (series.name.starts_with("process_") || series.name.ends_with("attributed_seconds_total"))
      continue;
    EXPECT_EQ(printed.Find(series.name, series.labels), series.value) << series.name;
  }
}

TEST_F(Report, MdapiHasTheContextAndTheMarker) {
  const std::string result =
      Run({"--format", "mdapi", "--context", "0x20", "--marker", "0xc0ffee"}).out;
  ASSERT_EQ(result.size(), 672);
  EXPECT_EQ(result.substr(0, 8), Bytes(uint64_t{200'000'000}));
  EXPECT_EQ(result.substr(16 + 4 * 8, 8), Bytes(uint64_t{140}));
  EXPECT_EQ(result.substr(464, 8), Bytes(uint64_t{0xc0ffee}));
  EXPECT_EQ(result.substr(528, 8), Bytes(0x20) + Bytes(20));

  scratch_.Write("my.record", RecordingHead{.device_id = 0x7d55, .format = 12}.bytes() + Samples());
  const Outcome refused = Run({"--format", "mdapi"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("no MDAPI layout"));
}

TEST_F(Report, ACutOffTailGivesTheTotalsSoFarAndAWarning) {
  scratch_.Write("my.record", RecordingHead().bytes() + Samples().substr(0, 11 * 264 + 100));
  for (const auto& [format, total] :
       Labels{{"json", "\"CsThreads\": 70,"}, {"prometheus", "set=\"Core\"} 70\n"}}) {
    const Outcome outcome = Run({"--format", format});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr(total));
    EXPECT_THAT(outcome.err, HasSubstr("warning: " + file_ + " is cut off"));
  }
}

TEST_F(Report, DamageIsAnErrorOfOneLineThatNamesTheFile) {
  for (const std::string& bytes :
       {std::string("hello"), RecordingHead().bytes() + Samples() + std::string(99, '\0'),
        RecordingHead{.set = "Gone\nfor good", .uuid = "x"}.bytes() + Samples()}) {
    scratch_.Write("my.record", bytes);
    for (const char* format : {"table", "prometheus"}) {
      const Outcome outcome = Run({"--format", format});
      EXPECT_EQ(outcome.status, 1);
      EXPECT_EQ(outcome.out, "");
      EXPECT_THAT(outcome.err, testing::StartsWith("intel-oa-exporter: " + file_ + ": "));
      EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    }
  }
  EXPECT_THAT(RunExporter({"report", scratch_.path()}).err,
              HasSubstr(scratch_.path() + ": Is a directory"));
  EXPECT_THAT(RunExporter({"--replay", "/no/such"}).err, HasSubstr("/no/such: No such file"));
}

TEST_F(Report, ASetIsFoundByUuidElseByNameWithAWarning) {
  scratch_.Write("my.record", RecordingHead{.set = "Renamed"}.bytes() + Samples());
  EXPECT_EQ(Run({}).err, "");
  scratch_.Write("my.record", RecordingHead{.uuid = "other"}.bytes() + Samples());
  const Outcome outcome = Run({});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: Core was recorded with uuid other"));
}

// The pipe holds the rest back until there has been time to show progress.
TEST_F(Report, ProgressShowsOnlyOnATerminal) {
  std::string more;
  for (int i = 0; i < 2000; ++i)
    more += Framed(1, RawReport(Format::kA32u40, 50 * 192'000).bytes()) + Framed(99);
  const std::string tail = scratch_.Write("more", more);
  const std::string command = "(cat " + file_ + " " + tail + "; sleep 1; cat " + tail + ") | " +
                              ExporterPath() + " report /dev/stdin";
  EXPECT_THAT(RunProgram({"script", "--quiet", "--command", command, "/dev/null"}).out,
              HasSubstr("\r\033[KRead "));
  EXPECT_THAT(RunProgram({"sh", "-c", command}).err, Not(HasSubstr("Read ")));
}

}  // namespace
}  // namespace test
