// perfcore from another project: a second of a simulated GPU. For a real one, the device is
// OpenDevice(FindDevices().at(0)).

#include <perfcore/accumulation/accumulator.h>
#include <perfcore/accumulation/result.h>
#include <perfcore/drivers/discovery.h>
#include <perfcore/metrics/catalogue.h>
#include <perfcore/simulation/simulated_device.h>

#include <cstdio>

using namespace perfcore;

namespace {

struct WholeSpan final : WindowSink {
  void OnWindow(std::span<const Share> shares) override {
    for (const Share& share : shares) result.Add(share);
  }
  Result result;
};

}  // namespace

int main() {
  std::printf("%zu real GPUs\n", FindDevices().size());

  std::chrono::nanoseconds now{};
  const Job always{.context = 0x80, .activity = {.frequency_hz = 1e9, .busy = 0.5}, .share = 2};
  SimulatedDevice device(TypicalDevice(*FindPlatform("tgl")), Workload({always}, 1), 1,
                         [&] { return now; });

  const MetricSetPtr set = Catalogue(device.info(), 0, {}).Default();
  const int exponent = ExponentFor(std::chrono::milliseconds(10), *set->unit);
  const auto stream = device.Open(*set, {.exponent = exponent});
  WholeSpan span;
  Accumulator accumulator(device.info(), *set->unit, {.period_ticks = PeriodTicks(exponent)}, span);

  now += std::chrono::seconds(1);
  while (const auto record = stream->Next()) accumulator.Add(*record);
  accumulator.Flush();

  const auto values = span.result.Evaluate(*set);
  for (size_t i = 0; i < values.size(); ++i)
    std::printf("%s %.0Lf\n", set->counters[i].symbol.c_str(), values[i]);
}
