// `report` on long recordings. They come through a pipe, so that they need no disk.

#include <benchmark/benchmark.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <fstream>

#include "tests/bench/references.h"
#include "tests/bench/usage.h"
#include "tests/support/program.h"
#include "tests/support/raw_report.h"

namespace bench {
namespace {

double UserSecondsOfChildren() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec) / 1e6;
}

// Reports every 0.85 ms, as i915-perf-recorder takes them, of four contexts in turns of 100.
// Their timestamps go once around, so the block can be repeated.
std::string Block(uint64_t reports) {
  const auto fields = FieldsOf(test::Format::kA32u40);
  std::string bytes;
  for (uint64_t i = 0; i < reports; ++i) {
    test::RawReport report(test::Format::kA32u40, i << 14, test::kTimer | test::kValid,
                           0x20 * (1 + i / 100 % 4));
    for (const auto& field : fields) report.Set(field, i * field.offset << 14);
    bytes += test::Framed(1, report.bytes());
  }
  return bytes;
}

void ReportMegabytes(benchmark::State& state) {
  constexpr uint64_t kReportsInBlock = 1 << 18;
  const std::string block = Block(kReportsInBlock);
  const size_t blocks = (state.range(0) * 1'000'000 + block.size() - 1) / block.size();
  while (state.KeepRunning()) {
    const test::Scratch scratch;
    mkfifo(scratch.path("pipe").c_str(), 0600);
    const double user_before = UserSecondsOfChildren();
    mock::Process report({test::ExporterPath(), "report", scratch.path("pipe")});
    std::ofstream pipe(scratch.path("pipe"), std::ios::binary);
    pipe << test::RecordingHead().bytes();
    for (size_t i = 0; i < blocks; ++i) pipe << block;
    const Usage usage(report.pid());
    pipe.close();
    if (report.Wait() != 0 || !report.Stderr().empty()) throw std::runtime_error(report.Stderr());

    const double ours = (UserSecondsOfChildren() - user_before) * 1e9 /
                        static_cast<double>(blocks * kReportsInBlock);
    state.counters = {{"user_ns_a_report", ours},
                      {"times_as_fast", LibI915PerfNanoseconds() / ours},
                      {"peak_MiB", usage.peak_resident_mib}};
  }
}
BENCHMARK(ReportMegabytes)->Arg(500)->Arg(5000)->Iterations(1);

}  // namespace
}  // namespace bench
