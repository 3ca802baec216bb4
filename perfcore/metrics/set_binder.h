#pragma once

#include <pugixml.hpp>

#include <memory>
#include <optional>

#include "perfcore/metrics/metric_set.h"
#include "perfcore/metrics/variables.h"

namespace perfcore {

// Intel's largest set has under 100 counters, and its references go 3 deep.
inline constexpr size_t kMaxCountersInSet = 1024;
inline constexpr int kMaxReferenceDepth = 32;

// Binds one <set> element to a main GT. Empty if no register program of the set suits it.
// Throws FormatError.
std::optional<MetricSet> BindSet(pugi::xml_node element,
                                 const std::shared_ptr<const DeviceInfo>& device, const Gt& gt,
                                 const Variables& variables);

}  // namespace perfcore
