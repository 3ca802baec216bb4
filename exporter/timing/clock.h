#pragma once

#include <chrono>

namespace exporter {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;
using Seconds = std::chrono::duration<double>;

inline constexpr Time kLongAgo{std::chrono::hours(-24 * 365)};

constexpr Duration ToDuration(Seconds seconds) { return std::chrono::round<Duration>(seconds); }

// The first multiple of `step` after `now`. Threads that keep to multiples wake together, and
// read each other's snapshots at a steady age.
constexpr Time NextMultiple(Time now, Duration step) {
  return now + step - now.time_since_epoch() % step;
}

}  // namespace exporter
