#include <gmock/gmock.h>

#include "perfcore/accumulation/evaluator.h"
#include "perfcore/accumulation/result.h"
#include "perfcore/error.h"
#include "perfcore/metrics/catalogue.h"
#include "tests/support/raw_report.h"

namespace test {
namespace {

using namespace perfcore;
using testing::HasSubstr;

MetricSetPtr SetOf(const std::string& body, const DeviceInfo& device = DeviceNamed("tgl")) {
  return ParseMetricSets(SetXml(body), "mine.xml", device, 0).at(0);
}

// A0 is 10, A1 is 4, and half a second has passed on Tiger Lake.
Share Sample() {
  Share share;
  share.deltas[kTicksSlot] = 9'600'000;
  share.deltas[4] = 10;
  share.deltas[5] = 4;
  return share;
}

double AsIntel(const std::string& equation, const std::string& units = "events",
               const DeviceInfo& device = DeviceNamed("tgl"), const Share& share = Sample()) {
  Result result;
  result.Add(share);
  return static_cast<double>(
      result.Evaluate(*SetOf(CounterXml("C", equation, units), device)).at(0));
}

double Amount(const std::string& equation, const std::string& units = "events") {
  return Evaluator(SetOf(CounterXml("C", equation, units))).Evaluate(Sample())[0];
}

std::string ErrorFor(const std::string& body) {
  try {
    SetOf(body);
  } catch (const FormatError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Equation, OperatorsWorkAsInIntelsTools) {
  EXPECT_EQ(AsIntel("A 0 READ A 1 READ USUB"), 6);
  EXPECT_EQ(AsIntel("A 0 READ A 1 READ UDIV"), 2);
  EXPECT_EQ(AsIntel("A 0 READ A 1 READ FDIV", "number"), 2.5);
  EXPECT_EQ(AsIntel("A 0 READ A 1 READ FDIV"), 2);
  EXPECT_EQ(AsIntel("A 0 READ A 1 READ FDIV 3 UMUL", "number"), 7);   // 7.5, cut at the end
  EXPECT_EQ(AsIntel("A 0 READ 10 A 1 READ FDIV UDIV", "number"), 5);  // 10 / 2, cut first
  EXPECT_EQ(AsIntel("A 0 READ A 2 READ UDIV A 0 READ 0 FDIV FADD"), 0);
  EXPECT_EQ(AsIntel("A 0 READ  A 1 READ\tUMIN 0x10 FMAX"), 16);
  EXPECT_EQ(AsIntel("A 0 READ 6 AND 3 &lt;&lt; 1 >>"), 8);
  EXPECT_EQ(AsIntel("A 0 READ 10 UGTE A 0 READ 10 UGT UADD true 2 &amp;&amp; UADD"), 2);
}

TEST(Equation, WindowsLoseNothingToIntegerDivision) {
  EXPECT_EQ(Amount("A 0 READ 4 UDIV"), 2.5);
  EXPECT_EQ(Amount("A 0 READ 7 2 UDIV UMUL"), 30);  // a constant is still divided as an integer
}

TEST(Equation, AmountsAreInBaseUnitsAndPercentagesAreWeightedByTime) {
  EXPECT_DOUBLE_EQ(Amount("GPU_TIME 0 READ 1000000000 UMUL $GpuTimestampFrequency UDIV", "ns"),
                   0.5);
  EXPECT_DOUBLE_EQ(Amount("A 1 READ 100 UMUL A 0 READ FDIV", "percent"), 0.2);
}

TEST(Equation, ADifferenceBelowZeroAddsNothingButMayBeAnOperand) {
  EXPECT_EQ(Amount("A 1 READ A 0 READ USUB"), 0);
  EXPECT_EQ(AsIntel("A 1 READ A 0 READ USUB"), 0);
  EXPECT_EQ(Amount("A 1 READ A 0 READ USUB A 0 READ UADD"), 4);
}

TEST(Equation, TimeFollowsTheDevicesOwnClock) {
  const std::string time = "GPU_TIME 0 READ 1000000000 UMUL $GpuTimestampFrequency UDIV";
  EXPECT_EQ(AsIntel(time, "ns", DeviceNamed("skl"), {.deltas = {8192}}), 682'666);
  EXPECT_EQ(AsIntel(time, "ns", DeviceNamed("tgl"), {.deltas = {16384}}), 853'333);
  // Ten years. Intel's own arithmetic wraps after 961 s.
  EXPECT_EQ(AsIntel(time, "ns", DeviceNamed("tgl"), {.deltas = {19'200'000ULL * 315'360'000}}),
            315'360'000e9);
}

TEST(Equation, AQuotientIsARatioWhateverItsUnitsSay) {
  const auto set = SetOf(CounterXml("Cycles", "A 0 READ $EuCoresTotalCount UDIV", "cycles") +
                         CounterXml("PerThread", "$Cycles A 1 READ UDIV", "cycles") +
                         CounterXml("Duration", "$PerThread GPU_TIME 0 READ UMUL", "us") +
                         CounterXml("Speed", "A 0 READ GPU_TIME 0 READ UDIV", "hz"));
  std::vector<Counter::Kind> kinds;
  for (const Counter& counter : set->counters) kinds.push_back(counter.kind);
  using enum Counter::Kind;
  EXPECT_EQ(kinds, (std::vector{kEvents, kRatio, kTime, kRate}));
}

TEST(Equation, WhatAStreamCannotGiveIsLeftOutWithAllThatNeedsIt) {
  const auto set = SetOf(
      CounterXml("Banks", "A 0 READ $L3BankTotalCount UDIV") + CounterXml("More", "$Banks 2 UMUL") +
      CounterXml("Query", "PERFCNT 0 READ") + CounterXml("Forward", "$Hidden 2 UMUL") +
      CounterXml("Hidden", "A 1 READ", "events", "availability='$SliceMask 2 AND'"));
  ASSERT_EQ(set->counters.size(), 1);
  EXPECT_EQ(Evaluator(set).Evaluate(Sample())[0], 8);
}

TEST(Variables, AFusedPartIsRegroupedIntoSlicesOfFour) {
  DeviceInfo a380 = DeviceNamed("dg2");
  std::erase_if(a380.gts[0].topology.subslices,
                [](const auto& core) { return (0xff00U >> core.index & 1) == 0; });
  for (const auto& [name, value] : std::map<std::string, double>{{"EuCoresTotalCount", 128},
                                                                 {"XeCoreTotalCount", 8},
                                                                 {"EuSlicesTotalCount", 2},
                                                                 {"SliceMask", 0xc},
                                                                 {"XeCoreMask", 0xff00},
                                                                 {"GtSlice1", 0},
                                                                 {"GtSlice2", 1},
                                                                 {"GtSlice1XeCore3", 0},
                                                                 {"GtSlice3XeCore3", 1},
                                                                 {"GtSlice2DualSubslice0", 1},
                                                                 {"GtXeCore7", 0},
                                                                 {"GtXeCore8", 1},
                                                                 {"VectorEngineThreadsCount", 8}}) {
    EXPECT_EQ(AsIntel("$" + name, "events", a380), value) << name;
  }
}

TEST(Variables, EachGenerationHasItsOwn) {
  EXPECT_EQ(AsIntel("$SubsliceMask", "events", DeviceNamed("cflgt3")), 63);
  EXPECT_EQ(AsIntel("$EuThreadsCount", "events", DeviceNamed("bxt")), 6);
  EXPECT_EQ(AsIntel("$VectorEngineThreadsCount", "events", DeviceNamed("ptl")), 10);
  EXPECT_EQ(AsIntel("$SliceTotalCount", "events", DeviceNamed("ptl")), 2);
  DeviceInfo b580 = DeviceNamed("bmg");
  b580.gts[0].topology.l3_bank_mask = 0x0f'0f'73;
  EXPECT_EQ(AsIntel("$L3BankTotalCount", "events", b580), 13);
  EXPECT_EQ(AsIntel("$L3NodeTotalCount", "events", b580), 4);
  EXPECT_EQ(AsIntel("$CopyEngineTotalCount", "events", b580), 3);
  EXPECT_EQ(AsIntel("$ComputeEngineTotalCount", "events", b580), 1);
}

TEST(Equation, AnErrorNamesTheFileTheSetTheCounterAndTheCause) {
  EXPECT_EQ(ErrorFor(CounterXml("C", "1 UADD")),
            "mine.xml: set S: counter C: UADD needs two operands");
  EXPECT_THAT(ErrorFor(CounterXml("C", "1 2")), HasSubstr("leaves 2 values"));
  EXPECT_THAT(ErrorFor(CounterXml("C", "")), HasSubstr("leaves 0 values"));
  EXPECT_THAT(ErrorFor(CounterXml("C", "1 2 PLUS")), HasSubstr("'PLUS'"));
  EXPECT_THAT(ErrorFor(CounterXml("C", "$Nope")), HasSubstr("$Nope"));
  EXPECT_THAT(ErrorFor(CounterXml("C", "A 36 READ")), HasSubstr("no counter 'A 36'"));
  EXPECT_THAT(ErrorFor(CounterXml("C", "1") + CounterXml("C", "2")), HasSubstr("defined twice"));
  EXPECT_THAT(ErrorFor(CounterXml("C", "$D") + CounterXml("D", "$C")),
              HasSubstr("cycle through $C"));
}

TEST(Equation, LimitsAreMetAndThenRefused) {
  const auto repeat = [](int times, const std::function<std::string(int)>& part) {
    std::string text;
    for (int i = 0; i < times; ++i) text += part(i);
    return text;
  };
  const auto nested = [&](int depth) {
    return CounterXml("C", repeat(depth, [](int) { return "1 "; }) +
                               repeat(depth - 1, [](int) { return "UADD "; }));
  };
  // Each doubles the next, so compiling must not expand references.
  const auto chain = [&](int depth) {
    return repeat(depth,
                  [](int i) {
                    const std::string next = "$C" + std::to_string(i + 1) + " ";
                    return CounterXml("C" + std::to_string(i), next + next + "UADD");
                  }) +
           CounterXml("C" + std::to_string(depth), "A 0 READ");
  };
  EXPECT_EQ(ErrorFor(nested(64)), "no error");
  EXPECT_THAT(ErrorFor(nested(65)), HasSubstr("limit of 64 operands"));
  EXPECT_EQ(Evaluator(SetOf(chain(32))).Evaluate(Sample())[0], 10 * 0x1p32);
  EXPECT_THAT(ErrorFor(chain(33)), HasSubstr("limit of 32"));
  EXPECT_THAT(ErrorFor(CounterXml("C", "1" + repeat(600, [](int) { return " 1 UADD"; }))),
              HasSubstr("limit of 4096"));
  EXPECT_THAT(
      ErrorFor(repeat(1025, [](int i) { return CounterXml("C" + std::to_string(i), "1"); })),
      HasSubstr("limit of 1024"));
}

}  // namespace
}  // namespace test
