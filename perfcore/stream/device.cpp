#include "perfcore/stream/device.h"

#include <stdexcept>
#include <system_error>

#include "perfcore/metrics/metric_set.h"

namespace perfcore {

std::unique_ptr<Stream> Device::Open(const MetricSet& set, const StreamOptions& options) {
  if (*set.device != info()) {
    throw std::invalid_argument("metric set " + set.symbol + " was loaded for another device");
  }
  if (!set.unit) {
    throw std::system_error(ENODEV, std::generic_category(),
                            "metric set " + set.symbol + " needs the " +
                                std::string(NameOf(set.unit_kind)) +
                                " unit, which this kernel does not offer");
  }
  return OpenUnit(set, options);
}

}  // namespace perfcore
