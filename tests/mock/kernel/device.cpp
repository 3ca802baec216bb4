#include "tests/mock/kernel/device.h"

#include <string_view>
#include <utility>

#include "tests/mock/kernel/ioctls.h"
#include "tests/mock/kernel/stream.h"
#include "tests/mock/kernel/sysfs.h"

namespace mock {
namespace {

// The engines of a GT that an OA unit there can observe.
std::vector<Engine> ObservedEngines(const Device& device, int gt) {
  using enum EngineClass;
  std::vector<Engine> engines = device.engines;
  std::erase_if(engines, [&](const Engine& engine) {
    const EngineClass kind = engine.engine_class;
    if (engine.gt != gt) return true;
    if (device.spec.gts[gt].media) return kind != kVideo && kind != kVideoEnhance;
    return kind != kRender && (kind != kCompute || !device.is_xe());
  });
  return engines;
}

std::vector<Unit> UnitsOf(const Device& device) {
  std::vector<Unit> units;
  for (int gt = 0; gt < std::ssize(device.spec.gts); ++gt) {
    const std::vector<Engine> engines = ObservedEngines(device, gt);
    if (!device.spec.gts[gt].media) {
      units.push_back({UnitType::kOag, gt, engines});
    } else if (!device.spec.newer_xe || device.spec.graphics_version < kXe2) {
      units.push_back({UnitType::kOam, gt, engines});
    } else {
      units.push_back({UnitType::kOamSag, gt});
      const int slices = device.spec.discrete() ? 2 : 1;
      for (int slice = 0; slice < slices; ++slice) {
        Unit& unit = units.emplace_back(Unit{UnitType::kOam, gt, engines});
        std::erase_if(unit.engines, [&](const Engine& e) { return e.instance % slices != slice; });
      }
    }
  }
  return units;
}

// drm_version(): each length comes back as the whole string's, however much was copied.
int64_t Version(const Device& device, const Call& call, uint64_t argument) {
  struct Text {
    uint64_t length, address;
  };
  struct DrmVersion {
    int32_t numbers[3];
    Text name, date, description;
  };
  auto version = call.Load<DrmVersion>(argument);
  const auto copy = [&](Text& field, std::string_view text) {
    if (field.address != 0) {
      call.CopyOut(field.address, std::as_bytes(std::span(text.substr(0, field.length))));
    }
    field.length = text.size();
  };
  version.numbers[0] = 1;
  version.numbers[1] = device.is_xe() ? 1 : 6;
  version.numbers[2] = 0;
  copy(version.name, device.driver_name());
  copy(version.date, device.is_xe() ? "20201103" : "20230929");
  copy(version.description, device.is_xe() ? "Intel Xe Graphics" : "Intel Graphics");
  call.Store(argument, version);
  return 0;
}

class Node : public File {
 public:
  explicit Node(Device& device) : device_(device) {
    ++device_.open_nodes;
    ++device_.node_opens;
  }

  // xe_file_open() leaves the GPU asleep, but xe_file_close() wakes it.
  ~Node() override {
    --device_.open_nodes;
    if (device_.is_xe()) device_.activity.Wake();
  }

  int64_t Ioctl(Call& call, uint32_t request, uint64_t argument) override {
    Require(device_.plugged, ENODEV);
    MaybeInterrupt(device_.ioctls_to_interrupt);
    if (device_.is_xe()) device_.activity.Wake();  // xe_drm_ioctl() does, whatever the request.
    Require((request >> 8 & 0xff) == 'd', ENOTTY);
    if (request == 0xc0406400) return Version(device_, call, argument);
    for (const DriverIoctl& each : kDriverIoctls) {
      if (each.driver == device_.spec.driver && each.request == request) {
        return each.handler(device_, call, argument);
      }
    }
    Fail(EINVAL);
  }

  // No DRM event ever comes.
  int64_t Read(Call&, uint64_t, size_t, bool) override { Fail(EAGAIN); }

 private:
  Device& device_;
};

}  // namespace

Device::Device(Tree& files, Spec description, std::string pci_address, int card_number)
    : tree(files),
      spec(std::move(description)),
      address(std::move(pci_address)),
      card(card_number) {
  units = UnitsOf(*this);
  joules.SetValue(1000, plugged_at);
  joules.SetRate(20, plugged_at);
}

// All widths wrap at once, because 2^56 is a multiple of each.
uint64_t Device::OaTimestamp(Time time) const {
  return (uint64_t{1} << 56) - Ticks(spec.timestamp_wraps_after, spec.oa_timestamp_hz) +
         Ticks(time - plugged_at, spec.oa_timestamp_hz);
}

uint64_t Device::CsTimestamp(Time time) const {
  const uint64_t ticks = OaTimestamp(time) / (spec.oa_timestamp_hz / spec.cs_timestamp_hz);
  return spec.graphics_version >= kXe2 ? ticks : ticks % (uint64_t{1} << 36);
}

void Device::RequireFreeUnit(Unit& unit) {
  if (unit.stream == nullptr && !unit.held) return;
  ++unit.totals.refused_as_busy;
  Fail(EBUSY);
}

uint64_t Device::AddConfig(Config config) {
  Require(!refused_uuid || (!refused_uuid->empty() && *refused_uuid != config.uuid), EINVAL);
  for (const auto& [id, other] : configs) Require(other.uuid != config.uuid, EADDRINUSE);
  // idr_alloc() gives the lowest free id.
  uint64_t id = is_xe() ? 1 : 2;
  while (configs.contains(id)) ++id;
  config.id = id;
  tree.Write(CardFolder(*this) / "metrics" / config.uuid / "id", std::to_string(id) + "\n");
  configs[id] = std::move(config);
  return id;
}

void Device::RemoveConfig(uint64_t id) {
  Require(configs.contains(id), ENOENT);
  tree.Remove(CardFolder(*this) / "metrics" / configs[id].uuid);
  configs.erase(id);
}

void Device::SilenceStreams() {
  for (Unit& unit : units) {
    if (unit.stream != nullptr) unit.stream->Silence();
  }
}

void MaybeInterrupt(int& count) {
  if (count <= 0) return;
  --count;
  Fail(EINTR);
}

void OpenNode(Device& device, Call& call, int flags) {
  Require(device.node_open_error == 0, device.node_open_error);
  call.Install(std::make_unique<Node>(device), flags);
}

}  // namespace mock
