#pragma once

#include <algorithm>

#include "exporter/timing/clock.h"

namespace exporter {

// When to try again: after a second, then twice as long each time, up to 30 s.
class Backoff {
 public:
  bool Due(Time now) const { return now >= due_; }
  Time due() const { return due_; }

  void Fail(Time now) {
    due_ = now + wait_;
    wait_ = std::min(2 * wait_, kLongest);
  }

  void Reset() { *this = {}; }

 private:
  static constexpr Duration kLongest = std::chrono::seconds(30);

  Time due_ = kLongAgo;
  Duration wait_ = std::chrono::seconds(1);
};

}  // namespace exporter
