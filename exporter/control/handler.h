#pragma once

#include <optional>

#include "exporter/control/protocol.h"
#include "exporter/fleet/fleet.h"

namespace exporter::control {

// Carries a request out. A pause that lasts while its client is connected is left in `held`, for
// the caller to remove. Throws std::runtime_error for one that cannot be.
Reply Handle(const Request& request, Fleet& fleet, std::optional<Pauses::Id>& held);

}  // namespace exporter::control
