#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "perfcore/device/device_info.h"

namespace perfcore {

// Counters are kept in report order: a counter's slot is the index of the word that holds it.
inline constexpr size_t kSlots = 72;
inline constexpr size_t kMaxReportBytes = 576;

// No layout has a counter in its first word, so sums keep the elapsed timestamp ticks there.
inline constexpr size_t kTicksSlot = 0;

// Bits of a report's id.
inline constexpr uint32_t kTimerReason = 1U << 19;
inline constexpr uint32_t kContextSwitchReason = 1U << 22;

// Where one report format keeps what.
struct Layout {
  struct Bank {
    size_t first_slot = 0;
    size_t count = 0;
  };

  // Bits 39:32 of the 40-bit counter in slot N are at this offset plus N.
  static constexpr size_t kHighBytesOffset = 156;

  std::string_view name;
  size_t bytes;
  size_t word_bytes;  // 4 or 8
  size_t timestamp_offset;
  uint64_t timestamp_mask;
  size_t context_offset;
  std::optional<size_t> clocks_slot;
  Bank main;                            // the A, MPEC or PEC counters
  std::optional<size_t> noa_slot;       // B0-7, then C0-7
  std::array<size_t, 2> extra_a_slots;  // A36 and A37, or zeros
  uint64_t slots_of_40_bits;            // a bit for each slot
  uint32_t i915_format;                 // enum drm_i915_oa_format, or 0
  uint32_t xe_format;                   // the value of DRM_XE_OA_PROPERTY_OA_FORMAT, or 0
  uint32_t xe_recording_format;         // IGT's own enum, or 0

  // The slot that an equation's `BANK index READ` names, if this layout has it.
  std::optional<size_t> Slot(std::string_view bank, uint64_t index) const;

  uint32_t Id(const std::byte* report) const { return Word<uint32_t>(report); }
  uint32_t Context(const std::byte* report) const {
    return Word<uint32_t>(report + context_offset);
  }

  // In ticks of the OA unit's own clock, unshifted on every platform.
  uint64_t Timestamp(const std::byte* report) const {
    return Word<uint64_t>(report + timestamp_offset) & timestamp_mask;
  }
  uint64_t TicksBetween(uint64_t earlier, uint64_t later) const {
    return (later - earlier) & timestamp_mask;
  }

 private:
  template <class T>
  static T Word(const std::byte* at) {
    T word;
    std::memcpy(&word, at, sizeof word);
    return word;
  }
};

const Layout& LayoutOf(const Platform& platform, UnitKind unit);

}  // namespace perfcore
