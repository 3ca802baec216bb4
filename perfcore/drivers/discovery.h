#pragma once

#include <memory>
#include <string>
#include <vector>

#include "perfcore/stream/device.h"

namespace perfcore {

struct DeviceNode {
  std::string address;  // PCI, as in 0000:03:00.0
  std::string path;     // the render node, or the card node where there is none
};

// The Intel GPUs that have a node under /dev/dri, by address. It wakes none of them.
std::vector<DeviceNode> FindDevices();

// Asks the kernel about the device, which may wake it. Throws std::system_error, with ENODEV if
// the driver is neither i915 nor xe. The device removes the configurations it added when destroyed.
std::unique_ptr<Device> OpenDevice(const DeviceNode& node);

}  // namespace perfcore
