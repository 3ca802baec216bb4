#include "tests/end_to_end/oa/own_sets.h"

#include <sstream>

namespace test {
namespace {

// From where the mock counts clocks, busy clocks, active EUs and stalled EUs.
std::vector<OwnCounter> Basics(const std::string& clocks, const std::string& busy,
                               const std::string& active, const std::string& stall) {
  const std::string of_clocks = " 100 FMUL $GpuCoreClocks FDIV";
  const std::string per_eu = " READ $EuCoresTotalCount FDIV";
  return {{"GpuCoreClocks", "gpu_core_clocks", "cycles", clocks + " READ"},
          {"GpuBusy", "gpu_busy", "percent", busy + " READ" + of_clocks},
          {"EuActive", "eu_active", "percent", active + per_eu + of_clocks},
          {"EuStall", "eu_stall", "percent", stall + per_eu + of_clocks}};
}

void WriteRegisters(std::ostream& xml, const char* type, const std::vector<mock::Register>& list) {
  if (list.empty()) return;
  xml << "<register_config type='" << type << "'>\n" << std::hex << std::showbase;
  for (const auto& [address, value] : list) {
    xml << "<register address='" << address << "' value='" << value << "'/>\n";
  }
  xml << "</register_config>\n";
}

}  // namespace

OwnSet Straight(const std::string& name) {
  OwnSet set{.name = name,
             .uuid = "00000000-0000-0000-0000-000000000001",
             .counters = Basics("GPU_CLOCK 0", "A 0", "A 7", "A 8"),
             .flex = {{0xe458, 0x5004}}};
  set.counters.push_back({"CsThreads", "cs_threads", "threads", "A 4 READ"});
  set.counters.push_back(
      {"ActivePerStall", "active_per_stall", "number", "A 7 READ A 8 READ FDIV"});
  return set;
}

OwnSet Crossed() {
  OwnSet set{.name = "Crossed",
             .uuid = "00000000-0000-0000-0000-000000000002",
             .counters = Basics("GPU_CLOCK 0", "A 0", "A 8", "A 7"),
             .flex = {{0xe458, 0x4005}}};
  set.counters.push_back({"PsThreads", "ps_threads", "threads", "A 6 READ"});
  return set;
}

OwnSet HaswellBasic() {
  OwnSet set{.name = "ComputeBasic",
             .uuid = "00000000-0000-0000-0000-000000000003",
             .counters = Basics("C 2", "A 41", "A 0", "A 1"),
             .boolean = {{0x2710, 0}}};
  set.counters.push_back({"CsThreads", "cs_threads", "threads", "A 20 READ"});
  return set;
}

OwnSet BattlemageBasic() {
  OwnSet set{.name = "ComputeBasic",
             .uuid = "00000000-0000-0000-0000-000000000004",
             .format = "576B_PEC64LL",
             .counters = Basics("GPU_CLOCK 0", "PEC 32", "PEC 4", "PEC 23"),
             .boolean = {{0x13000, 1}}};
  set.counters.push_back({"CsThreads", "cs_threads", "threads", "PEC 0 READ"});
  return set;
}

OwnSet Media(const std::string& name, uint32_t unit_register) {
  return {.name = name,
          .uuid = "00000000-0000-0000-0000-00000" + std::to_string(unit_register),
          .format = "128B_MPEC8_NOA16",
          .counters = {{"MediaEvents", "media_events", "events", "A 0 READ"}},
          .boolean = {{unit_register, 0}}};
}

std::string Xml(const std::vector<OwnSet>& sets) {
  std::ostringstream xml;
  xml << "<metrics>\n";
  for (const OwnSet& set : sets) {
    xml << "<set symbol_name='" << set.name << "' hw_config_guid='" << set.uuid << "' oa_format='"
        << set.format << "'>\n";
    for (const auto& [symbol, name, units, equation] : set.counters) {
      xml << "<counter symbol_name='" << symbol << "' underscore_name='" << name << "' units='"
          << units << "' data_type='" << (equation.ends_with("FDIV") ? "float" : "uint64")
          << "' description='For a test.' equation='" << equation << "'/>\n";
    }
    // Not in the order in which the kernel is to get them.
    WriteRegisters(xml, "FLEX", set.flex);
    WriteRegisters(xml, "NOA", set.mux);
    WriteRegisters(xml, "OA", set.boolean);
    xml << "</set>\n";
  }
  xml << "</metrics>\n";
  return xml.str();
}

}  // namespace test
