// The deltas of a free-running counter add up to its last value, less its first, plus 2^32 for
// each carry out of its low word. So the loop over reports has only to count carries, eight
// counters at a time, and nothing is widened to 64 bits until the end.

#include "perfcore/accumulation/delta_sum.h"

#include <array>

#include "perfcore/io/bytes.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "perfcore/accumulation/delta_sum.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace perfcore::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<uint32_t, 8>;
using Vector = hn::Vec<Words>;

HWY_INLINE Vector LowWords(const std::byte* report, size_t slot) {
  return hn::LoadU(Words(), reinterpret_cast<const uint32_t*>(report) + slot);
}

HWY_INLINE Vector HighBytes(const std::byte* report, size_t slot) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(report) + Layout::kHighBytesOffset + slot;
  return hn::PromoteTo(Words(), hn::LoadU(hn::Rebind<uint8_t, Words>(), bytes));
}

// -1 in each lane whose low word wrapped, else 0.
HWY_INLINE Vector Wrapped(Vector before, Vector after) {
  return hn::VecFromMask(Words(), hn::Lt(after, before));
}

HWY_INLINE Vector Carries32(const std::byte* previous, const Reports& reports, size_t slot) {
  Vector carries = hn::Zero(Words());
  Vector before = LowWords(previous, slot);
  for (size_t i = 0; i < reports.count; ++i) {
    const Vector after = LowWords(reports[i], slot);
    carries = hn::Sub(carries, Wrapped(before, after));
    before = after;
  }
  return carries;
}

// `byte_mask` is 0xff in the lanes of 40-bit counters and 0 in those of 32-bit ones.
HWY_INLINE Vector Carries40(const std::byte* previous, const Reports& reports, size_t slot,
                            Vector byte_mask) {
  Vector carries = hn::Zero(Words());
  Vector low_before = LowWords(previous, slot);
  Vector high_before = HighBytes(previous, slot);
  for (size_t i = 0; i < reports.count; ++i) {
    const Vector low = LowWords(reports[i], slot);
    const Vector high = HighBytes(reports[i], slot);
    const Vector borrow = Wrapped(low_before, low);
    const Vector high_delta = hn::And(hn::Add(hn::Sub(high, high_before), borrow), byte_mask);
    carries = hn::Add(carries, hn::Sub(high_delta, borrow));
    low_before = low;
    high_before = high;
  }
  return carries;
}

void Sum32(const Layout& layout, const std::byte* previous, const Reports& reports,
           uint64_t* HWY_RESTRICT sums) {
  const Words words;
  const size_t slots = layout.bytes / sizeof(uint32_t);
  const size_t lanes = hn::Lanes(words);
  static constexpr std::array<uint32_t, 8> kLaneBits = {1, 2, 4, 8, 16, 32, 64, 128};
  const Vector lane_bits = hn::LoadU(words, kLaneBits.data());

  std::array<uint32_t, kSlots> carries;
  for (size_t slot = 0; slot < slots; slot += lanes) {
    const uint32_t wide = layout.slots_of_40_bits >> slot & ((1U << lanes) - 1);
    const Vector byte_mask =
        hn::IfThenElseZero(hn::TestBit(hn::Set(words, wide), lane_bits), hn::Set(words, 0xff));
    hn::StoreU(wide != 0 ? Carries40(previous, reports, slot, byte_mask)
                         : Carries32(previous, reports, slot),
               words, &carries[slot]);
  }

  const std::byte* last = reports[reports.count - 1];
  for (size_t slot = 0; slot < slots; ++slot) {
    sums[slot] += (uint64_t{carries[slot]} << 32) + Load<uint32_t>(last + 4 * slot) -
                  Load<uint32_t>(previous + 4 * slot);
  }
}

// The sums have the counters' own width, so a carry changes nothing.
void Sum64(const Layout& layout, const std::byte* previous, const Reports& reports,
           uint64_t* HWY_RESTRICT sums) {
  const std::byte* last = reports[reports.count - 1];
  const size_t slots = layout.bytes / sizeof(uint64_t);
  for (size_t slot = 0; slot < slots; ++slot) {
    sums[slot] += Load<uint64_t>(last + 8 * slot) - Load<uint64_t>(previous + 8 * slot);
  }
}

}  // namespace perfcore::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace perfcore {

HWY_EXPORT(Sum32);
HWY_EXPORT(Sum64);

void SumDeltas(const Layout& layout, const std::byte* previous, const Reports& reports,
               std::span<uint64_t, kSlots> sums) {
  if (reports.count == 0) return;
  if (layout.word_bytes == sizeof(uint64_t)) {
    HWY_DYNAMIC_DISPATCH(Sum64)(layout, previous, reports, sums.data());
  } else {
    HWY_DYNAMIC_DISPATCH(Sum32)(layout, previous, reports, sums.data());
  }
}

}  // namespace perfcore
#endif
