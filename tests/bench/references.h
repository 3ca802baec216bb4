#pragma once

#include <chrono>
#include <functional>
#include <vector>

// What the benchmarks are held against. Each is measured anew in the run that uses it.
namespace bench {

// The least time of several rounds, in nanoseconds for each of the `items` that `pass` handles.
double BestNanoseconds(size_t items, const std::function<void()>& pass);

// The measures take turns, so that a noisy stretch of time does not favour one of them.
std::vector<double> LeastOfEach(const std::vector<std::function<double()>>& measures);

// Debian's libi915_perf adding up Gen12 reports, in nanoseconds a report. Throws without it.
double LibI915PerfNanoseconds();

// Summing the same bytes as words, with this processor's widest instructions.
double PlainReadNanoseconds();

}  // namespace bench
