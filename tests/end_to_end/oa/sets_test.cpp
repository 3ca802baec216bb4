// Choosing sets: rotation, counters by name, and media units.

#include "tests/end_to_end/oa/known_load.h"
#include "tests/end_to_end/oa/own_sets.h"

namespace test {
namespace {

using namespace std::chrono_literals;
using enum mock::Driver;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint32_t kSagRegister = 0x393200;
constexpr uint32_t kScmi0Register = 0x394200;
constexpr uint32_t kScmi1Register = 0x394a00;

class Sets : public testing::Test {
 protected:
  const RunningExporter& Start(Words flags) {
    flags.insert(flags.begin(), {"--metric-sets.dir", sets_.path(), "--oa.rotate-every", "200ms"});
    return exporter_.emplace(host_, flags);
  }

  Scrape AwaitSampled(const Labels& labels, double seconds = 0.2) const {
    return exporter_->Await([&](const Scrape& scrape) {
      return Total(scrape, "sampled_seconds_total", labels) >= seconds;
    });
  }

  void ExpectSampled(const mock::Gpu& gpu, const std::string& set, double seconds = 0.2) const {
    ExpectKnownRates(AwaitSampled(On(gpu, {{"set", set}}), seconds), On(gpu, {{"set", set}}));
  }

  // With a load of its own on the media GT.
  mock::Gpu& AddWithVideo(const mock::Spec& spec) {
    mock::Gpu& gpu = host_.Add(spec);
    gpu.SetWorkload({{.context = 0x200, .frequency_hz = 1024e6, .busy = 0.25}}, 1);
    return gpu;
  }

  void ExpectVideoSampled(const mock::Gpu& gpu, const std::string& set) const {
    const Labels labels = On(gpu, {{"gt", "1"}, {"set", set}});
    EXPECT_NEAR(Rate(AwaitSampled(labels), "media_events_total", labels), 1e6, 1e3) << set;
  }

  const Scratch sets_{
      {"oa-tglgt2.xml", Xml({Straight(), Crossed()})},
      {"oa-sklgt2.xml", Xml({Straight()})},
      {"oa-mtlgt3.xml", Xml({Media("Video", kSagRegister)})},
      {"oa-bmg.xml", Xml({BattlemageBasic(), Media("Sag", kSagRegister),
                          Media("Scmi0", kScmi0Register), Media("Scmi1", kScmi1Register)})}};
  LoadedHost host_;
  std::optional<RunningExporter> exporter_;
};

TEST_F(Sets, InRotationEachHasTheWorkloadsRatesAndItsOwnCounters) {
  const std::array gpus = {&host_.Add(mock::TigerLake(kI915)), &host_.Add(mock::TigerLake(kXe))};
  const RunningExporter& exporter = Start({"--oa.metric-set", "Straight,Crossed"});

  for (const mock::Gpu* gpu : gpus) {
    ASSERT_TRUE(Eventually([&] { return gpu->totals().opens > 6; }));
    ExpectSampled(*gpu, "Straight");
    ExpectSampled(*gpu, "Crossed");
    EXPECT_THAT(LoggedStates(exporter, *gpu), ElementsAre("sampling"));
  }
  const Scrape scrape = exporter.Metrics();
  EXPECT_THAT(scrape.Select("intel_gpu_oa_cs_threads_total", {{"set", "Crossed"}}), IsEmpty());
  EXPECT_EQ(Total(scrape, "losses_total"), 0);
  EXPECT_EQ(Lint(scrape.text()), "");
}

// The load's period is that of the rotation. With turns of one length, on one of these GPUs a set
// would see at least 7/8 of the bursts. With random ones the deviation is about 0.06.
TEST_F(Sets, RotationDoesNotLockInStepWithAPeriodicLoad) {
  std::vector<const mock::Gpu*> gpus;
  for (const auto shift : {5ms, 30ms, 55ms, 80ms}) {
    gpus.push_back(&host_.Add(
        mock::TigerLake(kXe),
        {{.duration = shift}, {.duration = 100ms, .context = 0x180}, {.duration = 100ms - shift}}));
  }
  Start(
      {"--oa.metric-set", "Straight,Crossed", "--oa.rotate-every", "100ms", "--oa.period", "4ms"});

  for (const mock::Gpu* gpu : gpus) {
    const Labels labels = On(*gpu, {{"set", "Straight"}});
    EXPECT_NEAR(Rate(AwaitSampled(labels, 4.5), "busy_seconds_total", labels), 0.5, 0.3);
  }
}

TEST_F(Sets, OneThatAGpuLacksOrItsKernelRefusesIsReportedOnceForThatGpuAlone) {
  const mock::Gpu& whole = host_.Add(mock::TigerLake(kI915));
  const mock::Gpu& lacking = host_.Add(mock::Skylake());
  const mock::Gpu& lacking_both = host_.Add(mock::MeteorLake(kXe));
  mock::Gpu& refusing = host_.Add(mock::TigerLake(kXe));
  refusing.RefuseConfigs(true, Crossed().uuid);
  const RunningExporter& exporter = Start({"--oa.metric-set", "Straight,Crossed"});

  ExpectSampled(whole, "Crossed");
  ExpectSampled(lacking, "Straight");
  ExpectSampled(refusing, "Straight", 1.5);
  const Scrape scrape = exporter.Metrics();
  EXPECT_EQ(scrape.Select("intel_gpu_oa_sampled_seconds_total", {{"set", "Crossed"}}).size(), 1);
  EXPECT_EQ(scrape.State(), "sampling,sampling,no_definitions,sampling");
  EXPECT_EQ(lacking_both.totals().opens, 0);
  EXPECT_EQ(CountLines(exporter.Log(), "no metric set 'Crossed'; there are: Straight"), 1);
  EXPECT_EQ(CountLines(exporter.Log(), "refused metric set Crossed"), 1);

  refusing.RefuseConfigs(false);
  ExpectSampled(refusing, "Crossed");
}

TEST_F(Sets, AGpuThatLacksEveryCounterAskedForStillHasTheCommonOnes) {
  host_.Add(mock::MeteorLake(kI915));
  const mock::Gpu& lacking = host_.Add(mock::Skylake());
  const RunningExporter& exporter = Start({"--oa.counters", "XmxActive"});
  ExpectKnownRates(AwaitMoreSamples(exporter, On(lacking)), On(lacking));
  EXPECT_EQ(CountLines(exporter.Log(), "no counter 'XmxActive'"), 1);
}

TEST_F(Sets, CountersAskedForByAnyNameAreCoveredAndExportedWithTheCommonOnes) {
  const mock::Gpu& gpu = host_.Add(mock::TigerLake(kI915));
  const RunningExporter& exporter =
      Start({"--oa.counters", "activeperstall,intel_gpu_oa_shader_barriers_total"});

  ExpectSampled(gpu, "Straight");
  ExpectSampled(gpu, "Core");
  const Scrape scrape = exporter.Metrics();
  EXPECT_EQ(scrape.Select("intel_gpu_oa_set_info").size(), 2);
  EXPECT_NEAR(scrape.Sum("intel_gpu_oa_active_per_stall"), kLoad.eu_active / kLoad.eu_stall, 1e-3);
  EXPECT_GT(Total(scrape, "shader_barriers_total"), 0);
  EXPECT_THAT(scrape.Select("intel_gpu_oa_cs_threads_total"), IsEmpty());
  EXPECT_THAT(exporter.Log(), HasSubstr("Straight, Core"));
}

TEST_F(Sets, AnUnknownCounterGetsTheNearestNames) {
  host_.Add(mock::TigerLake(kI915));
  const Outcome outcome = host_.Run({"--oa.counters", "ShaderBariers"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("ShaderBariers"), HasSubstr("are ShaderBarriers")));
}

TEST_F(Sets, MeteorLakesMediaUnitCountsBesideTheMainStream) {
  const std::array gpus = {&AddWithVideo(mock::MeteorLake(kI915)),
                           &AddWithVideo(mock::MeteorLake(kXe))};
  // Early steppings report revision 6, and have no usable media unit.
  const mock::Gpu& early = AddWithVideo(mock::OnOlderI915(mock::MeteorLake(kI915), 6));
  const RunningExporter& exporter = Start({"--oa.metric-set", "Video"});

  for (const mock::Gpu* gpu : gpus) {
    ExpectVideoSampled(*gpu, "Video");
    ExpectSampled(*gpu, "Core", 0.7);
    EXPECT_EQ(gpu->totals(0).opens, 1);
    EXPECT_EQ(gpu->totals(1).opens, 1);
  }
  ExpectSampled(early, "Core");
  exporter.AwaitState("unsupported", On(early, {{"unit", "oam"}}));
}

TEST_F(Sets, BattlemagesMediaSetsOpenOnTheUnitsWhoseRegistersTheyWrite) {
  const mock::Gpu& newer = AddWithVideo(mock::ArcB580(mock::XeVersion::kNewer));
  const mock::Gpu& older = AddWithVideo(mock::ArcB580());
  const RunningExporter& exporter = Start({"--oa.metric-set", "Scmi1,Sag,Scmi0"});

  for (const char* set : {"Sag", "Scmi0", "Scmi1"}) ExpectVideoSampled(newer, set);
  ExpectSampled(newer, "ComputeBasic");
  EXPECT_EQ(newer.stream(1).value().uuid, Media("", kSagRegister).uuid);
  EXPECT_EQ(newer.stream(2).value().uuid, Media("", kScmi0Register).uuid);
  EXPECT_EQ(newer.stream(3).value().uuid, Media("", kScmi1Register).uuid);

  ExpectVideoSampled(older, "Sag");
  ExpectSampled(older, "ComputeBasic");
  EXPECT_EQ(older.stream(1).value().uuid, Media("", kSagRegister).uuid);
  exporter.AwaitState("unsupported", On(older, {{"unit", "oam_scmi0"}}));
  exporter.AwaitState("unsupported", On(older, {{"unit", "oam_scmi1"}}));
}

}  // namespace
}  // namespace test
