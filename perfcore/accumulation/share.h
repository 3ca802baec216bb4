#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "perfcore/accumulation/owner.h"
#include "perfcore/report/layout.h"

namespace perfcore {

// One owner's intervals within a window, added up.
struct Share {
  std::array<uint64_t, kSlots> deltas{};
  Owner owner;
  uint64_t intervals = 0;
  uint64_t first_timestamp = 0;
  uint32_t first_report_id = 0;
  uint32_t last_report_id = 0;

  uint64_t ticks() const { return deltas[kTicksSlot]; }
};

class WindowSink {
 public:
  virtual ~WindowSink() = default;

  // Each owner appears once. The shares are valid only during the call.
  virtual void OnWindow(std::span<const Share> shares) = 0;
};

}  // namespace perfcore
