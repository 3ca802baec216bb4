#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfcore/device/device_info.h"
#include "perfcore/report/layout.h"

namespace perfcore {

class Program;

struct Counter {
  // How values of different spans of time combine.
  enum class Kind {
    kEvents,  // these three add up
    kBytes,
    kTime,
    kPercent,  // averaged over time
    kRate,     // Hz and GB/s: another counter over time
    kRatio,    // any other quotient, whatever its units say
  };

  std::string symbol;      // "EuActive"
  std::string snake_name;  // "eu_active"
  std::string description;
  std::string units;  // as the definition has them
  Kind kind = Kind::kEvents;
  bool integer = true;
  double scale = 1;  // to seconds for kTime, to a ratio for kPercent
};

// Laid out as both drivers take it.
struct Register {
  uint32_t address = 0;
  uint32_t value = 0;
  bool operator==(const Register&) const = default;
};

// A register program and the equations that belong to it, as they apply to one GT of one device:
// the mux block, the counters that are available and every constant depend on its topology.
// Immutable, and so safe to share between threads.
struct MetricSet {
  std::string symbol;  // "ComputeBasic"
  std::string title;
  std::string uuid;    // the kernel's name for the register program
  std::string origin;  // the file it came from

  std::shared_ptr<const DeviceInfo> device;
  UnitKind unit_kind = UnitKind::kOag;
  std::optional<OaUnit> unit;  // absent if this device or kernel lacks that unit

  // In the order of the definition, with its repeats: the mux is programmed by writing one
  // address again and again.
  std::vector<Register> mux;
  std::vector<Register> boolean;
  std::vector<Register> flex;

  std::vector<Counter> counters;
  std::shared_ptr<const Program> program;  // gives a value for each of `counters`

  const Layout& layout() const { return LayoutOf(*device->platform, unit_kind); }
};

using MetricSetPtr = std::shared_ptr<const MetricSet>;

}  // namespace perfcore
