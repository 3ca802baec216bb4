#pragma once

#include <chrono>
#include <cstdint>

#include "perfcore/device/device_info.h"

namespace perfcore {

using Seconds = std::chrono::duration<double>;

// The hardware samples every 2^(exponent + 1) ticks.
constexpr uint64_t PeriodTicks(int exponent) { return uint64_t{2} << exponent; }

// The largest exponent whose period is at most `period`.
int ExponentFor(Seconds period, const OaUnit& unit);

// The longest time between two reports in which no counter can wrap twice.
Seconds LongestSafeInterval(const DeviceInfo& device, const OaUnit& unit);

}  // namespace perfcore
