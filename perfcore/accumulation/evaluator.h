#pragma once

#include <span>
#include <vector>

#include "perfcore/accumulation/share.h"
#include "perfcore/metrics/metric_set.h"

namespace perfcore {

// Applies a set's equations to short windows, giving amounts that can be summed for years.
// It allocates only when made. Not thread-safe.
class Evaluator {
 public:
  // The set must have a unit.
  explicit Evaluator(MetricSetPtr set);

  // One value for each of the set's counters, valid until the next call: events, bytes or
  // seconds, and for a percentage the ratio times the share's seconds. None is negative. Rates
  // and other ratios come as they are, and cannot be summed.
  std::span<const double> Evaluate(const Share& share);

  double SecondsOf(const Share& share) const;

 private:
  struct Weight {
    double scale;
    bool by_time;
  };

  MetricSetPtr set_;
  std::vector<Weight> weights_;  // apart from the counters' texts, to spare the cache
  std::vector<double> scratch_;
  std::vector<double> values_;
};

}  // namespace perfcore
