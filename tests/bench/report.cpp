// `report` on long recordings.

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

// Returns how many reports it wrote.
double WriteRecording(std::ostream& out, size_t megabytes) {
  constexpr uint64_t kReportsInBlock = 1 << 18;
  const std::string block = Block(kReportsInBlock);
  const size_t blocks = (megabytes * 1'000'000 + block.size() - 1) / block.size();
  out << test::RecordingHead().bytes();
  for (size_t i = 0; i < blocks; ++i) out << block;
  out.flush();
  return static_cast<double>(blocks * kReportsInBlock);
}

void Finish(mock::Process& report) {
  if (report.Wait() != 0 || !report.Stderr().empty()) throw std::runtime_error(report.Stderr());
}

// The kernel tells user from system time by sampling, so this is the mean of many runs.
void ReportTime(benchmark::State& state) {
  constexpr int kRuns = 50;
  const test::Scratch scratch;
  std::ofstream file(scratch.path("file"), std::ios::binary);
  const double reports = WriteRecording(file, state.range(0));
  while (state.KeepRunning()) {
    const double user_before = UserSecondsOfChildren();
    double theirs = 0;
    for (int run = 0; run < kRuns; ++run) {
      mock::Process report({test::ExporterPath(), "report", scratch.path("file")});
      Finish(report);
      theirs += LibI915PerfNanoseconds() / kRuns;
    }
    const double ours = (UserSecondsOfChildren() - user_before) * 1e9 / reports / kRuns;
    state.counters = {
        {"user_ns_a_report", ours}, {"libi915_perf_ns", theirs}, {"times_as_fast", theirs / ours}};
  }
}
BENCHMARK(ReportTime)->Arg(500)->Iterations(1);

// Through a pipe, which needs no disk and keeps the process there to be asked.
void ReportMemory(benchmark::State& state) {
  while (state.KeepRunning()) {
    const test::Scratch scratch;
    mkfifo(scratch.path("pipe").c_str(), 0600);
    mock::Process report({test::ExporterPath(), "report", scratch.path("pipe")});
    std::ofstream pipe(scratch.path("pipe"), std::ios::binary);
    WriteRecording(pipe, state.range(0));
    state.counters = {{"peak_MiB", Usage(report.pid()).peak_resident_mib}};
    pipe.close();
    Finish(report);
  }
}
BENCHMARK(ReportMemory)->Arg(500)->Arg(5000)->Iterations(1);

}  // namespace
}  // namespace bench
