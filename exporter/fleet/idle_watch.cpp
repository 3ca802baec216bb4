#include "exporter/fleet/idle_watch.h"

#include <algorithm>
#include <utility>

namespace exporter {
namespace {

constexpr double kIdleBelow = 0.001;

// Looser, since a GT takes a moment to fall asleep, and our own look wakes it.
constexpr double kAwakeAbove = 0.02;

// On a busy host, sleep time may be read this long after the clock.
constexpr Seconds kReadingSkew{0.2};

}  // namespace

void IdleWatch::Update(Time now, const Signs& signs) {
  const Time previous = std::exchange(last_update_, now);
  const bool engines_work = signs.engine_seconds > kIdleBelow * Seconds(now - previous).count();
  if (released_) {
    released_ = !engines_work && (signs.engines_are_complete || !WorkHasReturned(now, signs));
    return;
  }

  if (!signs.sampling || engines_work || signs.oa_busy.value_or(0) > kIdleBelow) {
    idle_since_.reset();
  } else if (signs.oa_busy || signs.engines_are_complete) {
    if (!idle_since_) idle_since_ = previous == kLongAgo ? now : previous;
    released_ = now - *idle_since_ >= after_;
  }
  if (!released_) return;
  idle_since_.reset();
  last_sleep_.reset();
  awake_ = {};
}

bool IdleWatch::WorkHasReturned(Time now, const Signs& signs) {
  if (signs.power.state == Power::State::kSuspended) {
    last_sleep_.reset();
    awake_ = {};
    return false;
  }
  if (!signs.looked_at_sleep) return false;

  // A GPU that stays active and cannot show that it sleeps is better sampled.
  const auto before = std::exchange(last_sleep_, {{now, signs.sleep_time.value_or(Seconds(0))}});
  if (!before) return false;
  const Seconds slept = last_sleep_->second - before->second;
  awake_ = std::max(Seconds(0), awake_ + (1 - kAwakeAbove) * Seconds(now - before->first) - slept);
  return awake_ > kReadingSkew;
}

}  // namespace exporter
