#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "perfcore/accumulation/share.h"
#include "perfcore/report/period.h"
#include "perfcore/report/record.h"

namespace perfcore {

// Turns the records of one stream into windows of counter increases, kept apart by owner. Every
// interval between two reports is added once, or dropped and counted as a gap. How the records
// are split between calls changes nothing. It allocates only when made. Not thread-safe.
class Accumulator {
 public:
  struct Options {
    uint64_t period_ticks = 0;  // 0 if unknown
    // A window holds this much, or one interval if that is longer.
    Seconds window = std::chrono::milliseconds(10);
    // Drops, as a gap, a window with more clocks than any GPU could have counted. That is what
    // a reset of the counters looks like.
    bool check_clocks = false;
  };

  struct Statistics {
    uint64_t reports = 0;
    uint64_t report_losses = 0;
    uint64_t buffer_losses = 0;
    uint64_t gaps = 0;
  };

  // `sink` must outlive the accumulator.
  Accumulator(const DeviceInfo& device, const OaUnit& unit, Options options, WindowSink& sink);
  ~Accumulator();

  void Add(const Record& record);

  // Hands over the open window, as at the end of a stream.
  void Flush();

  // A reader who knows how much time has really passed can rule out longer intervals, and with
  // them a timestamp that jumped. The limit never exceeds LongestSafeInterval.
  void LimitInterval(Seconds longest);

  const Statistics& statistics() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Whether this unit's reports say which context ran.
bool NamesContexts(const Platform& platform, UnitKind unit);

}  // namespace perfcore
