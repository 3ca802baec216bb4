// xe's OA ioctls and stream, after xe_observation.c and xe_oa.c, with their checks in their order.

#include <bit>

#include "tests/mock/kernel/ioctls.h"
#include "tests/mock/kernel/registers.h"
#include "tests/mock/kernel/stream.h"

namespace mock::xe {
namespace {

enum Operation : uint64_t { kOpenStream, kAddConfig, kRemoveConfig };
enum Property : uint32_t {
  kUnitId = 1,
  kSampleOa,
  kMetricSet,
  kFormat,
  kExponent,
  kStartDisabled,
  kExecQueue,
  kEngineInstance,
  kNoPreempt,
  kSyncCount,
  kSyncs,
  kBufferSize,
  kWaitReports,
};

struct ObservationArgument {
  uint64_t extensions, type, operation, parameter;
};

struct ConfigArgument {
  uint64_t extensions;
  char uuid[36];
  uint32_t count;
  uint64_t registers;
};
static_assert(sizeof(ConfigArgument) == 56);

struct PropertyNode {
  uint64_t next;
  uint32_t name, extension_pad;
  uint32_t property, pad;
  uint64_t value;
  uint64_t reserved[2];
};
static_assert(sizeof(PropertyNode) == 48);

struct Properties {
  StreamInfo info;
  uint64_t unit = 0;
  uint64_t config = 0;
  std::optional<Layout> layout;
  bool sample = false;
  bool exec_queue = false;
  bool no_preempt = false;
  bool syncs = false;
};

// decode_oa_format(), less the short and per-queue formats, which are not modelled.
Layout LayoutOf(const Spec& spec, uint64_t word) {
  const auto format = static_cast<uint32_t>(word);
  if (format == (spec.graphics_version >= kXe2 ? 0x10105 : 0x500)) return MainLayout(spec);
  Require(spec.graphics_version >= kMeteorLake && (format == 0x104 || format == 0x204), EINVAL);
  return format == 0x104 ? Layout::kMpec8u64 : Layout::kMpec8u32;
}

void SetProperty(const Device& device, uint32_t key, uint64_t value, Properties& properties) {
  StreamInfo& info = properties.info;
  Require(key <= (device.spec.newer_xe ? kWaitReports : kSyncs), EINVAL);
  switch (key) {
    case kUnitId:
      Require(value < device.units.size(), EINVAL);
      properties.unit = value;
      break;
    case kSampleOa:
      properties.sample = value != 0;
      break;
    case kMetricSet:
      properties.config = value;
      break;
    case kFormat:
      properties.layout = LayoutOf(device.spec, value);
      info.format = value;
      break;
    case kExponent:
      Require(value <= 31, EINVAL);
      info.exponent = static_cast<int>(value);
      break;
    case kStartDisabled:
      info.enabled = value == 0;
      break;
    case kExecQueue:
      properties.exec_queue = value != 0;
      break;
    case kNoPreempt:
      properties.no_preempt = value != 0;
      break;
    case kSyncCount:
      properties.syncs = value != 0;
      break;
    case kEngineInstance:
    case kSyncs:
      break;
    case kBufferSize:
      Require(std::has_single_bit(value) && value >= 128 << 10 && value <= 128 << 20, EINVAL);
      info.ring_bytes = value;
      break;
    case kWaitReports:
      Require(value != 0, EINVAL);
      info.wait_reports = value;
      break;
    default:
      Fail(EINVAL);
  }
}

// xe_oa_user_extensions(). A change of configuration takes only a few of the properties.
Properties ReadProperties(const Device& device, const Call& call, uint64_t address, bool opening) {
  constexpr int kMaxNodes = 16;
  Properties properties;
  int nodes = 0;
  do {
    Require(nodes++ < kMaxNodes, E2BIG);
    const auto node = call.Load<PropertyNode>(address);
    Require(node.extension_pad == 0 && node.name == 0 && node.pad == 0, EINVAL);
    const uint32_t key = node.property;
    Require(opening || key == kMetricSet || key == kSyncCount || key == kSyncs, EINVAL);
    SetProperty(device, key, node.value, properties);
    address = node.next;
  } while (address != 0);
  return properties;
}

class OaStream : public Stream {
 public:
  using Stream::Stream;

  int64_t Ioctl(Call& call, uint32_t request, uint64_t argument) override {
    MaybeInterrupt(device_.ioctls_to_interrupt);
    switch (request) {
      case kEnable:
        Enable();
        return 0;
      case kDisable:
        Disable();
        return 0;
      case kSwitchConfig: {
        const uint64_t id = ReadProperties(device_, call, argument, false).config;
        Require(device_.configs.contains(id), ENODEV);
        return Program(device_.configs[id]);
      }
      case kStatus:
        call.Store(argument, std::array<uint64_t, 5>{0, saved_status_});
        return 0;
      case kInfo:
        call.Store(argument, std::array<uint64_t, 5>{0, info_.ring_bytes});
        return 0;
      default:
        Fail(EINVAL);
    }
  }

  // xe_oa_read() and __xe_oa_read().
  int64_t Read(Call& call, uint64_t buffer, size_t size, bool blocking) override {
    ++unit_.totals.reads;
    MaybeInterrupt(device_.reads_to_interrupt);
    Advance(Now());
    const bool enough = CheckTail();
    if (blocking) {
      Require(info_.exponent.has_value(), EINVAL);
      Require(enough, EAGAIN);
    }
    // Every read replaces what the status ioctl will say.
    saved_status_ = std::exchange(status_, 0);
    Require(saved_status_ == 0, EIO);

    Bytes reports;
    while (HasReport() && reports.size() + report_size_ <= size) reports.Append(TakeReport());
    if (!HasReport()) pollin_ = false;
    Require(reports.size() > 0, HasReport() ? ENOSPC : EAGAIN);
    call.CopyOut(buffer, reports.view());
    return static_cast<int64_t>(reports.size());
  }

 private:
  uint64_t saved_status_ = 0;
};

// xe_oa_stream_open_ioctl(). No client of the mock has an exec queue or a sync object.
int64_t OpenStream(Device& device, Call& call, uint64_t parameter) {
  Properties properties = ReadProperties(device, call, parameter, true);
  StreamInfo& info = properties.info;
  Require(!properties.exec_queue, ENOENT);
  Require(!properties.no_preempt, EINVAL);
  device.RequireOaPrivilege();
  Require(properties.sample && properties.layout, EINVAL);

  Unit& unit = device.units[properties.unit];
  const bool media_format = properties.layout != MainLayout(device.spec);
  Require(media_format == (unit.type != UnitType::kOag), EINVAL);
  Require(info.wait_reports <= info.ring_bytes / ReportSize(*properties.layout), EINVAL);
  Require(!properties.syncs, EINVAL);
  device.RequireFreeUnit(unit);
  Require(device.configs.contains(properties.config), EINVAL);

  // The descriptor blocks and survives exec, and no property can change that.
  info.pid = call.pid();
  call.Install(std::make_unique<OaStream>(device, unit, device.configs[properties.config],
                                          *properties.layout, info),
               0);
  return 0;
}

int64_t AddConfig(Device& device, const Call& call, uint64_t parameter) {
  device.RequireOaPrivilege();
  const auto add = call.Load<ConfigArgument>(parameter);
  Require(add.extensions == 0 && add.registers != 0 && add.count != 0, EINVAL);
  Config config{.uuid = CheckedUuid(add.uuid)};
  config.registers = LoadRegisters(device.spec, RegisterList::kAny, call, add.registers, add.count);
  return static_cast<int64_t>(device.AddConfig(std::move(config)));
}

}  // namespace

int64_t Observation(Device& device, Call& call, uint64_t argument) {
  const auto [extensions, type, operation, parameter] = call.Load<ObservationArgument>(argument);
  Require(extensions == 0 && type == 0 && operation <= kRemoveConfig, EINVAL);
  Require(!device.spec.virtual_function(), ENODEV);
  if (operation == kOpenStream) return OpenStream(device, call, parameter);
  if (operation == kAddConfig) return AddConfig(device, call, parameter);
  device.RequireOaPrivilege();
  device.RemoveConfig(call.Load<uint64_t>(parameter));
  return 0;
}

}  // namespace mock::xe
