#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "perfcore/metrics/metric_set.h"
#include "perfcore/simulation/workload.h"

namespace perfcore {

// The free-running counters of a simulated OA unit that is programmed with one set. Those whose
// meaning is fixed or chosen by a flex register follow the activity. The mux is not modelled: the
// other counters advance at arbitrary steady rates while the GPU is busy.
class CounterBank {
 public:
  // The seed decides where the counters start.
  CounterBank(const MetricSet& set, uint64_t seed);

  void Run(const Activity& activity, double seconds);

  void WriteReport(std::byte* report, uint32_t id, uint64_t timestamp, uint32_t context) const;

 private:
  // A counter gains `factor` times one quantity of the activity, in each clock or each second.
  struct Source {
    double Activity::* quantity = nullptr;
    double factor = 0;
    bool per_clock = true;
  };

  void ConnectFlex(const MetricSet& set, double eus, double threads);

  const Layout& layout_;
  std::array<Source, kSlots> sources_{};
  std::array<uint64_t, kSlots> values_{};
  std::array<double, kSlots> fractions_{};
};

}  // namespace perfcore
