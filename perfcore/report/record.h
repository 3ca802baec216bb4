#pragma once

#include <cstddef>

namespace perfcore {

// Consecutive reports in someone else's buffer, `stride` bytes apart.
struct Reports {
  const std::byte* data = nullptr;
  size_t count = 0;
  size_t stride = 0;

  const std::byte* operator[](size_t index) const { return data + index * stride; }
  Reports Slice(size_t first, size_t length) const { return {(*this)[first], length, stride}; }
};

// What both drivers, recordings and the simulation deliver.
struct Record {
  enum class Kind {
    kReports,
    kReportLoss,  // the hardware skipped reports, somewhere among those still buffered
    kBufferLoss,  // the ring overflowed and was restarted
  };

  Kind kind = Kind::kReports;
  Reports reports;
};

}  // namespace perfcore
