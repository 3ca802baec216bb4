#include <gtest/gtest.h>

#include "tests/unit/perfcore/accumulation.h"

namespace test {
namespace {

using enum perfcore::Record::Kind;
using Ticks = std::map<std::string, uint64_t>;

constexpr Generation kTigerLake{"tgl", Format::kA32u40};
constexpr Generation kDg2{"dg2", Format::kA24u40};

RawReport Gen12(uint64_t time, uint32_t id = kTimer, uint32_t context = 0) {
  return {Format::kA32u40, time, id, context};
}
RawReport Running(uint64_t time, uint32_t context, uint32_t reason = kTimer) {
  return Gen12(time, reason | kValid, context);
}
RawReport Dg2(uint64_t time, uint32_t id, uint32_t context = 0) {
  return {Format::kA24u40, time, id, context};
}

TEST(Accumulator, EveryFieldOfEveryLayoutWrapsAtItsOwnWidth) {
  for (const Generation& generation : kEveryLayout) {
    // Each field gains three quarters of its range, and a bit of its own, four times.
    const auto step = [](const Field& field) {
      return (uint64_t{3} << (field.bits - 2)) + field.offset;
    };
    std::vector<RawReport> reports;
    for (uint64_t i = 0; i <= 4; ++i) {
      RawReport& report = reports.emplace_back(generation.format, 1000 * i);
      for (const Field& field : FieldsOf(generation.format)) report.Set(field, i * step(field) - 5);
    }
    Accumulation sums(generation);
    sums.Read(reports);
    for (const Field& field : FieldsOf(generation.format)) {
      EXPECT_EQ(sums.Total(field.bank, field.index), 4 * step(field))
          << generation.platform << " " << field.bank << field.index;
    }
    EXPECT_EQ(sums.Total(), 4000);
  }
}

// Mesa once subtracted these as 64-bit numbers.
TEST(Accumulator, ATimestampOf32BitsIsSubtractedAcrossItsWrap) {
  Accumulation sums(kTigerLake);
  sums.Read({Running(0xffff'fe00, 0x20), Running(0x0000'01e8, 0x20)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"0x20", 1000}}));
}

TEST(Accumulator, AWideTimestampWrapsAt56Bits) {
  Accumulation sums({"bmg", Format::kPec64});
  sums.Read({{Format::kPec64, (uint64_t{1} << 56) - 400}, {Format::kPec64, 600}});
  EXPECT_EQ(sums.Total(), 1000);
}

// Mesa once took an empty buffer's timestamp of 0 for a report's, and let foreign deltas in.
TEST(Accumulator, AnEmptyReadIsNoBaseline) {
  Accumulation sums(kTigerLake);
  sums.Read({}).Read({Running(900, 0x40).Set("A", 1, 70'000)}).Read({});
  sums.Read(
      {Running(1000, 0x20, kSwitch).Set("A", 1, 70'005), Running(1900, 0x20).Set("A", 1, 70'012)});
  EXPECT_EQ(sums.ByOwner("A", 1), (Ticks{{"0x40", 5}, {"0x20", 7}}));
  EXPECT_EQ(sums.Total(), 1000);
}

TEST(Accumulator, TimestampZeroIsATime) {
  Accumulation sums(kTigerLake);
  sums.Read({Running(0, 0x20)}).Read({Running(1000, 0x20)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"0x20", 1000}}));
}

TEST(Accumulator, ABufferLossStartsANewBaseline) {
  Accumulation sums(kTigerLake);
  sums.Read({Running(0, 0x20), Running(1000, 0x20)})
      .Lose(kBufferLoss)
      .Read({Running(1700, 0x40), Running(2600, 0x40)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"0x20", 1000}, {"0x40", 900}}));
  EXPECT_EQ(sums.accumulator().statistics().buffer_losses, 1);
}

TEST(Accumulator, TotalsGoOnAcrossAReportLossThatIsSignalledAheadOfItsGap) {
  Accumulation sums(kTigerLake);
  sums.Read({Running(0, 0x20)}).Lose(kReportLoss);
  sums.Read({Running(1000, 0x20), Running(2000, 0x20), Running(6000, 0x20), Running(7000, 0x20)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"unknown", 1000 + 4000}, {"0x20", 2000}}));
  EXPECT_EQ(sums.accumulator().statistics().gaps, 0);
}

// Six subslices at 1.3 GHz fill 32 bits in 0.5506 s, which is 10,572,227 ticks.
TEST(Accumulator, AnIntervalThatCouldHideAWrapIsAGap) {
  Accumulation sums(kTigerLake);
  sums.Read({Gen12(0), Gen12(10'570'000), Gen12(21'150'000), Gen12(21'151'000)});
  EXPECT_EQ(sums.Total(), 10'571'000);
  EXPECT_EQ(sums.accumulator().statistics().gaps, 1);
}

TEST(Accumulator, ATimestampThatGoesBackIsAGapInEveryLayout) {
  for (const Generation& generation : kEveryLayout) {
    Accumulation sums(generation);
    sums.Read({{generation.format, 5000}, {generation.format, 1000}, {generation.format, 2000}});
    EXPECT_EQ(sums.Total(), 1000) << generation.platform;
  }
}

TEST(Accumulator, AReaderCanRuleOutTimeThatHasNotPassed) {
  Accumulation sums({"bmg", Format::kPec64});
  sums.accumulator().LimitInterval(std::chrono::milliseconds(1));
  sums.Read({{Format::kPec64, 0}, {Format::kPec64, 19'000}, {Format::kPec64, 39'000}});
  EXPECT_EQ(sums.Total(), 19'000);
}

TEST(Accumulator, CountersThatWereResetAreDroppedWhereClocksAreChecked) {
  Accumulation sums(kTigerLake, {.period_ticks = 1000, .check_clocks = true});
  sums.Read({Gen12(0).Set("GPU_CLOCK", 0, 900'000'000), Gen12(1000).Set("GPU_CLOCK", 0, 20)});
  EXPECT_EQ(sums.Total("GPU_CLOCK"), 0);
  EXPECT_EQ(sums.accumulator().statistics().gaps, 1);
}

TEST(Accumulator, AWindowHoldsTenMillisecondsOrOneInterval) {
  Accumulation sums(kTigerLake, {.period_ticks = 64'000});
  sums.Read({Gen12(0), Gen12(64'000), Gen12(128'000), Gen12(192'000), Gen12(256'000),
             Gen12(756'000), Gen12(757'000)});
  std::vector<uint64_t> lengths;
  for (const auto& window : sums.Windows()) lengths.push_back(window.at(0).ticks());
  EXPECT_EQ(lengths, (std::vector<uint64_t>{192'000, 64'000, 500'000, 1000}));
}

TEST(Contexts, AnIntervalBelongsToTheOwnerAtItsFirstReport) {
  Accumulation sums(kTigerLake);
  sums.Read({Running(0, 0x20), Running(100, 0x40, kSwitch), Gen12(130, kSwitch), Gen12(1000),
             Gen12(2000)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"0x20", 100}, {"0x40", 30}, {"idle", 1870}}));
}

TEST(Contexts, ALoneInvalidReportBeforeATimerReportOfTheSameContextIsForgiven) {
  Accumulation sums(kTigerLake);
  sums.Read({Running(0, 0x20), Gen12(300, kSwitch, 0xffff'ffff)}).Read({Running(1000, 0x20)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"0x20", 1000}}));
}

TEST(Contexts, NothingElseIsForgiven) {
  const auto idle_ticks = [](const std::vector<RawReport>& rest) {
    return Accumulation(kTigerLake)
        .Read({Running(0, 0x20), Gen12(300, kSwitch)})
        .Read(rest)
        .ByOwner()["idle"];
  };
  EXPECT_EQ(idle_ticks({Running(1000, 0x20, kSwitch)}), 700);
  EXPECT_EQ(idle_ticks({Running(1000, 0x20, kSwitch | kTimer)}), 700);
  EXPECT_EQ(idle_ticks({Running(1000, 0x40)}), 700);
  EXPECT_EQ(idle_ticks({Gen12(1000), Running(2000, 0x20)}), 1700);
}

TEST(Contexts, FromDg2OnOnlySwitchReportsSetTheOwner) {
  Accumulation sums(kDg2);
  sums.Read({Dg2(0, kTimer, 0x180), Dg2(400, kSwitch | kValid, 0x180), Dg2(1000, kTimer, 0x900),
             Dg2(1200, kSwitch, 0x180), Dg2(2000, kTimer, 0x180), Dg2(3000, kTimer | kValid, 0x180),
             Dg2(4000, kTimer)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"unknown", 400}, {"0x180", 800}, {"idle", 2800}}));
}

TEST(Contexts, FromDg2OnAnIntervalOverOneAndAHalfPeriodsLeavesTheOwnerUnknownUntilASwitch) {
  Accumulation sums(kDg2);
  sums.Read({Dg2(0, kSwitch | kValid, 0x180), Dg2(1500, kTimer), Dg2(3001, kTimer),
             Dg2(4000, kSwitch), Dg2(4500, kTimer)});
  EXPECT_EQ(sums.ByOwner(), (Ticks{{"0x180", 1500}, {"unknown", 2500}, {"idle", 500}}));
}

TEST(Contexts, IdsAreMaskedAndShownUnshifted) {
  EXPECT_EQ(Accumulation(kTigerLake).Read({Running(0, 0x2040'01a0), Gen12(10)}).ByOwner(),
            (Ticks{{"0x1a0", 10}}));
  EXPECT_EQ(
      Accumulation(kDg2).Read({Dg2(0, kSwitch | kValid, 0xfc80'06ff), Dg2(10, kTimer)}).ByOwner(),
      (Ticks{{"0x680", 10}}));
}

TEST(Contexts, Gen8HasItsOwnValidBitAndHaswellHasNone) {
  Accumulation gen8({"bdw", Format::kA32u40});
  gen8.Read({Gen12(0, kTimer | 1U << 25, 0x20), Running(10, 0x40), Gen12(30)});
  EXPECT_EQ(gen8.ByOwner(), (Ticks{{"0x20", 10}, {"idle", 20}}));
  Accumulation haswell({"hsw", Format::kA45});
  haswell.Read({{Format::kA45, 0, ~0U, 0x20}, {Format::kA45, 10}});
  EXPECT_EQ(haswell.ByOwner(), (Ticks{{"unknown", 10}}));
}

}  // namespace
}  // namespace test
