// Time, and the things that count it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace mock {

using Time = std::chrono::nanoseconds;  // A duration, or a reading of CLOCK_MONOTONIC.
using Wide = __int128_t;

inline Time Now() { return std::chrono::steady_clock::now().time_since_epoch(); }
inline double Seconds(Time time) { return std::chrono::duration<double>(time).count(); }
inline Time FromSeconds(double seconds) { return Time(static_cast<int64_t>(seconds * 1e9)); }

inline int64_t Ticks(Time duration, int64_t hz) {
  return static_cast<int64_t>(Wide{duration.count()} * hz / std::nano::den);
}

// The shortest duration that holds so many ticks.
inline Time Duration(int64_t ticks, int64_t hz) {
  return Time(static_cast<int64_t>((Wide{ticks} * std::nano::den + hz - 1) / hz));
}

// A quantity that rises at a rate that can be changed.
class Ramp {
 public:
  // Times before the last change read as the time of that change.
  double At(Time time) const { return value_ + rate_ * Seconds(std::max(time, since_) - since_); }
  double rate() const { return rate_; }

  void SetValue(double value, Time now) {
    value_ = value;
    since_ = now;
  }
  void SetRate(double per_second, Time now) {
    SetValue(At(now), now);
    rate_ = per_second;
  }

 private:
  double value_ = 0;
  double rate_ = 0;
  Time since_{};
};

}  // namespace mock
