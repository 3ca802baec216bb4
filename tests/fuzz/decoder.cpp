#include <algorithm>
#include <map>
#include <vector>

#include "perfcore/accumulation/accumulator.h"
#include "perfcore/error.h"
#include "perfcore/report/record_decoder.h"
#include "tests/fuzz/require.h"

namespace {

using namespace perfcore;

struct Sums final : WindowSink {
  void OnWindow(std::span<const Share> shares) override {
    for (const Share& share : shares) {
      auto& sums = by_owner[share.owner];
      std::ranges::transform(sums, share.deltas, sums.begin(), std::plus());
    }
  }
  std::map<Owner, std::array<uint64_t, kSlots>> by_owner;
};

}  // namespace

// The first byte chooses a layout. Reports must add up the same together and one by one.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  constexpr std::array kPlatforms = {"hsw", "bdw", "tgl", "dg2", "bmg", "mtl"};
  static const std::vector<DeviceInfo> kDevices = [&] {
    std::vector<DeviceInfo> devices(kPlatforms.size());
    std::ranges::transform(kPlatforms, devices.begin(),
                           [](auto name) { return TypicalDevice(*FindPlatform(name)); });
    return devices;
  }();
  const DeviceInfo& device = kDevices[data[0] % kDevices.size()];
  const OaUnit& unit = device.units[data[0] / kDevices.size() % device.units.size()];

  Sums together;
  Sums apart;
  Accumulator whole(device, unit, {.period_ticks = 1 << 16}, together);
  Accumulator single(device, unit, {.period_ticks = 1 << 16}, apart);
  try {
    auto bytes = std::as_bytes(std::span(data + 1, size - 1));
    while (const auto record = TakeRecord(bytes, LayoutOf(*device.platform, unit.kind).bytes)) {
      whole.Add(*record);
      if (record->kind != Record::Kind::kReports) single.Add(*record);
      for (size_t i = 0; i < record->reports.count; ++i)
        single.Add({.reports = record->reports.Slice(i, 1)});
    }
  } catch (const FormatError&) {  // NOLINT(bugprone-empty-catch): what came before still counts
  }
  whole.Flush();
  single.Flush();
  Require(together.by_owner == apart.by_owner &&
          whole.statistics().gaps == single.statistics().gaps);
  return 0;
}
