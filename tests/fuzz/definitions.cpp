#include <cmath>

#include "perfcore/accumulation/evaluator.h"
#include "perfcore/accumulation/result.h"
#include "perfcore/error.h"
#include "perfcore/metrics/catalogue.h"
#include "tests/fuzz/require.h"

// Whatever loads must evaluate to amounts that a total can take.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace perfcore;
  static const DeviceInfo kDevice = TypicalDevice(*FindPlatform("mtl"));
  Share share;
  for (size_t slot = 0; slot < kSlots; ++slot)
    share.deltas[slot] = slot % 5 == 4 ? 0 : uint64_t{977} << (slot % 54);
  Result result;
  result.Add(share);
  try {
    for (const auto& set :
         ParseMetricSets({reinterpret_cast<const char*>(data), size}, "input", kDevice, 0)) {
      Require(result.Evaluate(*set).size() == set->counters.size());
      if (!set->unit) continue;
      Evaluator evaluator(set);
      for (const double value : evaluator.Evaluate(share))
        Require(value >= 0 && std::isfinite(value));
    }
  } catch (const FormatError& error) {
    Require(std::string_view(error.what()).starts_with("input: "));
  }
  return 0;
}
