// The workload's rates come out of /metrics, and out of a real Prometheus.

#include "tests/end_to_end/oa/known_load.h"
#include "tests/end_to_end/oa/own_sets.h"
#include "tests/support/prometheus.h"
#include "tests/support/reference.h"

namespace test {
namespace {

using namespace std::chrono_literals;
using enum mock::Driver;
using testing::IsEmpty;

// Every platform, with definitions for the two that Core does not serve.
class EveryPlatform : public testing::Test {
 protected:
  void Start(const mock::Workload& workload) {
    for (const mock::Spec& spec :
         {mock::Haswell(), mock::Skylake(), mock::IceLake(), mock::TigerLake(kI915),
          mock::TigerLake(kXe), mock::ArcA380(kI915), mock::ArcA380(kXe), mock::MeteorLake(kI915),
          mock::MeteorLake(kXe), mock::PonteVecchio(), mock::ArcB580(),
          mock::ArcB580(mock::XeVersion::kNewer)}) {
      const mock::Gpu& gpu = host_.Add(spec, workload);
      for (size_t gt = 0; gt < spec.gts.size(); ++gt) {
        if (!spec.gts[gt].media) gts_.emplace_back(&gpu, On(gpu, {{"gt", std::to_string(gt)}}));
      }
    }
    exporter_.emplace(host_, Words{"--metric-sets.dir", sets_.path()});
  }

  Scrape AwaitAllSampled(double seconds) {
    return exporter_->Await([&](const Scrape& scrape) {
      return std::ranges::all_of(gts_, [&](const auto& gt) {
        return Total(scrape, "sampled_seconds_total", gt.second) >= seconds;
      });
    });
  }

  const Scratch sets_{{"oa-hsw.xml", Xml({HaswellBasic()})},
                      {"oa-bmg.xml", Xml({BattlemageBasic()})}};
  LoadedHost host_;
  std::vector<std::pair<const mock::Gpu*, Labels>> gts_;
  std::optional<RunningExporter> exporter_;
};

// The mock's counters start just below their wraps.
TEST_F(EveryPlatform, GivesTheRatesOfASteadyLoad) {
  Start({kLoad});
  const Scrape scrape = AwaitAllSampled(1);

  for (const auto& [gpu, gt] : gts_) {
    SCOPED_TRACE(testing::PrintToString(gt));
    const int version = gpu->spec().graphics_version;
    ExpectKnownRates(scrape, gt);
    EXPECT_NEAR(Rate(scrape, "cs_threads_total", gt), kLoad.cs_threads_per_second, 1e3);
    if (version == mock::kHaswell || version >= mock::kXe2) continue;

    EXPECT_NEAR(Rate(scrape, "eu_occupancy_seconds_total", gt), kLoad.occupancy, 1e-3);
    if (version < mock::kDg2) {
      EXPECT_THAT(scrape.Select("intel_gpu_oa_memory_read_bytes_total", gt), IsEmpty());
      continue;
    }
    EXPECT_NEAR(Rate(scrape, "matrix_active_seconds_total", gt), kLoad.matrix, 1e-3);
    EXPECT_NEAR(Rate(scrape, "memory_read_bytes_total", gt), kLoad.read_bytes_per_second, 1e6);
    EXPECT_NEAR(Rate(scrape, "memory_written_bytes_total", gt), kLoad.write_bytes_per_second, 1e6);
  }
  EXPECT_EQ(Total(scrape, "losses_total"), 0);
  EXPECT_EQ(Lint(scrape.text()), "");
}

TEST_F(EveryPlatform, GivesEachContextItsOwnShareAndRates) {
  mock::Phase first = kLoad;
  first.duration = 25ms;
  Start({first, {.duration = 15ms, .context = 0x200, .eu_active = 0.1}, {.duration = 10ms}});
  // Over forty cycles, the part of one at either end moves a share by less than 0.02.
  const Scrape scrape = AwaitAllSampled(2);

  for (const auto& [gpu, gt] : gts_) {
    SCOPED_TRACE(testing::PrintToString(gt));
    EXPECT_NEAR(Rate(scrape, "busy_seconds_total", gt), 0.5 * kLoad.busy + 0.3, 0.02);
    if (gpu->spec().graphics_version == mock::kHaswell) {
      EXPECT_THAT(scrape.Select("intel_gpu_oa_context_sampled_seconds_total", gt), IsEmpty());
      continue;
    }
    const auto of = [labels = gt](const char* context) {
      Labels more = labels;
      more["context"] = context;
      return more;
    };
    const double sampled = Total(scrape, "sampled_seconds_total", gt);
    for (const auto& [context, share] : {std::pair{"0x180", 0.5}, {"0x200", 0.3}, {"idle", 0.2}}) {
      EXPECT_NEAR(Total(scrape, "context_sampled_seconds_total", of(context)) / sampled, share,
                  0.02)
          << context;
    }
    ExpectKnownRates(scrape, of("0x180"));
    EXPECT_NEAR(Rate(scrape, "eu_active_seconds_total", of("0x200")), 0.1, 1e-3);
    EXPECT_NEAR(Rate(scrape, "busy_seconds_total", of("idle")), 0, 1e-3);
    EXPECT_NEAR(Total(scrape, "context_busy_seconds_total", gt),
                Total(scrape, "busy_seconds_total", gt), 1e-9);
  }
}

TEST(Counting, KeepsTheTilesOfOneGpuApart) {
  LoadedHost host;
  mock::Gpu& gpu = host.Add(mock::PonteVecchio());
  gpu.SetWorkload({{.context = 0x200, .busy = 0.25}}, 1);
  const RunningExporter exporter(host);

  ExpectKnownRates(AwaitMoreSamples(exporter, {{"gt", "0"}}), {{"gt", "0"}});
  EXPECT_NEAR(Rate(AwaitMoreSamples(exporter, {{"gt", "1"}}), "busy_seconds_total", {{"gt", "1"}}),
              0.25, 1e-3);
}

// The share of a GPU's windows that were at most this busy.
double WindowsUpTo(double bound, const Scrape& scrape, const mock::Gpu& gpu) {
  for (const Series& bucket : scrape.Select("intel_gpu_oa_busy_window_ratio_bucket", On(gpu))) {
    if (std::stod(bucket.labels.at("le")) != bound) continue;
    return bucket.value / Total(scrape, "busy_window_ratio_count", On(gpu));
  }
  throw std::runtime_error("no bucket " + std::to_string(bound));
}

TEST(BusyWindows, TellBurstsFromASteadyLoadOfTheSameMean) {
  LoadedHost host;
  const mock::Gpu& steady = host.Add(mock::TigerLake(kI915), {{.context = 0x180, .busy = 0.6}});
  const mock::Gpu& bursty = host.Add(mock::TigerLake(kI915),
                                     {{.duration = 600ms, .context = 0x180}, {.duration = 400ms}});
  const RunningExporter exporter(host);
  const Scrape scrape = exporter.Await([&](const Scrape& now) {
    return Total(now, "busy_window_ratio_count", On(steady)) >= 30 &&
           Total(now, "busy_window_ratio_count", On(bursty)) >= 30;
  });

  EXPECT_EQ(WindowsUpTo(0.5, scrape, steady), 0);
  EXPECT_EQ(WindowsUpTo(0.75, scrape, steady), 1);
  // Two windows of every ten lie across an edge.
  EXPECT_GT(WindowsUpTo(0.01, scrape, bursty), 0.15);
  EXPECT_GT(1 - WindowsUpTo(0.99, scrape, bursty), 0.35);
  EXPECT_NEAR(Total(scrape, "sampled_seconds_total", On(steady)) /
                  Total(scrape, "busy_window_ratio_count", On(steady)),
              0.1, 0.015);
}

void ExpectKnownRatesInPrometheus(const RunningExporter& exporter, const std::string& set,
                                  size_t gpus) {
  const Prometheus prometheus(exporter.port());
  const auto rate = [&](const std::string& name) {
    return "rate(intel_gpu_oa_" + name + "{set='" + set + "'}[5m])";
  };
  // rate() stops extrapolating where a counter would have been 0, which is the same moment for all.
  const std::string sampled = "(" + rate("sampled_seconds_total") + " > 0)";
  ASSERT_TRUE(Eventually([&] { return prometheus.Query(sampled).size() == gpus; }, 120s));

  for (const auto& [name, expected] :
       {std::pair{"busy_seconds_total", kLoad.busy},
        {"eu_active_seconds_total", kLoad.eu_active},
        {"eu_stall_seconds_total", kLoad.eu_stall},
        {"eu_occupancy_seconds_total", kLoad.occupancy},
        {"memory_read_bytes_total", kLoad.read_bytes_per_second},
        {"memory_written_bytes_total", kLoad.write_bytes_per_second}}) {
    const auto result = prometheus.Query(rate(name) + " / " + sampled);
    EXPECT_EQ(result.size(), gpus) << name;
    for (const Series& series : result) {
      EXPECT_NEAR(series.value, expected, expected * 0.01)
          << name << " " << series.labels.at("gpu");
    }
  }
  EXPECT_EQ(Lint(exporter.Metrics().text()), "");
}

TEST(RealPrometheus, ComputesUtilisationAndBandwidthFromCore) {
  LoadedHost host;
  host.Add(mock::MeteorLake(kI915));
  host.Add(mock::MeteorLake(kXe));
  ExpectKnownRatesInPrometheus(RunningExporter(host), "Core", 2);
}

TEST(RealPrometheus, ComputesUtilisationAndBandwidthFromIntelsComputeBasic) {
  SKIP_WITHOUT_REFERENCE();
  LoadedHost host;
  host.Add(mock::TigerLake(kI915));
  host.Add(mock::ArcB580());
  ExpectKnownRatesInPrometheus(
      RunningExporter(host, {"--metric-sets.dir", Reference("metric-sets")}), "ComputeBasic", 2);
}

}  // namespace
}  // namespace test
