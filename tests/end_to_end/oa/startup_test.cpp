// What the exporter does to the kernel when it starts and stops, and what it says if it cannot.

#include <csignal>

#include "tests/end_to_end/oa/known_load.h"
#include "tests/end_to_end/oa/own_sets.h"
#include "tests/support/http.h"

namespace test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using Registers = std::vector<mock::Register>;

class Startup : public testing::TestWithParam<mock::Driver> {
 protected:
  LoadedHost host_;
};
ON_BOTH_DRIVERS(Startup);

TEST_P(Startup, OpensTheStreamWithTheRegistersExactlyAsTheXmlHasThem) {
  OwnSet set = Straight("ComputeBasic");
  set.mux = {{0x9888, 3}, {0x9884, 0}, {0x9888, 1}, {0x9888, 1}, {0x9888, 0xffffffff}};
  set.boolean = {{0xd914, 0x800000}, {0xd900, 0}, {0xd914, 0}};
  set.flex = {{0xe558, 0}, {0xe458, 0x5004}};
  const Scratch sets({{"oa-tglgt2.xml", Xml({set})}});
  const mock::Gpu& gpu = host_.Add(mock::TigerLake(GetParam()));
  const RunningExporter exporter(host_, {"--metric-sets.dir", sets.path()});
  exporter.AwaitState("sampling");

  Registers all = set.mux;
  all.insert(all.end(), set.boolean.begin(), set.boolean.end());
  all.insert(all.end(), set.flex.begin(), set.flex.end());
  ASSERT_EQ(gpu.configs().size(), 1);
  const mock::Config config = gpu.configs().front();
  EXPECT_EQ(config.registers, all);
  if (GetParam() == mock::Driver::kI915) {
    EXPECT_EQ(config.mux, set.mux);
    EXPECT_EQ(config.flex, set.flex);
  }

  const mock::StreamInfo stream = gpu.stream().value();
  EXPECT_EQ(stream.uuid, set.uuid);
  EXPECT_EQ(stream.exponent, 16);  // 2^17 ticks at 19.2 MHz are 6.8 ms, and 2^18 are over 10
  EXPECT_TRUE(stream.non_blocking);
  EXPECT_TRUE(stream.close_on_exec);
}

TEST_P(Startup, ASignalEndsItWithItsOwnConfigurationsRemovedAndOthersLeft) {
  const OwnSet set = Straight("ComputeBasic");
  const Scratch sets({{"oa-tglgt2.xml", Xml({set})}});
  const mock::Gpu& fresh = host_.Add(mock::TigerLake(GetParam()));
  mock::Gpu& used = host_.Add(mock::TigerLake(GetParam()));
  used.AddConfig(Crossed().uuid, Crossed().flex);
  used.AddConfig(set.uuid, set.flex);

  for (const int signal : {SIGTERM, SIGINT}) {
    RunningExporter exporter(host_, {"--metric-sets.dir", sets.path()});
    ExpectKnownRates(AwaitMoreSamples(exporter, On(used)), On(used));
    exporter.AwaitState("sampling", On(fresh));
    EXPECT_EQ(fresh.configs().size(), 1);

    exporter.process().Signal(signal);
    EXPECT_EQ(exporter.process().Wait(), 0);
    EXPECT_TRUE(Eventually([&] { return !fresh.stream() && !used.stream(); }));
    EXPECT_THAT(fresh.configs(), IsEmpty());
    EXPECT_EQ(used.configs().size(), 2);
  }
}

TEST_P(Startup, LeavesAConfigurationThatHasTakenTheIdOfItsOwn) {
  mock::Gpu& gpu = host_.Add(mock::TigerLake(GetParam()));
  {
    const RunningExporter exporter(host_);
    exporter.AwaitState("sampling");
    const uint64_t id = gpu.configs().at(0).id;
    gpu.RemoveConfigs();
    ASSERT_EQ(gpu.AddConfig(Crossed().uuid, Crossed().flex), id);
  }
  EXPECT_EQ(gpu.configs().size(), 1);
}

TEST(WithoutAGpu, StaysUpSaysSoOnceAndSamplesOneThatAppears) {
  LoadedHost host;
  const RunningExporter exporter(host);
  EXPECT_EQ(exporter.Metrics().Find("intel_oa_exporter_gpus"), 0);
  EXPECT_EQ(HttpGet(exporter.port(), "/-/healthy").status, 200);

  const mock::Gpu& first = host.Add(mock::TigerLake(mock::Driver::kI915));
  const mock::Gpu& second = host.Add(mock::TigerLake(mock::Driver::kXe));
  AwaitMoreSamples(exporter, On(first));
  AwaitMoreSamples(exporter, On(second));
  EXPECT_EQ(CountLines(exporter.Log(), "no Intel GPU"), 1);
  EXPECT_EQ(CountLines(exporter.Log(), "--demo"), 1);
}

TEST(APortInUse, IsOneLineThatNamesItAndLeavesTheGpuAlone) {
  const LoadedHost empty;
  const RunningExporter first(empty);
  LoadedHost host;
  const mock::Gpu& gpu = host.Add(mock::TigerLake(mock::Driver::kI915));
  const std::string address = "127.0.0.1:" + std::to_string(first.port());

  const Outcome outcome = host.Run({"--web.listen-address", address});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(address), HasSubstr("in use")));
  EXPECT_EQ(CountLines(outcome.err, ""), 1);
  EXPECT_EQ(gpu.totals().opens, 0);
}

TEST(WithoutDefinitions, CoreServesWithOneWarningButCannotServeBattlemage) {
  LoadedHost host;
  const mock::Gpu& two_tiles = host.Add(mock::PonteVecchio());
  const mock::Gpu& battlemage = host.Add(mock::ArcB580());
  const RunningExporter exporter(host);

  exporter.AwaitState("no_definitions", On(battlemage));
  const Scrape scrape = AwaitMoreSamples(exporter, On(two_tiles, {{"set", "Core"}}));
  EXPECT_THAT(scrape.Select("intel_gpu_oa_sampled_seconds_total", On(battlemage)), IsEmpty());
  EXPECT_EQ(CountLines(exporter.Log(), "built-in set Core"), 1);
  EXPECT_EQ(CountLines(exporter.Log(), "oa-bmg.xml"), 1);
}

TEST(WithoutDefinitions, FilesThatArriveLaterAreUsed) {
  const Scratch sets;
  LoadedHost host;
  const mock::Gpu& gpu = host.Add(mock::ArcB580());
  const RunningExporter exporter(host, {"--metric-sets.dir", sets.path()});
  exporter.AwaitState("no_definitions");

  std::filesystem::rename(sets.Write("new", Xml({BattlemageBasic()})), sets.path("oa-bmg.xml"));
  ExpectKnownRates(AwaitMoreSamples(exporter, On(gpu)), On(gpu));
}

TEST(Gen11, KeepsAllSubslicesOrDoesNotSampleAndSaysWhich) {
  LoadedHost host;
  const mock::Gpu& gpu = host.Add(mock::IceLake());
  const mock::Gpu& old_kernel = host.Add(mock::OnOlderI915(mock::IceLake(), 3));
  const RunningExporter exporter(host);

  exporter.AwaitState("sampling", On(gpu));
  EXPECT_EQ(gpu.stream().value().sseu.subslice_mask, 0xff);
  EXPECT_THAT(exporter.Log(), HasSubstr("all subslices are kept on"));

  exporter.AwaitState("unsupported", On(old_kernel));
  EXPECT_EQ(old_kernel.totals().opens, 0);
  EXPECT_THAT(exporter.Log(), HasSubstr("accept it with --oa.gen11-subslices half"));
}

TEST(Gen11, HalvesTheSubslicesWhenToldAndSaysSo) {
  LoadedHost host;
  const mock::Gpu& gpu = host.Add(mock::IceLake());
  const mock::Gpu& old_kernel = host.Add(mock::OnOlderI915(mock::IceLake(), 3));
  const RunningExporter exporter(host, {"--oa.gen11-subslices", "half"});

  exporter.AwaitState("sampling,sampling");
  EXPECT_EQ(gpu.stream().value().sseu.subslice_mask, 0x0f);
  EXPECT_EQ(old_kernel.stream().value().sseu.subslice_mask, 0x0f);
  EXPECT_EQ(CountLines(exporter.Log(), "runs on half the subslices"), 2);
}

}  // namespace
}  // namespace test
