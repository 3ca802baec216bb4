// One GT's workload as a function of time.
#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "tests/mock/hardware/clock.h"
#include "tests/mock/workload.h"

namespace mock {

// What counters can be wired to. The EU signals are clocks of one average EU.
enum Signal {
  kClocks,
  kBusyClocks,
  kActiveClocks,
  kStallClocks,
  kOccupiedClocks,
  kMatrixClocks,
  kReadBytes,
  kWrittenBytes,
  kCsThreads,
  kSignals
};

// In billionths, as whole numbers: a total that rounding let fall by one would read as a wrap.
using SignalTotals = std::array<Wide, kSignals>;

// Remembers only totals of earlier workloads, so times before the last Replace read as that time.
class Timeline {
 public:
  struct Position {
    const Phase& phase;
    Time end;
  };

  Timeline(double idle_hz, Time now);

  void Replace(const Workload& workload, Time now);

  Position At(Time time) const;
  SignalTotals TotalsAt(Time time) const;
  // Time charged to a client, or to anyone.
  Time BusyTime(EngineClass engine, std::optional<ClientId> client, Time time) const;

 private:
  struct Step {
    Phase phase;
    Time start;  // Within one round of the workload.
    std::array<int64_t, kSignals> per_second;
    SignalTotals before;
  };

  const Step& StepAt(Time within_round) const;
  Time Elapsed(Time time) const { return std::max(time, origin_) - origin_; }
  Time BusyTimeOf(const Step& step, Time time) const;

  double idle_hz_;
  Time origin_;
  Time round_{};
  std::vector<Step> steps_;
  SignalTotals per_round_{};
  SignalTotals earlier_totals_{};
  std::map<std::pair<EngineClass, std::optional<ClientId>>, Time> earlier_busy_;
};

}  // namespace mock
