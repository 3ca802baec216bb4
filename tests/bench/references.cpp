#include "tests/bench/references.h"

#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

constexpr size_t kReports = 1000;
using SampleRecord = std::array<uint32_t, 2 + 64>;  // a header and a report

}  // namespace

double BestNanoseconds(size_t items, const std::function<void()>& pass) {
  using Clock = std::chrono::steady_clock;
  Clock::duration best = Clock::duration::max();
  for (const auto end = Clock::now() + std::chrono::milliseconds(30); Clock::now() < end;) {
    const auto start = Clock::now();
    pass();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double, std::nano>(best).count() / static_cast<double>(items);
}

std::vector<double> LeastOfEach(const std::vector<std::function<double()>>& measures) {
  std::vector<double> least(measures.size(), HUGE_VAL);
  for (int round = 0; round < 60; ++round) {
    for (size_t i = 0; i < measures.size(); ++i) least[i] = std::min(least[i], measures[i]());
  }
  return least;
}

double LibI915PerfNanoseconds() {
  void* library = dlopen("libi915_perf.so", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("the benchmarks need intel-gpu-tools");
  using Subtract =
      void(uint64_t*, const void* perf, const void* set, const void* from, const void* to);
  auto* subtract = reinterpret_cast<Subtract*>(dlsym(library, "intel_perf_accumulate_reports"));

  // Debian ships no headers for it. Of its two structs the call reads a shift, here 0, and the
  // format.
  const std::array<int32_t, 1024> perf{};
  std::array<int32_t, 64> set{};
  set[12] = 10;
  std::vector<SampleRecord> records(kReports + 1);
  for (size_t i = 0; i < records.size(); ++i) std::fill_n(records[i].begin(), 2 + 40, 3 * i);

  std::array<uint64_t, 64> totals{};
  const double nanoseconds = BestNanoseconds(kReports, [&] {
    totals = {};
    for (size_t i = 0; i < kReports; ++i) {
      std::array<uint64_t, 64> deltas;
      subtract(deltas.data(), perf.data(), set.data(), &records[i], &records[i + 1]);
      for (size_t slot = 0; slot < 54; ++slot) totals[slot] += deltas[slot];
    }
  });
  if (totals[2] != 3 * kReports) throw std::runtime_error("libi915_perf's structs have changed");
  return nanoseconds;
}

double PlainReadNanoseconds() {
  const std::vector<uint32_t> words(kReports * std::tuple_size_v<SampleRecord>, 1);
  return BestNanoseconds(kReports, [&] {
    benchmark::ClobberMemory();
    benchmark::DoNotOptimize(std::accumulate(words.begin(), words.end(), uint32_t{0}));
  });
}

}  // namespace bench
