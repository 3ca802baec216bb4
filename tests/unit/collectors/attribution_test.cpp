// Sharing OA counters out, on a GPU whose tenants' true use is known.
#include "exporter/collectors/workloads/attribution.h"

#include <gtest/gtest.h>

#include <array>

namespace exporter {
namespace {

using namespace std::chrono_literals;

// Of their busy time, the first tenant has its EUs active for 90 % and the second for 20 %.
constexpr std::array kEuActiveWhileBusy = {0.9, 0.2};

class Tenants : public testing::Test {
 protected:
  struct Tenant {
    int reports_every = 1;  // seconds; 0 for never
    double engines = 1;     // at once
    double unreported = 0;
    double busy = 0;  // what it has been given
    double eu_active = 0;
    double sampled = 0;
  };

  // Each tenant keeps the GPU busy for its part of every second.
  void Run(int seconds, std::array<double, 2> loads) {
    for (int i = 0; i < seconds; ++i) {
      ++second_;
      // What the sampler has not yet published comes with its next window.
      const double lag = second_ % 3 == 0 ? lag_ : 0;
      const double last_lag = std::exchange(last_lag_, lag);
      OaWindow window{.lag = ToDuration(Seconds(lag))};
      CommonValues& values = window.by_set["Core"];
      values[kSampledSeconds] = 1 - lag + last_lag;
      values[kBusy] = values[kEuActive] = 0;
      std::map<Attribution::Claimant, double> claims;
      for (size_t id = 0; id < 2; ++id) {
        const double busy = loads[id] * (1 - lag) + last_loads_[id] * last_lag;
        *values[kBusy] += busy;
        *values[kEuActive] += busy * kEuActiveWhileBusy[id];
        Tenant& tenant = tenants_[id];
        tenant.unreported += loads[id] * tenant.engines;
        const bool due = tenant.reports_every != 0 && second_ % tenant.reports_every == 0;
        claims[id] = due ? std::exchange(tenant.unreported, 0) : 0;
      }
      last_loads_ = loads;
      attribution_.Update(Time(second_ * 1s), window, claims,
                          [&](Attribution::Claimant id, const OaWindow& paid, double share) {
                            const CommonValues& gains = paid.by_set.at("Core");
                            tenants_[id].busy += *gains[kBusy] * share;
                            tenants_[id].eu_active += *gains[kEuActive] * share;
                            tenants_[id].sampled += *gains[kSampledSeconds] * share;
                          });
    }
  }

  void Rest() { Run(40, {0, 0}); }
  const Attribution::Totals& totals() const { return attribution_.totals(); }

  std::array<Tenant, 2> tenants_;
  double lag_ = 0;  // of every third window

 private:
  Attribution attribution_;
  int second_ = 0;
  double last_lag_ = 0;
  std::array<double, 2> last_loads_{};
};

// With how often each tenant's fdinfo moves.
class Reporting : public Tenants, public testing::WithParamInterface<std::pair<int, int>> {
 protected:
  Reporting() { std::tie(tenants_[0].reports_every, tenants_[1].reports_every) = GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(, Reporting,
                         testing::Values(std::pair(1, 1), std::pair(1, 5), std::pair(5, 5),
                                         std::pair(4, 10), std::pair(20, 1)),
                         [](const auto& test) {
                           return std::to_string(test.param.first) + "And" +
                                  std::to_string(test.param.second);
                         });

TEST_P(Reporting, TenantsThatTakeTurnsGetTheirOwnCounters) {
  for (int round = 0; round < 5; ++round) {
    Run(20, {0.8, 0});
    Run(20, {0, 0.5});
  }
  Rest();
  EXPECT_NEAR(tenants_[0].busy, 80, 0.01);
  EXPECT_NEAR(tenants_[0].eu_active, 72, 0.01);
  EXPECT_NEAR(tenants_[1].busy, 50, 0.01);
  EXPECT_NEAR(tenants_[1].eu_active, 10, 0.01);
  EXPECT_NEAR(totals().sole, 200, 0.01);
  EXPECT_NEAR(totals().shared, 0, 0.01);
  EXPECT_NEAR(totals().none, 40, 0.01);
}

TEST_P(Reporting, TenantsThatOverlapShareByEngineTime) {
  Run(200, {0.6, 0.2});
  Rest();
  EXPECT_NEAR(tenants_[0].busy, 120, 0.05);
  EXPECT_NEAR(tenants_[1].busy, 40, 0.05);
  // An estimate: three quarters of 200 * (0.54 + 0.04), where the truth is 108.
  EXPECT_NEAR(tenants_[0].eu_active, 87, 0.05);
  EXPECT_NEAR(tenants_[0].sampled, 150, 0.05);
  EXPECT_NEAR(totals().shared, 200, 0.01);
}

// A lump does not say when in its span the work was done, so only the totals can be right.
TEST_P(Reporting, TurnsThatEndBetweenReportsStillGetTheirBusyTime) {
  for (int round = 0; round < 20; ++round) {
    Run(23, {0.8, 0});
    Run(14, {0, 0.5});
  }
  Rest();
  EXPECT_NEAR(tenants_[0].busy, 368, 368 * 0.02);
  EXPECT_NEAR(tenants_[1].busy, 140, 140 * 0.02);
  EXPECT_NEAR(totals().sole + totals().shared + totals().none, 780, 0.01);
}

TEST_F(Tenants, ALateSamplerNeitherMovesNorHoldsUpAShare) {
  lag_ = 0.5;
  for (int round = 0; round < 5; ++round) {
    Run(6, {0.8, 0});
    Run(3, {0, 0});
    Run(6, {0, 0.5});
    Run(3, {0, 0});
  }
  EXPECT_NEAR(tenants_[0].eu_active, 21.6, 0.01);
  EXPECT_NEAR(tenants_[1].eu_active, 3, 0.01);
}

TEST_F(Tenants, ThatEndTogetherBothGetWhatALateSamplerStillHeld) {
  lag_ = 0.5;
  Run(6, {0.6, 0.2});
  Run(1, {0, 0});
  EXPECT_NEAR(tenants_[0].busy, 3.6, 0.01);
  EXPECT_NEAR(tenants_[1].busy, 1.2, 0.01);
}

TEST_F(Tenants, OnlyTheWindowOfAHandoverIsShared) {
  tenants_[0].engines = 2;
  Run(10, {0.5, 0});
  Run(30, {0, 0.1});
  Rest();
  EXPECT_NEAR(totals().shared, 1, 0.01);
}

TEST_F(Tenants, WorkThatNobodyReportsIsHeldForHalfAMinuteAndThenIsNobodys) {
  tenants_[0].reports_every = 0;
  Run(30, {1, 0});
  EXPECT_EQ(totals().none, 0);
  Run(70, {1, 0});
  EXPECT_NEAR(totals().none, 70, 0.01);
  EXPECT_EQ(tenants_[0].busy + tenants_[1].busy + totals().sole, 0);
}

TEST_F(Tenants, ALightTenantIsNotGivenAllTheWorkOfAnUnseenOne) {
  tenants_[0].reports_every = 0;
  Run(100, {0.99, 0.01});
  Rest();
  EXPECT_NEAR(tenants_[1].busy, 4, 0.01);  // four times its own at the most
}

TEST_F(Tenants, OneOnTwoEnginesDoesNotEatIntoWhatAnUnseenOneDidBefore) {
  tenants_[0].reports_every = 0;
  tenants_[1].engines = 2;
  Run(20, {1, 0});
  Run(20, {0, 1});
  Rest();
  // Its first report, of 2 s, could be a lump from that time. No later one can.
  EXPECT_GE(tenants_[1].busy, 19.99);
  EXPECT_LE(tenants_[1].busy, 20 + 4 * 2);  // a claim earns four times its size at the most
}

TEST_F(Tenants, TwoEnginesAtOnceEarnNoMoreThanWasCounted) {
  tenants_[0].engines = 2;
  Run(100, {1, 0});
  Rest();
  EXPECT_NEAR(tenants_[0].busy, 100, 0.01);
  EXPECT_NEAR(totals().sole, 100, 0.01);
}

TEST_F(Tenants, BusyTimeALittleOverTheClockIsPaidAtOnce) {
  tenants_[0].engines = 1 / 1.00003;
  Run(10, {1.00003, 0});
  EXPECT_NEAR(tenants_[0].busy, 10.0003, 1e-9);
}

TEST_F(Tenants, TheFirstBusySecondAfterSeventeenIdleHoursIsPaidInFull) {
  Run(1, {1, 0});
  Run(17 * 3600, {0, 0});
  Run(1, {1, 0});
  EXPECT_NEAR(tenants_[0].eu_active, 1.8, 1e-9);
  EXPECT_NEAR(totals().none, 17 * 3600, 1e-6);
}

}  // namespace
}  // namespace exporter
