#pragma once

#include <memory>
#include <string>

#include "perfcore/device/device.h"
#include "perfcore/io/unique_fd.h"

namespace perfcore {

std::unique_ptr<Device> OpenXeDevice(UniqueFd fd, const std::string& address);

}  // namespace perfcore
