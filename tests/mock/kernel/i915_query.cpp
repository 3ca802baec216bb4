// What i915 tells about the device, after i915_getparam.c, i915_ioctl.c and i915_query.c.

#include <algorithm>
#include <bit>

#include "tests/mock/kernel/ioctls.h"

namespace mock::i915 {
namespace {

enum Parameter : int32_t {
  kChipsetId = 4,
  kRevision = 32,
  kSubsliceTotal = 33,
  kEuTotal = 34,
  kSliceMask = 46,
  kSubsliceMask = 47,
  kCsTimestampFrequency = 51,
  kPerfRevision = 54,
  kOaTimestampFrequency = 57,
};
enum QueryId : uint64_t { kTopology = 1, kEngines = 2, kMemoryRegions = 4, kGeometrySubslices = 6 };

struct QueryItem {
  uint64_t id;
  int32_t length;
  uint32_t flags;
  uint64_t data;
};

uint64_t ValueOf(const Spec& spec, int32_t parameter) {
  switch (parameter) {
    case kChipsetId:
      return spec.device_id;
    case kRevision:
      return spec.revision;
    case kSubsliceTotal:
      return spec.subslices();
    case kEuTotal:
      return spec.execution_units();
    case kSliceMask:
    case kSubsliceMask:
      Require(spec.graphics_version < kDg2, EINVAL);
      return parameter == kSliceMask ? spec.slice_mask : spec.subslice_mask;
    case kCsTimestampFrequency:
      return spec.cs_timestamp_hz;
    case kPerfRevision:
      Require(spec.i915_perf_revision >= 2, EINVAL);
      return spec.i915_perf_revision;
    case kOaTimestampFrequency:
      Require(spec.i915_perf_revision >= 6, EINVAL);
      return spec.oa_timestamp_hz;
    default:
      Fail(EINVAL);
  }
}

// fill_topology_info(). Gen9 leaves room for three slices, whatever the part has.
Bytes Topology(const Spec& spec) {
  const int slices = spec.graphics_version == kGen9 ? 3 : std::bit_width(spec.slice_mask);
  const int eus = std::bit_width(spec.eu_mask);
  const int subslice_stride = (spec.max_subslices + 7) / 8;
  const int eu_stride = (eus + 7) / 8;

  Bytes blob;
  for (const int field : {0, slices, spec.max_subslices, eus, 1, subslice_stride,
                          1 + slices * subslice_stride, eu_stride}) {
    blob.Put(static_cast<uint16_t>(field));
  }
  const auto put_mask = [&](uint64_t mask, int bytes) {
    blob.Append(std::as_bytes(std::span(&mask, 1)).first(bytes));
  };
  const auto subslices_of = [&](int slice) {
    return (spec.slice_mask >> slice & 1) != 0 ? spec.subslice_mask : 0;
  };
  blob.Put(spec.slice_mask);
  for (int slice = 0; slice < slices; ++slice) put_mask(subslices_of(slice), subslice_stride);
  for (int slice = 0; slice < slices; ++slice) {
    for (int subslice = 0; subslice < spec.max_subslices; ++subslice) {
      put_mask((subslices_of(slice) >> subslice & 1) != 0 ? spec.eu_mask : 0, eu_stride);
    }
  }
  return blob;
}

Bytes Engines(const Device& device) {
  constexpr uint64_t kHasLogicalInstance = 1;
  std::vector<Engine> engines = device.engines;
  std::ranges::sort(engines, {},
                    [](const Engine& e) { return std::pair(e.engine_class, e.instance); });
  Bytes blob;
  blob.Put(static_cast<uint32_t>(engines.size())).Zeros(12);
  for (const Engine& engine : engines) {
    const auto instance = static_cast<uint16_t>(engine.instance);
    blob.Put(engine.engine_class, instance, uint32_t{0}, kHasLogicalInstance, uint64_t{0},
             instance);
    blob.Zeros(30);
  }
  return blob;
}

// query_memregion_info() shows what is in use only to perfmon_capable() callers.
Bytes MemoryRegions(const Device& device) {
  Bytes blob;
  const auto put_region = [&](uint16_t memory_class, uint64_t size, uint64_t free) {
    blob.Put(memory_class, uint16_t{0}, uint32_t{0}, size, free, size, free).Zeros(48);
  };
  blob.Put(device.spec.discrete() ? 2U : 1U).Zeros(12);
  put_region(0, kSystemMemoryBytes, kSystemMemoryBytes);
  if (const uint64_t size = device.spec.device_memory_bytes; size != 0) {
    put_region(1, size, size - (device.privileged ? device.memory_used_bytes : 0));
  }
  return blob;
}

int32_t AnswerItem(const Device& device, const Call& call, const QueryItem& item) {
  const Spec& spec = device.spec;
  const bool topology = item.id == kTopology || item.id == kGeometrySubslices;
  // Memory regions came after perf revision 5.
  const bool regions = item.id == kMemoryRegions && spec.i915_perf_revision >= 5;
  if (!topology && !regions && item.id != kEngines) return -EINVAL;
  if (item.id == kGeometrySubslices && spec.graphics_version < kDg2) return -ENODEV;
  if (item.flags != 0) return -EINVAL;

  const Bytes blob = topology ? Topology(spec) : regions ? MemoryRegions(device) : Engines(device);
  const auto length = static_cast<int32_t>(blob.size());
  if (item.length == 0) return length;
  if (item.length < length) return -EINVAL;
  try {
    // The lists' headers are read first, and must be clear; the count of regions may be anything.
    auto header = call.Load<std::array<uint32_t, 4>>(item.data);
    if (regions) header[0] = 0;
    if (!topology && header != decltype(header){}) return -EINVAL;
    call.CopyOut(item.data, blob.view());
  } catch (const std::system_error& error) {
    return -error.code().value();
  }
  return length;
}

}  // namespace

int64_t GetParameter(Device& device, Call& call, uint64_t argument) {
  struct Argument {
    int32_t parameter;
    uint64_t value;
  };
  const auto get = call.Load<Argument>(argument);
  call.Store(get.value, static_cast<uint32_t>(ValueOf(device.spec, get.parameter)));
  return 0;
}

// Only the render engine's timestamp may be read, whole or (with bit 0) in two halves.
int64_t ReadRegister(Device& device, Call& call, uint64_t argument) {
  constexpr uint64_t kRenderTimestamp = 0x2358;
  Require((call.Load<uint64_t>(argument) & ~uint64_t{1}) == kRenderTimestamp, EINVAL);
  device.activity.Wake();
  call.Store(argument + 8, device.CsTimestamp(Now()));
  return 0;
}

// An item's failure goes into its length, and the ioctl succeeds.
int64_t Query(Device& device, Call& call, uint64_t argument) {
  struct Argument {
    uint32_t count, flags;
    uint64_t items;
  };
  const auto query = call.Load<Argument>(argument);
  Require(query.flags == 0, EINVAL);
  for (uint64_t i = 0; i < query.count; ++i) {
    const uint64_t address = query.items + i * sizeof(QueryItem);
    const auto item = call.Load<QueryItem>(address);
    Require(item.id != 0, EINVAL);
    call.Store(address + offsetof(QueryItem, length), AnswerItem(device, call, item));
  }
  return 0;
}

}  // namespace mock::i915
