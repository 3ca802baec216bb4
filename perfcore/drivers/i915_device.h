#pragma once

#include <memory>
#include <string>

#include "perfcore/io/unique_fd.h"
#include "perfcore/stream/device.h"

namespace perfcore {

std::unique_ptr<Device> OpenI915Device(UniqueFd fd, const std::string& address);

}  // namespace perfcore
