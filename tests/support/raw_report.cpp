#include "tests/support/raw_report.h"

#include <array>
#include <stdexcept>

namespace test {

std::vector<Field> FieldsOf(Format format) {
  std::vector<Field> fields;
  const auto add = [&](const char* bank, int count, size_t offset, int bits) {
    for (int i = 0; i < count; ++i) fields.push_back({bank, i, offset + i * bits / 8, bits});
  };
  if (format == Format::kPec64) {
    add("GPU_CLOCK", 1, 24, 64);
    add("PEC", 64, 32, 64);
    return fields;
  }
  if (format == Format::kMpec8) {
    add("GPU_CLOCK", 1, 24, 32);
    add("A", 8, 32, 32);
    add("B", 8, 64, 32);
    add("C", 8, 96, 32);
    return fields;
  }
  if (format == Format::kA45) {
    add("A", 45, 12, 32);
  } else {
    add("A", 36, 16, 32);
    for (int i = 0; i < 32; ++i) {
      if (format == Format::kA24u40 && (i < 4 || (i >= 24 && i < 28))) continue;
      fields[i].bits = 40;
      fields[i].high_byte = 160 + i;
    }
    add("GPU_CLOCK", 1, 12, 32);
  }
  if (format == Format::kA24u40)
    fields.insert(fields.end(), {{"A", 36, 160, 32}, {"A", 37, 184, 32}});
  add("B", 8, 192, 32);
  add("C", 8, 224, 32);
  return fields;
}

RawReport::RawReport(Format format, uint64_t timestamp, uint32_t id, uint32_t context)
    : format_(format),
      bytes_(format == Format::kPec64   ? 576
             : format == Format::kMpec8 ? 128
                                        : 256,
             '\0') {
  const bool wide = bytes_.size() != 256;
  std::memcpy(bytes_.data(), &id, 4);
  std::memcpy(&bytes_[wide ? 8 : 4], &timestamp, wide ? 7 : 4);
  std::memcpy(&bytes_[wide ? 16 : 8], &context, 4);
}

RawReport& RawReport::Set(const Field& field, uint64_t value) {
  std::memcpy(&bytes_[field.offset], &value, field.bits == 64 ? 8 : 4);
  if (field.bits == 40) bytes_[field.high_byte] = static_cast<char>(value >> 32);
  return *this;
}

RawReport& RawReport::Set(std::string_view bank, int index, uint64_t value) {
  for (const Field& field : FieldsOf(format_)) {
    if (field.bank == bank && field.index == index) return Set(field, value);
  }
  throw std::invalid_argument("no such field");
}

std::string Framed(uint32_t type, const std::string& payload) {
  return Bytes(type) + Bytes(uint16_t{0}) + Bytes(static_cast<uint16_t>(8 + payload.size())) +
         payload;
}

std::string RecordingHead::bytes() const {
  const auto padded = [](std::string text, size_t size) {
    return text.append(size - text.size(), '\0');
  };
  const uint32_t first = xe ? 4 : 0x10000;
  const std::array<uint32_t, 7> numbers = {device_id, 1, 100'000'000, 1'300'000'000, 0, 0, format};
  const std::array<uint16_t, 8> shape = {0, 1, 6, 16, 1, 1, 2, 2};
  return Framed(first, Bytes(uint64_t{version})) +
         Framed(first + 1,
                Bytes(timestamp_hz) + Bytes(numbers) + padded(set, 256) + padded(uuid, 44)) +
         Framed(first + 2, Bytes(shape) + padded("\x01\x3f" + std::string(12, '\xff'), 16)) +
         Framed(first + 3, std::string(16, '\0'));
}

perfcore::DeviceInfo DeviceNamed(std::string_view platform) {
  return perfcore::TypicalDevice(*perfcore::FindPlatform(platform));
}

std::string SetXml(const std::string& body, const std::string& attributes) {
  return "<metrics><set symbol_name='S' hw_config_guid='11111111-2222-3333-4444-555555555555' " +
         attributes + ">" + body +
         "<register_config type='FLEX'><register address='0xe458' "
         "value='0'/></register_config></set></metrics>";
}

std::string CounterXml(const std::string& symbol, const std::string& equation,
                       const std::string& units, const std::string& attributes) {
  const bool real = units == "percent" || units == "number";
  return "<counter symbol_name='" + symbol + "' underscore_name='" + symbol + "' units='" + units +
         "' data_type='" + (real ? "float" : "uint64") + "' equation='" + equation + "' " +
         attributes + "/>";
}

}  // namespace test
