#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "perfcore/accumulation/accumulator.h"
#include "tests/support/raw_report.h"

namespace test {

struct Generation {
  const char* platform;
  Format format;
  size_t unit = 0;
};

inline constexpr auto kEveryLayout = std::to_array<Generation>({{"hsw", Format::kA45},
                                                                {"tgl", Format::kA32u40},
                                                                {"mtl", Format::kA24u40},
                                                                {"bmg", Format::kPec64},
                                                                {"mtl", Format::kMpec8, 1}});

// An accumulator that keeps its windows.
class Accumulation final : public perfcore::WindowSink {
 public:
  static constexpr uint64_t kPeriod = 1000;

  explicit Accumulation(Generation generation, perfcore::Accumulator::Options options = {kPeriod})
      : device_(DeviceNamed(generation.platform)),
        layout_(LayoutOf(*device_.platform, device_.units[generation.unit].kind)),
        accumulator_(device_, device_.units[generation.unit], options, *this) {}

  // As one read.
  Accumulation& Read(const std::vector<RawReport>& reports) {
    std::string bytes;
    for (const RawReport& report : reports) bytes += report.bytes();
    accumulator_.Add({.reports = {reinterpret_cast<const std::byte*>(bytes.data()), reports.size(),
                                  layout_.bytes}});
    return *this;
  }

  Accumulation& Lose(perfcore::Record::Kind kind) {
    accumulator_.Add({kind});
    return *this;
  }

  const std::vector<std::vector<perfcore::Share>>& Windows() {
    accumulator_.Flush();
    return windows_;
  }

  std::map<std::string, uint64_t> ByOwner(std::string_view bank = "GPU_TIME", int index = 0) {
    std::map<std::string, uint64_t> sums;
    for (const auto& window : Windows()) {
      for (const auto& share : window)
        sums[share.owner.Name()] += share.deltas[*layout_.Slot(bank, index)];
    }
    return sums;
  }

  uint64_t Total(std::string_view bank = "GPU_TIME", int index = 0) {
    uint64_t total = 0;
    for (const auto& [owner, sum] : ByOwner(bank, index)) total += sum;
    return total;
  }

  perfcore::Accumulator& accumulator() { return accumulator_; }

 private:
  void OnWindow(std::span<const perfcore::Share> shares) override {
    windows_.emplace_back(shares.begin(), shares.end());
  }

  perfcore::DeviceInfo device_;
  const perfcore::Layout& layout_;
  perfcore::Accumulator accumulator_;
  std::vector<std::vector<perfcore::Share>> windows_;
};

}  // namespace test
