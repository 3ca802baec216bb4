#include "perfcore/metrics/catalogue.h"

#include <gmock/gmock.h>

#include "perfcore/error.h"
#include "perfcore/metrics/counter_index.h"
#include "tests/support/raw_report.h"
#include "tests/support/scratch.h"

namespace test {
namespace {

using namespace perfcore;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string Block(const std::string& type, const std::string& availability,
                  const std::vector<Register>& registers) {
  std::string xml = "<register_config type='" + type + "' availability='" + availability + "'>";
  for (const auto& [address, value] : registers) {
    xml += "<register address='" + std::to_string(address) + "' value='" + std::to_string(value) +
           "'/>";
  }
  return xml + "</register_config>";
}

// The uuid's last digit tells which file a set came from.
std::string Named(const std::string& symbol, char digit) {
  std::string xml = SetXml(CounterXml("C", "A 0 READ"));
  xml.replace(xml.find("5'"), 1, 1, digit);
  return xml.replace(xml.find("'S'") + 1, 1, symbol);
}

TEST(MetricSet, KeepsRegistersInOrderWithTheirRepeats) {
  const std::vector<Register> mux = {{0x9888, 3}, {0x9888, 1}, {0xd04, 2}, {0x9888, 1}};
  const auto set = ParseMetricSets(SetXml(Block("OA", "", {{0xd900, 9}}) + Block("NOA", "", mux)),
                                   "", DeviceNamed("tgl"), 0)
                       .at(0);
  EXPECT_EQ(set->mux, mux);
  EXPECT_THAT(set->boolean, ElementsAre(Register{0xd900, 9}));
  EXPECT_THAT(set->flex, ElementsAre(Register{0xe458, 0}));
}

TEST(MetricSet, TakesTheLastAlternativeThatSuitsAndIsAbsentIfNoneDoes) {
  const std::string xml = SetXml(Block("NOA", "$SliceMask 2 AND", {{1, 2}}) +
                                 Block("NOA", "$SliceMask 4 AND", {{1, 4}}) +
                                 Block("NOA", "$SliceMask 8 AND", {{1, 8}}));
  EXPECT_THAT(ParseMetricSets(xml, "", DeviceNamed("sklgt4"), 0).at(0)->mux,
              ElementsAre(Register{1, 4}));
  EXPECT_THAT(ParseMetricSets(xml, "", DeviceNamed("sklgt3"), 0).at(0)->mux,
              ElementsAre(Register{1, 2}));
  EXPECT_TRUE(ParseMetricSets(xml, "", DeviceNamed("sklgt2"), 0).empty());
}

TEST(MetricSet, AMediaSetBelongsToTheUnitWhoseRegistersItWrites) {
  const auto bind = [](uint32_t address, const char* platform) {
    return ParseMetricSets(SetXml(Block("OA", "", {{address, 0}}), "oa_format='128B_MPEC8_NOA16'"),
                           "", DeviceNamed(platform), 0)
        .at(0);
  };
  EXPECT_EQ(bind(0x393200, "bmg")->unit->id, 1);
  EXPECT_EQ(bind(0x394200, "bmg")->unit->id, 2);
  EXPECT_EQ(bind(0x394a00, "bmg")->unit->id, 3);
  EXPECT_FALSE(bind(0x394a00, "mtl")->unit);
}

TEST(MetricSet, AFileFromWindowsIsLikeAnyOther) {
  const std::string crlf = "<?xml version='1.0'?>\r\n" +
                           SetXml("\r\n" + CounterXml("C", "A 0\r\nREAD", " Bytes ") + "\r\n");
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char c : crlf) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& text : {crlf, "\xef\xbb\xbf" + crlf, little, big}) {
    EXPECT_EQ(ParseMetricSets(text, "", DeviceNamed("tgl"), 0).at(0)->counters.at(0).kind,
              Counter::Kind::kBytes);
  }
}

TEST(Catalogue, EarlierFoldersWinAndThenTheRunningDrivers) {
  const Scratch tree({{"a/oa-tglgt2.xml", Named("Mine", '1')},
                      {"b/oa-tglgt2.xml", Named("Mine", '2')},
                      {"b/i915/oa-tglgt2.xml", Named("RenderBasic", '3')},
                      {"b/xe/oa-tglgt2.xml", Named("RenderBasic", '4')},
                      {"c/i915/oa-tglgt2.xml", Named("ComputeBasic", '6')},
                      {"c/oa-tglgt1.xml", "another GPU's, and so never read"}});
  const std::vector<std::string> folders = {tree.path("a"), tree.path("b"), tree.path("c")};
  DeviceInfo device = DeviceNamed("tgl");
  EXPECT_EQ(Catalogue(device, 0, folders).FindByName("RenderBasic")->uuid.back(), '3');
  device.driver = Driver::kXe;
  const Catalogue catalogue(device, 0, folders);
  EXPECT_EQ(catalogue.FindByName("mine")->uuid.back(), '1');
  EXPECT_EQ(catalogue.FindByName(" render_basic")->uuid.back(), '4');
  EXPECT_EQ(catalogue.FindByUuid("11111111-2222-3333-4444-555555555553")->symbol, "RenderBasic");
  EXPECT_EQ(catalogue.Default()->symbol, "ComputeBasic");
  EXPECT_EQ(Catalogue(device, 0, std::span(folders).first(2)).Default()->symbol, "RenderBasic");
  EXPECT_EQ(Catalogue(device, 0, std::span(folders).first(1)).Default()->symbol, "Core");
}

TEST(Catalogue, TheBuiltInSetServesGen9ToMeteorLake) {
  for (const Platform& platform : Platforms()) {
    const bool served = platform.version >= 900 && platform.version <= 1270;
    EXPECT_EQ(Catalogue(TypicalDevice(platform), 0, {}).sets().size(), served ? 1 : 0)
        << platform.definitions;
  }
}

TEST(Catalogue, MeteorLakesFileGoesByTheSizeOfTheDie) {
  DeviceInfo device = DeviceNamed("mtlgt2");
  EXPECT_EQ(Catalogue(device, 0, {}).file_name(), "oa-mtlgt2.xml");
  device.gts[0].topology = DeviceNamed("mtlgt3").gts[0].topology;
  EXPECT_EQ(Catalogue(device, 0, {}).file_name(), "oa-mtlgt3.xml");
}

TEST(Catalogue, ADamagedFileIsNamed) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"<metrics><set", "not XML"},
           {"", "not XML"},
           {"<html/>", "the root element"},
           {"<metrics><set symbol_name='S'/></metrics>", "set S: its hw_config_guid"},
           {SetXml("<register_config type='OA'><register address='x'/></register_config>"),
            "set S: a <register>"}}) {
    const Scratch tree({{"oa-tglgt2.xml", text}});
    EXPECT_THAT([&] { Catalogue(DeviceNamed("tgl"), 0, std::vector{tree.path()}); },
                ThrowsMessage<FormatError>(HasSubstr(tree.path("oa-tglgt2.xml: ") + cause)));
  }
}

TEST(CounterIndex, HoldsEachCounterOnceWithItsPlaceInMoreSetsThanAMaskCould) {
  std::vector<MetricSetPtr> sets;
  for (int i = 0; i < 254; ++i) {
    const std::string body =
        (i % 2 == 0 ? CounterXml("Even", "A 1 READ") : "") + CounterXml("Always", "A 0 READ");
    sets.push_back(ParseMetricSets(SetXml(body), "", DeviceNamed("mtl"), 0).at(0));
  }
  const CounterIndex index(sets);
  ASSERT_EQ(index.entries().size(), 2);
  const auto& always = index.entries()[0].places;
  ASSERT_EQ(always.size(), 254);
  EXPECT_EQ(always[253].set, sets[253]);
  EXPECT_EQ(always[253].position, 0);
  EXPECT_EQ(always[252].position, 1);
  EXPECT_EQ(index.entries()[1].places.size(), 127);
}

}  // namespace
}  // namespace test
