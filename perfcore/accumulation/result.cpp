#include "perfcore/accumulation/result.h"

#include <cmath>

#include "perfcore/metrics/program.h"

namespace perfcore {

void Result::Add(const Share& share) {
  if (intervals == 0) {
    first_timestamp = share.first_timestamp;
    first_report_id = share.first_report_id;
  }
  last_report_id = share.last_report_id;
  intervals += share.intervals;
  for (size_t slot = 0; slot < kSlots; ++slot) deltas[slot] += share.deltas[slot];
}

std::vector<long double> Result::Evaluate(const MetricSet& set) const {
  auto values = set.program->RunAsIntel(deltas);
  for (long double& value : values) {
    if (value <= 0 || !std::isfinite(value)) value = 0;
  }
  return values;
}

}  // namespace perfcore
