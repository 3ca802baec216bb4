#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "perfcore/report/period.h"

namespace perfcore {

// What a GPU does for a stretch of time. Ratios are of that time.
struct Activity {
  double frequency_hz = 300e6;
  double busy = 0;
  double eu_active = 0;
  double eu_stall = 0;
  double occupancy = 0;
  double matrix_active = 0;
  double read_bytes_per_second = 0;
  double written_bytes_per_second = 0;
};

// A program that takes turns on the GPU with others.
struct Job {
  uint32_t context = 0;  // a multiple of 0x80 suits every generation
  Activity activity;     // while it runs
  double share = 0;      // of the time, on average
  double swing = 0;      // the share rises and falls by this part of itself
  Seconds cycle{60};     // over this long
};

// Jobs and idle gaps in turns of some milliseconds, with changing frequencies. The same jobs and
// seed give the same phases, so a copy can tell the truth about what a stream has shown.
class Workload {
 public:
  using Time = std::chrono::nanoseconds;

  struct Phase {
    Time end{};
    std::optional<size_t> job;  // empty while idle
    Activity activity;
  };

  Workload(std::vector<Job> jobs, uint64_t seed);

  const std::vector<Job>& jobs() const { return jobs_; }
  const Phase& phase() const { return phase_; }  // the one that starts at or spans now()
  Time now() const { return now_; }

  // Calls `on_stretch(phase, seconds)` for each stretch of a phase that passes.
  template <class OnStretch>
  void AdvanceTo(Time time, OnStretch on_stretch) {
    while (now_ < time) {
      const Time until = std::min(time, phase_.end);
      on_stretch(phase_, Seconds(until - now_).count());
      now_ = until;
      if (now_ == phase_.end) StartPhase();
    }
  }

 private:
  void StartPhase();
  double Uniform(double low, double high);

  std::vector<Job> jobs_;
  std::mt19937_64 random_;
  Time now_{};
  Phase phase_;
  Time round_length_{};  // a round gives each job one turn, and the rest is idle
  Time round_end_{};
  size_t next_job_ = 0;
};

}  // namespace perfcore
