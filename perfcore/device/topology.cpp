#include "perfcore/device/topology.h"

#include <algorithm>
#include <bit>

#include "perfcore/io/bytes.h"

namespace perfcore {
namespace {

// struct drm_i915_query_topology_info. Offsets count from the end of this header.
struct BlobHeader {
  uint16_t flags;
  uint16_t max_slices;
  uint16_t max_subslices;
  uint16_t max_eus_per_subslice;
  uint16_t subslice_offset;
  uint16_t subslice_stride;
  uint16_t eu_offset;
  uint16_t eu_stride;

  size_t SubsliceBits(int slice) const {
    return subslice_offset + static_cast<size_t>(slice) * subslice_stride;
  }
  size_t EuBits(int slice, int subslice) const {
    return eu_offset + (static_cast<size_t>(slice) * max_subslices + subslice) * eu_stride;
  }
};

constexpr int kMaxSlices = 32;
constexpr int kMaxSubslices = 256;
constexpr int kMaxEus = 32;

uint16_t BytesFor(int bits) { return (bits + 7) / 8; }

}  // namespace

int Topology::EuCount() const {
  int count = 0;
  for (const Subslice& subslice : subslices) count += std::popcount(subslice.eu_mask);
  return count;
}

Topology DecodeTopology(std::span<const std::byte> blob) {
  const auto header = Load<BlobHeader>(blob, 0);
  if (header.max_slices > kMaxSlices || header.max_subslices > kMaxSubslices ||
      header.max_eus_per_subslice > kMaxEus) {
    throw FormatError("the topology claims more units than any GPU has");
  }
  const auto bit = [&](size_t offset, int index) {
    return (Load<uint8_t>(blob, sizeof header + offset + index / 8) >> (index % 8) & 1) != 0;
  };

  Topology topology{.max_eus_per_subslice = header.max_eus_per_subslice};
  // xe-perf-recorder writes one slice, whatever max_slices says, and one byte of slice bits.
  const int slices = std::min(int{header.max_slices}, header.subslice_offset * 8);
  for (int slice = 0; slice < slices; ++slice) {
    if (!bit(0, slice)) continue;
    for (int index = 0; index < header.max_subslices; ++index) {
      if (!bit(header.SubsliceBits(slice), index)) continue;
      uint32_t eu_mask = 0;
      for (int eu = 0; eu < header.max_eus_per_subslice; ++eu) {
        if (bit(header.EuBits(slice, index), eu)) eu_mask |= 1U << eu;
      }
      topology.subslices.push_back({slice, index, eu_mask});
    }
  }
  return topology;
}

std::vector<std::byte> EncodeTopology(const Topology& topology) {
  BlobHeader header{.max_eus_per_subslice = static_cast<uint16_t>(topology.max_eus_per_subslice)};
  for (const auto& subslice : topology.subslices) {
    header.max_slices = std::max<uint16_t>(header.max_slices, subslice.slice + 1);
    header.max_subslices = std::max<uint16_t>(header.max_subslices, subslice.index + 1);
  }
  header.subslice_offset = BytesFor(header.max_slices);
  header.subslice_stride = BytesFor(header.max_subslices);
  header.eu_offset = header.SubsliceBits(header.max_slices);
  header.eu_stride = BytesFor(header.max_eus_per_subslice);

  const size_t size = sizeof header + header.EuBits(header.max_slices, 0);
  std::vector<std::byte> blob((size + 7) / 8 * 8);
  Store(blob.data(), header);
  const auto set = [&](size_t offset, int index) {
    blob[sizeof header + offset + index / 8] |= std::byte{1} << (index % 8);
  };
  for (const auto& [slice, index, eu_mask] : topology.subslices) {
    set(0, slice);
    set(header.SubsliceBits(slice), index);
    for (int eu = 0; eu < header.max_eus_per_subslice; ++eu) {
      if ((eu_mask >> eu & 1) != 0) set(header.EuBits(slice, index), eu);
    }
  }
  return blob;
}

}  // namespace perfcore
