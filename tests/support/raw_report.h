#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "perfcore/device/device_info.h"

// Reports and recordings put together byte by byte, with offsets that are written out here again
// and not taken from the code under test.
namespace test {

enum class Format { kA45, kA32u40, kA24u40, kPec64, kMpec8 };

inline constexpr uint32_t kTimer = 1U << 19;
inline constexpr uint32_t kSwitch = 1U << 22;
inline constexpr uint32_t kValid = 1U << 16;

struct Field {
  std::string bank;
  int index;
  size_t offset;
  int bits;
  size_t high_byte = 0;  // of a 40-bit field
};

// Every counter of a format, the clocks too.
std::vector<Field> FieldsOf(Format format);

class RawReport {
 public:
  RawReport(Format format, uint64_t timestamp, uint32_t id = kTimer, uint32_t context = 0);

  // Cuts the value to the field's width.
  RawReport& Set(const Field& field, uint64_t value);
  RawReport& Set(std::string_view bank, int index, uint64_t value);

  const std::string& bytes() const { return bytes_; }

 private:
  Format format_;
  std::string bytes_;
};

template <class T>
std::string Bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// With the header that i915 and the recorders put in front. 1 is a sample, 2 and 3 are losses.
std::string Framed(uint32_t type, const std::string& payload = "");

struct RecordingHead {
  bool xe = false;
  uint32_t version = 1;
  uint64_t timestamp_hz = 19'200'000;
  uint32_t device_id = 0x9a49;
  uint32_t format = 10;
  std::string set = "Core";
  std::string uuid = "2e99a9f1-26cb-4dbf-9c62-32713139fb2c";

  // With a topology of 6 subslices of 16 EUs.
  std::string bytes() const;
};

perfcore::DeviceInfo DeviceNamed(std::string_view platform);

// A document with one set, "S", of these elements and one register.
std::string SetXml(const std::string& body, const std::string& attributes = "");
std::string CounterXml(const std::string& symbol, const std::string& equation,
                       const std::string& units = "events", const std::string& attributes = "");

}  // namespace test
