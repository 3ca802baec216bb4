#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace perfcore {

// The parts of one GT that are not fused off.
struct Topology {
  // From Gen12 on this is a dual subslice, later called an Xe core.
  struct Subslice {
    int slice = 0;
    int index = 0;
    uint32_t eu_mask = 0;
    bool operator==(const Subslice&) const = default;
  };

  std::vector<Subslice> subslices;
  int max_eus_per_subslice = 0;
  std::optional<uint64_t> l3_bank_mask;  // only xe tells

  int EuCount() const;
  bool operator==(const Topology&) const = default;
};

// i915's topology query and both recorders share one encoding. Throws FormatError.
Topology DecodeTopology(std::span<const std::byte> blob);
std::vector<std::byte> EncodeTopology(const Topology& topology);

}  // namespace perfcore
