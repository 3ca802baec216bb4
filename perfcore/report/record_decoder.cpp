#include "perfcore/report/record_decoder.h"

#include <string>

#include "perfcore/io/bytes.h"

namespace perfcore {
namespace {

// Few enough that the accumulator finds them still in the first-level cache.
constexpr size_t kMaxJoined = 96;

Reports TakeSamples(std::span<const std::byte>& bytes, size_t stride) {
  const auto header = Load<uint64_t>(bytes.data());
  size_t count = 1;
  while (count < kMaxJoined && (count + 1) * stride <= bytes.size() &&
         Load<uint64_t>(&bytes[count * stride]) == header) {
    ++count;
  }
  const Reports reports{&bytes[sizeof(RecordHeader)], count, stride};
  bytes = bytes.subspan(count * stride);
  return reports;
}

}  // namespace

std::optional<Record> TakeRecord(std::span<const std::byte>& bytes, size_t report_bytes) {
  while (bytes.size() >= sizeof(RecordHeader)) {
    const auto header = Load<RecordHeader>(bytes.data());
    const bool sample = header.type == RecordHeader::kSample;
    if (header.size < sizeof header || (sample && header.size != sizeof header + report_bytes)) {
      throw FormatError("a record of type " + std::to_string(header.type) + " cannot be " +
                        std::to_string(header.size) + " bytes long");
    }
    if (header.size > bytes.size()) break;
    if (sample) return Record{.reports = TakeSamples(bytes, header.size)};

    bytes = bytes.subspan(header.size);
    if (header.type == RecordHeader::kReportLost) return Record{Record::Kind::kReportLoss};
    if (header.type == RecordHeader::kBufferLost) return Record{Record::Kind::kBufferLoss};
  }
  return std::nullopt;
}

}  // namespace perfcore
