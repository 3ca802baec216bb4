#include <sstream>

#include "perfcore/accumulation/accumulator.h"
#include "perfcore/accumulation/result.h"
#include "perfcore/error.h"
#include "perfcore/metrics/catalogue.h"
#include "perfcore/recording/reader.h"
#include "tests/fuzz/require.h"

namespace {

using namespace perfcore;

struct Whole final : WindowSink {
  void OnWindow(std::span<const Share> shares) override {
    for (const Share& share : shares) result.Add(share);
  }
  Result result;
};

// One counter is enough to try every variable against the recorded topology.
constexpr std::string_view kDefinitions = R"(<metrics>
  <set symbol_name="S" hw_config_guid="00000000-0000-0000-0000-000000000000">
    <counter symbol_name="C" underscore_name="c" units="events"
             equation="GPU_TIME 0 READ $EuCoresTotalCount UDIV $SubsliceMask AND $GtSlice1 UADD"/>
    <register_config type="OA"><register address="1" value="1"/></register_config>
  </set></metrics>)";

}  // namespace

// As `report` does. Every byte must be accounted for, and every error must name the file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    RecordingReader reader(std::make_unique<std::istringstream>(std::string(data, data + size)),
                           "input");
    const auto& header = reader.header();
    Whole whole;
    Accumulator accumulator(header.device, header.device.units.back(), {header.period_ticks},
                            whole);
    while (const auto record = reader.Next()) accumulator.Add(*record);
    accumulator.Flush();
    Require(reader.position() + reader.cut_off_bytes() == size);
    const auto sets = ParseMetricSets(std::string(kDefinitions), "definitions", header.device, 0);
    Require(whole.result.Evaluate(*sets.at(0)).size() == 1);
  } catch (const FormatError& error) {
    Require(std::string_view(error.what()).starts_with("input: "));
  }
  return 0;
}
