// An OA unit's counters: what each one counts, and where it lies in a report.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/mock/hardware/timeline.h"
#include "tests/mock/spec.h"

namespace mock {

enum class Layout { kA45, kA32u40, kA24u40, kMpec8u32, kMpec8u64, kPec64u64 };

// The layout of a main GT's system-wide reports.
Layout MainLayout(const Spec& spec);
size_t ReportSize(Layout layout);

// EU_PERF_CNTL0 to 6, which choose what A7 to A20 count.
using FlexRegisters = std::array<uint32_t, 7>;
inline constexpr FlexRegisters kFlexAddresses = {0xe458, 0xe558, 0xe658, 0xe758,
                                                 0xe45c, 0xe55c, 0xe65c};

struct ReportHeader {
  uint32_t id;
  uint64_t timestamp;
  uint32_t context;
};

// Counters that the workload's rates do not cover rise while the GPU is busy: the n-th of a
// report's main counters, then its B and C counters, by (n + 1) / 256 for each busy clock.
class Counters {
 public:
  // Each counter starts a little below its wrap.
  Counters(const Spec& spec, Layout layout);

  // Rewires the counters, which go on from where they are. The mux is not modelled: B, C and PEC
  // counters are wired as in the platform's ComputeBasic set, or its RenderBasic if `uuid` is that.
  void Program(const FlexRegisters& flex, std::string_view uuid, const SignalTotals& now);

  void WriteReport(const ReportHeader& header, const SignalTotals& now, std::byte* report) const;

 private:
  struct Counter {
    size_t offset;
    int bits;
    size_t high_byte_offset = 0;  // Of a 40-bit counter.
    Signal signal = kBusyClocks;
    double scale = 0;
    uint64_t start = 0;
  };
  using Progress = std::array<double, kSignals>;

  void Add(size_t count, size_t offset, int bits);
  void Wire(size_t index, Signal signal, double scale);
  void WireMemory(const std::vector<size_t>& reads, const std::vector<size_t>& writes,
                  double bytes_per_count);
  void WireHaswell();
  void WireFlexible(const FlexRegisters& flex);
  void WireMemoryOfSet(std::string_view uuid);
  void WireXe2(std::string_view uuid);
  Progress ProgressAt(const SignalTotals& now) const;
  static uint64_t Value(const Counter& counter, const Progress& progress);

  const Spec& spec_;
  Layout layout_;
  std::vector<Counter> counters_;  // The main ones, then B and C, then the clock.
  size_t first_b_ = 0;
  SignalTotals programmed_at_{};
};

}  // namespace mock
