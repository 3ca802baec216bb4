#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "perfcore/accumulation/share.h"
#include "perfcore/metrics/metric_set.h"

namespace perfcore {

// The raw sums over a whole span of time, from which Intel's tools compute their figures.
struct Result {
  std::array<long double, kSlots> deltas{};  // exact up to 2^64, and no wrap beyond
  uint64_t intervals = 0;
  uint64_t first_timestamp = 0;
  uint32_t first_report_id = 0;
  uint32_t last_report_id = 0;

  void Add(const Share& share);

  // Each of the set's counters in Intel's own units, truncated as Intel's tools do. Percentages
  // are thus weighted by clocks. A difference that comes out negative is 0.
  std::vector<long double> Evaluate(const MetricSet& set) const;
};

}  // namespace perfcore
