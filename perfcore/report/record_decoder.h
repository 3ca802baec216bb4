#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "perfcore/report/record.h"

namespace perfcore {

// i915 streams and both kinds of recording put this before every record.
struct RecordHeader {
  static constexpr uint32_t kSample = 1;
  static constexpr uint32_t kReportLost = 2;
  static constexpr uint32_t kBufferLost = 3;

  uint32_t type;
  uint16_t pad;
  uint16_t size;  // with this header
};

// Takes the next record off the front of `bytes`, joining adjacent samples and skipping types it
// does not know. Gives nothing once less than a whole record is left. Throws FormatError, with
// `bytes` starting at the bad record.
std::optional<Record> TakeRecord(std::span<const std::byte>& bytes, size_t report_bytes);

}  // namespace perfcore
