#pragma once

#include <string>

#include "exporter/fleet/fleet.h"
#include "exporter/web/http_server.h"

namespace exporter {

// `fleet` must outlive the router.
HttpServer::Router RoutesFor(const Fleet& fleet, std::string metrics_path);

}  // namespace exporter
