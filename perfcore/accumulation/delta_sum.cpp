// The deltas of a free-running counter add up to its last value, less its first, plus its range for
// each time that it wrapped. So the loop over reports has only to count wraps, up to sixteen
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

using Words = hn::CappedTag<uint32_t, 16>;
using Vector = hn::Vec<Words>;
using Mask = hn::Mask<Words>;

HWY_INLINE Vector LowWords(const std::byte* report, size_t slot) {
  return hn::LoadU(Words(), reinterpret_cast<const uint32_t*>(report) + slot);
}

// 0 in the lanes that are not `wide`.
HWY_INLINE Vector HighBytes(const std::byte* report, size_t slot, Mask wide) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(report) + Layout::kHighBytesOffset + slot;
  return hn::IfThenElseZero(wide,
                            hn::PromoteTo(Words(), hn::LoadU(hn::Rebind<uint8_t, Words>(), bytes)));
}

// Adds 1 in the lanes of `mask`.
HWY_INLINE Vector Count(Vector counts, Mask mask) {
#if HWY_TARGET <= HWY_AVX3
  return hn::IfThenElse(mask, hn::Add(counts, hn::Set(Words(), 1)), counts);
#else
  return hn::Sub(counts, hn::VecFromMask(Words(), mask));
#endif
}

// These give each counter's whole increase, less that of its low word, in units of 2^32.

HWY_INLINE Vector Carries32(const std::byte* previous, const Reports& reports, size_t slot) {
  Vector wraps = hn::Zero(Words());
  Vector before = LowWords(previous, slot);
#pragma GCC unroll 4
  for (size_t i = 0; i < reports.count; ++i) {
    const Vector after = LowWords(reports[i], slot);
    wraps = Count(wraps, hn::Lt(after, before));
    before = after;
  }
  return wraps;
}

HWY_INLINE Vector Carries40(const std::byte* previous, const Reports& reports, size_t slot,
                            Mask wide) {
  const hn::RebindToSigned<Words> small;  // compared faster where only signed lanes can be
  const Vector first_high = HighBytes(previous, slot, wide);
  Vector wraps = hn::Zero(Words());
  Vector low_before = LowWords(previous, slot);
  Vector high_before = first_high;
#pragma GCC unroll 4
  for (size_t i = 0; i < reports.count; ++i) {
    const Vector low = LowWords(reports[i], slot);
    const Vector high = HighBytes(reports[i], slot, wide);
    const Vector least_without_wrap = Count(high_before, hn::Lt(low, low_before));
    wraps = Count(wraps, hn::RebindMask(Words(), hn::Lt(hn::BitCast(small, high),
                                                        hn::BitCast(small, least_without_wrap))));
    low_before = low;
    high_before = high;
  }
  return hn::Add(hn::IfThenElse(wide, hn::ShiftLeft<8>(wraps), wraps),
                 hn::Sub(high_before, first_high));
}

void Sum32(const Layout& layout, const std::byte* previous, const Reports& reports,
           uint64_t* HWY_RESTRICT sums) {
  const size_t slots = layout.bytes / sizeof(uint32_t);
  const size_t lanes = hn::Lanes(Words());
  std::array<uint32_t, kSlots> carries;
  for (size_t slot = 0; slot < slots; slot += lanes) {
    const uint64_t wide = layout.slots_of_40_bits >> slot & ((1U << lanes) - 1);
    const Mask mask = hn::LoadMaskBits(Words(), reinterpret_cast<const uint8_t*>(&wide));
    hn::StoreU(
        wide != 0 ? Carries40(previous, reports, slot, mask) : Carries32(previous, reports, slot),
        Words(), &carries[slot]);
  }

  const hn::CappedTag<uint64_t, 8> longs;
  const auto widened = [&](const void* words, size_t slot) HWY_ATTR {
    return hn::PromoteTo(longs, hn::LoadU(hn::Rebind<uint32_t, decltype(longs)>(),
                                          static_cast<const uint32_t*>(words) + slot));
  };
  const std::byte* last = reports[reports.count - 1];
  for (size_t slot = 0; slot < slots; slot += hn::Lanes(longs)) {
    const auto increase = hn::Add(hn::ShiftLeft<32>(widened(carries.data(), slot)),
                                  hn::Sub(widened(last, slot), widened(previous, slot)));
    hn::StoreU(hn::Add(hn::LoadU(longs, sums + slot), increase), longs, sums + slot);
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
