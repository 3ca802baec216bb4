#include "perfcore/accumulation/evaluator.h"

#include <cmath>

#include "perfcore/metrics/program.h"

namespace perfcore {

Evaluator::Evaluator(MetricSetPtr set)
    : set_(std::move(set)), scratch_(set_->program->MakeScratch()), values_(set_->counters.size()) {
  for (const Counter& counter : set_->counters) {
    weights_.push_back({counter.scale, counter.kind == Counter::Kind::kPercent});
  }
}

std::span<const double> Evaluator::Evaluate(const Share& share) {
  const Program& program = *set_->program;
  program.Run(share.deltas, scratch_);
  const double seconds = SecondsOf(share);
  for (size_t i = 0; i < values_.size(); ++i) {
    const auto [scale, by_time] = weights_[i];
    const double value = program.Output(scratch_, i) * scale * (by_time ? seconds : 1);
    // Two counters are not latched in the same clock, so a difference can come out below zero.
    values_[i] = value > 0 && std::isfinite(value) ? value : 0;
  }
  return values_;
}

double Evaluator::SecondsOf(const Share& share) const {
  return static_cast<double>(share.ticks()) / static_cast<double>(set_->unit->timestamp_hz);
}

}  // namespace perfcore
