// From the bytes of a read() to windows by owner, context filtering included.

#include <benchmark/benchmark.h>

#include "perfcore/accumulation/accumulator.h"
#include "perfcore/report/record_decoder.h"
#include "tests/bench/references.h"
#include "tests/support/raw_report.h"

namespace bench {
namespace {

using test::Format;

// About as many as libi915_perf is given. The step back from the last to the first is a gap.
constexpr uint64_t kReports = 1024;
constexpr uint64_t kPeriodTicks = 128;  // 150,000 reports a second

struct Count final : perfcore::WindowSink {
  void OnWindow(std::span<const perfcore::Share> shares) override {
    for (const auto& share : shares) intervals += share.intervals;
  }
  uint64_t intervals = 0;
};

// Nanoseconds for 256 bytes of reports.
double Measure(const char* platform, Format format, size_t unit, uint64_t switch_every,
               uint64_t period_ticks = kPeriodTicks) {
  const auto device = test::DeviceNamed(platform);
  const size_t report_bytes = LayoutOf(*device.platform, device.units[unit].kind).bytes;
  std::string bytes;
  for (uint64_t i = 0; i < kReports; ++i) {
    const uint32_t reason = i % switch_every == 0 ? test::kSwitch : test::kTimer;
    test::RawReport report(format, i * period_ticks, reason | test::kValid,
                           0x80 * (1 + i / switch_every % 4));
    for (const auto& field : FieldsOf(format)) report.Set(field, i * field.offset * 0x10'0001);
    bytes += test::Framed(1, report.bytes());
  }

  Count count;
  uint64_t passes = 0;
  perfcore::Accumulator accumulator(device, device.units[unit], {period_ticks}, count);
  const double nanoseconds = BestNanoseconds(kReports, [&] {
    auto unread = std::as_bytes(std::span(bytes));
    while (const auto record = perfcore::TakeRecord(unread, report_bytes)) accumulator.Add(*record);
    ++passes;
  });
  accumulator.Flush();
  if (count.intervals != passes * (kReports - 1))
    throw std::runtime_error("intervals went missing");
  return nanoseconds * 256 / static_cast<double>(report_bytes);
}

double MeasureGen12() { return Measure("tgl", Format::kA32u40, 0, kReports); }

void AccumulateGen12(benchmark::State& state) {
  while (state.KeepRunning()) {
    const auto least = LeastOfEach({MeasureGen12, LibI915PerfNanoseconds, PlainReadNanoseconds});
    const auto [ours, theirs, read] = std::tie(least[0], least[1], least[2]);
    state.counters = {{"ns_a_report", ours},
                      {"libi915_perf_ns", theirs},
                      {"times_as_fast", theirs / ours},
                      {"plain_read_ns", read},
                      {"times_a_plain_read", ours / read}};
  }
}
BENCHMARK(AccumulateGen12)->Iterations(1);

// At 146 reports a second each one is a window of its own, so nothing is shared between them.
void AccumulateAtTheDefaultPeriod(benchmark::State& state) {
  while (state.KeepRunning()) {
    const auto least =
        LeastOfEach({[] { return Measure("tgl", Format::kA32u40, 0, kReports, 1 << 17); },
                     LibI915PerfNanoseconds});
    state.counters = {{"ns_a_report", least[0]}, {"times_as_fast", least[1] / least[0]}};
  }
}
BENCHMARK(AccumulateAtTheDefaultPeriod)->Iterations(1);

void Accumulate(benchmark::State& state, const char* platform, Format format, size_t unit,
                uint64_t switch_every) {
  while (state.KeepRunning()) {
    const auto least =
        LeastOfEach({[&] { return Measure(platform, format, unit, switch_every); }, MeasureGen12});
    state.counters = {{"ns_for_256_bytes", least[0]}, {"times_gen12", least[0] / least[1]}};
  }
}
BENCHMARK_CAPTURE(Accumulate, A45, "hsw", Format::kA45, 0, kReports)->Iterations(1);
BENCHMARK_CAPTURE(Accumulate, A24u40, "mtl", Format::kA24u40, 0, kReports)->Iterations(1);
BENCHMARK_CAPTURE(Accumulate, PEC64u64, "bmg", Format::kPec64, 0, kReports)->Iterations(1);
BENCHMARK_CAPTURE(Accumulate, MPEC8u32, "mtl", Format::kMpec8, 1, kReports)->Iterations(1);
BENCHMARK_CAPTURE(Accumulate, Gen12SwitchEvery10, "tgl", Format::kA32u40, 0, 10)->Iterations(1);

}  // namespace
}  // namespace bench
