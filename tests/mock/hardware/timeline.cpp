#include "tests/mock/hardware/timeline.h"

#include <cmath>
#include <stdexcept>

namespace mock {
namespace {

std::array<int64_t, kSignals> RatesOf(const Phase& phase) {
  const auto clocks = [&](double share) { return std::llround(phase.frequency_hz * share); };
  if (!phase.context) return {clocks(1)};
  return {clocks(1),
          clocks(phase.busy),
          clocks(phase.eu_active),
          clocks(phase.eu_stall),
          clocks(phase.occupancy),
          clocks(phase.matrix),
          std::llround(phase.read_bytes_per_second),
          std::llround(phase.write_bytes_per_second),
          std::llround(phase.cs_threads_per_second)};
}

}  // namespace

Timeline::Timeline(double idle_hz, Time now) : idle_hz_(idle_hz), origin_(now) { Replace({}, now); }

void Timeline::Replace(const Workload& workload, Time now) {
  for (const Phase& phase : workload) {
    if (phase.duration <= Time::zero()) throw std::invalid_argument("a phase must take time");
  }
  if (!steps_.empty()) earlier_totals_ = TotalsAt(now);
  for (const Step& step : steps_) {
    earlier_busy_[{step.phase.engine, step.phase.client}] += BusyTimeOf(step, now);
    earlier_busy_[{step.phase.engine, std::nullopt}] += BusyTimeOf(step, now);
  }

  origin_ = now;
  round_ = {};
  per_round_ = {};
  steps_.clear();
  for (const Phase& phase : workload.empty() ? Workload{{.frequency_hz = idle_hz_}} : workload) {
    steps_.push_back({phase, round_, RatesOf(phase), per_round_});
    round_ += phase.duration;
    for (size_t i = 0; i < kSignals; ++i) {
      per_round_[i] += Wide{steps_.back().per_second[i]} * phase.duration.count();
    }
  }
}

const Timeline::Step& Timeline::StepAt(Time within_round) const {
  return *std::prev(std::ranges::upper_bound(steps_, within_round, {}, &Step::start));
}

Timeline::Position Timeline::At(Time time) const {
  const Time within = Elapsed(time) % round_;
  const Step& step = StepAt(within);
  return {step.phase, origin_ + Elapsed(time) - within + step.start + step.phase.duration};
}

SignalTotals Timeline::TotalsAt(Time time) const {
  const int64_t rounds = Elapsed(time) / round_;
  const Time within = Elapsed(time) % round_;
  const Step& step = StepAt(within);
  SignalTotals totals;
  for (size_t i = 0; i < kSignals; ++i) {
    totals[i] = earlier_totals_[i] + per_round_[i] * rounds + step.before[i] +
                Wide{step.per_second[i]} * (within - step.start).count();
  }
  return totals;
}

Time Timeline::BusyTimeOf(const Step& step, Time time) const {
  if (!step.phase.context) return {};
  const Time spent = Elapsed(time) / round_ * step.phase.duration +
                     std::clamp(Elapsed(time) % round_ - step.start, Time{}, step.phase.duration);
  return FromSeconds(Seconds(spent) * step.phase.busy);
}

Time Timeline::BusyTime(EngineClass engine, std::optional<ClientId> client, Time time) const {
  const auto earlier = earlier_busy_.find({engine, client});
  Time total = earlier != earlier_busy_.end() ? earlier->second : Time{};
  for (const Step& step : steps_) {
    if (step.phase.engine == engine && (!client || step.phase.client == *client)) {
      total += BusyTimeOf(step, time);
    }
  }
  return total;
}

}  // namespace mock
