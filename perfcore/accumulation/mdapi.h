#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "perfcore/accumulation/result.h"

// The query results of Intel's Metrics Discovery API (MDAPI), as Mesa lays them out.
namespace perfcore {

inline constexpr size_t kMaxMdapiBytes = 880;

struct MdapiDetails {
  std::optional<uint64_t> marker;  // MarkerUser
  std::optional<uint32_t> context;
  bool lost_data = false;  // OverrunOccured
};

// Writes `result` and returns the size of its layout. Throws std::invalid_argument, having
// written nothing, if the buffer is too small or the generation has no such layout or field.
size_t WriteMdapi(const MetricSet& set, const Result& result, const MdapiDetails& details,
                  std::span<std::byte> buffer);

}  // namespace perfcore
