#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "perfcore/device/device_info.h"

namespace perfcore {

// The $Names by which equations ask about the device, for one main GT. Where IGT, Mesa and Intel's
// Metrics Discovery library differ, these follow the last, which defines them.
class Variables {
 public:
  // Empty for a fact that this source does not give, such as L3 banks in a recording.
  using Value = std::optional<uint64_t>;

  Variables(const DeviceInfo& device, const Gt& gt);

  // Empty if there is no such variable.
  std::optional<Value> Find(std::string_view name) const;

 private:
  std::optional<bool> FindUnit(std::string_view name) const;

  std::map<std::string_view, Value> values_;
  std::set<int> slices_;
  std::set<int> cores_;  // numbered across the GT
  int cores_per_slice_;
};

}  // namespace perfcore
