#pragma once

#include <string>

#include "exporter/fleet/snapshot.h"

namespace exporter {

// One HTML document, with no script and nothing to fetch.
std::string StatusPage(const FleetSnapshot& fleet, const std::string& metrics_path);

}  // namespace exporter
