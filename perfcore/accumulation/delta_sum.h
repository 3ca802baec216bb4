#pragma once

#include <cstdint>
#include <span>

#include "perfcore/report/layout.h"
#include "perfcore/report/record.h"

namespace perfcore {

// Keeps the count of wraps within 32 bits.
inline constexpr size_t kMaxReportsInSum = 1 << 20;

// Adds to each slot of `sums` its word's increase, modulo its width, over every interval from
// `previous` to the last of `reports`. Slots whose words are no counters get meaningless values.
// Uses the widest vector instructions that the processor has.
void SumDeltas(const Layout& layout, const std::byte* previous, const Reports& reports,
               std::span<uint64_t, kSlots> sums);

}  // namespace perfcore
