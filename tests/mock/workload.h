// What a mock GPU is asked to do: known rates, from which a test works out what to expect.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "tests/mock/spec.h"

namespace mock {

// A DRM client's `drm-client-id`.
using ClientId = uint64_t;
inline constexpr ClientId kNoClient = 0;

struct Phase {
  std::chrono::nanoseconds duration = std::chrono::seconds(1);
  // The hardware context id, as it lies in a report: within 0x3fffff up to Gen12.0, and within
  // 0x7fff80 from DG2 on. Without one the GPU is idle, and only its clock runs.
  std::optional<uint32_t> context;
  double frequency_hz = 1e9;

  // Shares of the phase's duration, from 0 to 1.
  double busy = 1;
  double eu_active = 0;
  double eu_stall = 0;
  double occupancy = 0;
  double matrix = 0;

  double read_bytes_per_second = 0;
  double write_bytes_per_second = 0;
  double cs_threads_per_second = 0;

  // Who is charged `busy` of the duration, and on which class. A GT with no engine of that class
  // uses its compute engine.
  ClientId client = kNoClient;
  EngineClass engine = EngineClass::kRender;
};

// The phases repeat until the workload is replaced. With none, the GPU is idle.
using Workload = std::vector<Phase>;

}  // namespace mock
