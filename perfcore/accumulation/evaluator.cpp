#include "perfcore/accumulation/evaluator.h"

#include <cmath>

#include "perfcore/metrics/program.h"

namespace perfcore {

Evaluator::Evaluator(MetricSetPtr set)
    : set_(std::move(set)),
      scratch_(set_->program->MakeScratch()),
      values_(set_->counters.size()) {}

std::span<const double> Evaluator::Evaluate(const Share& share) {
  const Program& program = *set_->program;
  program.Run(share.deltas, scratch_);
  const double seconds = SecondsOf(share);
  for (size_t i = 0; i < values_.size(); ++i) {
    const Counter& counter = set_->counters[i];
    const double weight = counter.kind == Counter::Kind::kPercent ? seconds : 1;
    const double value = program.Output(scratch_, i) * counter.scale * weight;
    // Two counters are not latched in the same clock, so a difference can come out below zero.
    values_[i] = value > 0 && std::isfinite(value) ? value : 0;
  }
  return values_;
}

double Evaluator::SecondsOf(const Share& share) const {
  return static_cast<double>(share.ticks()) / static_cast<double>(set_->unit->timestamp_hz);
}

}  // namespace perfcore
