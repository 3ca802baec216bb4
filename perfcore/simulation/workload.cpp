#include "perfcore/simulation/workload.h"

#include <cmath>
#include <numbers>

namespace perfcore {

Workload::Workload(std::vector<Job> jobs, uint64_t seed) : jobs_(std::move(jobs)), random_(seed) {
  StartPhase();
}

// By hand, because the standard fixes a generator's output but not a distribution's.
double Workload::Uniform(double low, double high) {
  return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
}

void Workload::StartPhase() {
  if (now_ == round_end_) {
    round_length_ = std::chrono::duration_cast<Time>(Seconds(Uniform(0.04, 0.4)));
    round_end_ = now_ + round_length_;
    next_job_ = 0;
  }
  while (next_job_ < jobs_.size()) {
    const size_t index = next_job_++;
    const Job& job = jobs_[index];
    const double angle = 2 * std::numbers::pi * (now_ / job.cycle) + 2 * static_cast<double>(index);
    const double share = job.share * (1 + job.swing * std::sin(angle)) * Uniform(0.7, 1.3);
    const auto length = std::chrono::duration_cast<Time>(round_length_ * share);
    if (length <= Time(0)) continue;

    phase_ = {std::min(now_ + length, round_end_), index, job.activity};
    constexpr double kStepHz = 50e6;
    phase_.activity.frequency_hz -= kStepHz * std::floor(Uniform(0, 4));
    return;
  }
  phase_ = {.end = round_end_};
}

}  // namespace perfcore
