#include "perfcore/report/period.h"

#include <algorithm>

#include "perfcore/report/layout.h"

namespace perfcore {

int ExponentFor(Seconds period, const OaUnit& unit) {
  constexpr int kMaxExponent = 31;
  const double ticks = period.count() * static_cast<double>(unit.timestamp_hz);
  int exponent = 0;
  while (exponent < kMaxExponent && static_cast<double>(PeriodTicks(exponent + 1)) <= ticks) {
    ++exponent;
  }
  return exponent;
}

Seconds LongestSafeInterval(const DeviceInfo& device, const OaUnit& unit) {
  const Layout& layout = LayoutOf(*device.platform, unit.kind);
  // 64-bit counters last for years. A longer interval is a timestamp that went backwards.
  if (layout.word_bytes == 8) return std::chrono::hours(1);

  // The most that a 32-bit field gains in a clock. These rates are inferred from Intel's
  // equations and their maxima: two per EU, one per subslice, and 16 for A36 and A37.
  const Gt& gt = *device.FindGt(unit.gt);
  double per_clock = 1;
  if (unit.kind == UnitKind::kOag) {
    const double eu_sum = 2.0 * gt.topology.EuCount() / (layout.slots_of_40_bits != 0 ? 256 : 1);
    per_clock = std::max({eu_sum, static_cast<double>(gt.topology.subslices.size()),
                          layout.extra_a_slots[0] != 0 ? 16.0 : 1.0});
  }
  constexpr double kFastestGpuHz = 3e9;
  const auto max_hz = static_cast<double>(gt.max_frequency_hz);
  return Seconds(0x1p32 / (per_clock * (max_hz > 0 ? max_hz : kFastestGpuHz)));
}

}  // namespace perfcore
