#include "perfcore/drivers/discovery.h"

#include <fcntl.h>
#include <xf86drm.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <system_error>

#include "perfcore/drivers/i915_device.h"
#include "perfcore/drivers/xe_device.h"
#include "perfcore/io/file.h"

namespace perfcore {
namespace {

constexpr uint16_t kIntel = 0x8086;

std::string AddressOf(const drmPciBusInfo& bus) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", bus.domain, bus.bus, bus.dev,
                bus.func);
  return text.data();
}

}  // namespace

std::vector<DeviceNode> FindDevices() {
  // Without DRM_DEVICE_GET_PCI_REVISION libdrm leaves PCI configuration space, and so sleep, alone.
  std::array<drmDevicePtr, 256> devices{};
  const int count =
      std::min<int>(drmGetDevices2(0, devices.data(), devices.size()), devices.size());
  std::vector<DeviceNode> nodes;
  for (int i = 0; i < count; ++i) {
    const drmDevice& device = *devices[i];
    if (device.bustype != DRM_BUS_PCI || device.deviceinfo.pci->vendor_id != kIntel) continue;
    for (const int type : {DRM_NODE_RENDER, DRM_NODE_PRIMARY}) {
      if ((device.available_nodes & 1 << type) == 0) continue;
      nodes.push_back({AddressOf(*device.businfo.pci), device.nodes[type]});
      break;
    }
  }
  if (count > 0) drmFreeDevices(devices.data(), count);
  std::ranges::sort(nodes, {}, &DeviceNode::address);
  return nodes;
}

std::unique_ptr<Device> OpenDevice(const DeviceNode& node) {
  UniqueFd fd(open(node.path.c_str(), O_RDWR | O_CLOEXEC));
  if (!fd) ThrowErrno("cannot open " + node.path);
  // Whoever opens a card node first becomes its master, and would lock a compositor out.
  if (drmGetNodeTypeFromFd(fd.get()) == DRM_NODE_PRIMARY) drmDropMaster(fd.get());

  const std::unique_ptr<drmVersion, decltype(&drmFreeVersion)> version(drmGetVersion(fd.get()),
                                                                       drmFreeVersion);
  if (!version) ThrowErrno("cannot ask " + node.path + " for its driver");
  const std::string driver = version->name;
  if (driver == NameOf(Driver::kI915)) return OpenI915Device(std::move(fd), node.address);
  if (driver == NameOf(Driver::kXe)) return OpenXeDevice(std::move(fd), node.address);
  throw std::system_error(ENODEV, std::generic_category(), node.path + " is driven by " + driver);
}

}  // namespace perfcore
