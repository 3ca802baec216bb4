#pragma once

#include <array>
#include <cstdint>

#include "perfcore/device/device_info.h"
#include "perfcore/report/layout.h"

// The files of i915-perf-recorder and xe-perf-recorder: the records of an i915 stream, with four
// more types. The two differ only in those types' numbers and in how they name the report format.
namespace perfcore {

inline constexpr uint32_t kRecordingVersion = 1;

struct RecordTypes {
  uint32_t version;
  uint32_t device;
  uint32_t topology;
  uint32_t correlation;
};

constexpr RecordTypes RecordTypesOf(Driver flavour) {
  return flavour == Driver::kXe ? RecordTypes{4, 5, 6, 7}
                                : RecordTypes{0x10000, 0x10001, 0x10002, 0x10003};
}

// 0 if that flavour cannot hold the layout.
constexpr uint32_t RecordedFormat(const Layout& layout, Driver flavour) {
  return flavour == Driver::kXe ? layout.xe_recording_format : layout.i915_format;
}

struct DeviceRecord {
  uint64_t timestamp_hz;
  uint32_t device_id;
  uint32_t revision;
  uint32_t min_frequency_hz;
  uint32_t max_frequency_hz;
  uint32_t engine_class;
  uint32_t engine_instance;
  uint32_t format;
  std::array<char, 256> set_name;
  std::array<char, 40> set_uuid;
  uint32_t pad;
};
static_assert(sizeof(DeviceRecord) == 336);

}  // namespace perfcore
