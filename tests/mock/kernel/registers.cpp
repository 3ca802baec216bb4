#include "tests/mock/kernel/registers.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "tests/mock/hardware/counters.h"

namespace mock {
namespace {

struct Range {
  uint32_t first, last;
};

bool In(uint32_t address, std::initializer_list<Range> ranges) {
  return std::ranges::any_of(ranges,
                             [&](Range r) { return address >= r.first && address <= r.last; });
}

// The is_valid_mux_reg hooks of i915_perf_init(), and xe_oa_is_valid_mux_addr().
bool IsMux(const Spec& spec, uint32_t address) {
  const int version = spec.graphics_version;
  if (version >= kXe2) {
    return In(address, {{0x5194, 0x5194},
                        {0x8704, 0x8704},
                        {0xb1bc, 0xb1bc},
                        {0xd0e0, 0xd0f4},
                        {0xe18c, 0xe18c},
                        {0xe590, 0xe590},
                        {0x13000, 0x137fc}});
  }
  if (version >= kGen12) {
    const Range own = version >= kMeteorLake ? Range{0x38d100, 0x38d114} : Range{0x20cc, 0x20cc};
    return In(address, {{0xd00, 0xd04}, {0xd0c, 0xd2c}, {0x9840, 0x9840}, {0x9884, 0x9888}, own});
  }
  if (In(address, {{0x91b8, 0x91cc}, {0x9800, 0x9888}, {0xe180, 0xe180}})) return true;
  if (version == kHaswell) {
    return In(address, {{0x9e80, 0x9ea4}, {0x9ec0, 0x9ec0}, {0x25100, 0x2ff90}});
  }
  return In(address, {{0xd00, 0xd2c}, {0x20cc, 0x20cc}}) ||
         (version >= kGen11 && In(address, {{0x91c8, 0x91dc}}));
}

// i915 widens this list by platform; xe_oa_is_valid_b_counter_addr() only for Xe2.
bool IsBoolean(const Spec& spec, uint32_t address) {
  const int version = spec.graphics_version;
  const bool xe = spec.driver == Driver::kXe;
  if (version < kGen12) return In(address, {{0x2710, 0x272c}, {0x2740, 0x275c}, {0x2770, 0x27ac}});
  return In(address, {{0x2b2c, 0x2b2c}, {0xd900, 0xd97c}, {0xdc00, 0xdc44}}) ||
         ((xe || version >= kDg2) && In(address, {{0xdc48, 0xdc48}, {0xdd00, 0xdd48}})) ||
         ((xe || version >= kMeteorLake) &&
          In(address, {{0x393000, 0x39307c}, {0x393200, 0x39323c}})) ||
         (version >= kXe2 && In(address, {{0x394200, 0x39423c}, {0x394a00, 0x394a3c}}));
}

bool IsAllowed(const Spec& spec, RegisterList list, uint32_t address) {
  const auto wanted = [&](RegisterList kind) { return list == kind || list == RegisterList::kAny; };
  const bool flex =
      spec.graphics_version > kHaswell && std::ranges::count(kFlexAddresses, address) != 0;
  return (wanted(RegisterList::kMux) && IsMux(spec, address)) ||
         (wanted(RegisterList::kBoolean) && IsBoolean(spec, address)) ||
         (wanted(RegisterList::kFlex) && flex);
}

}  // namespace

std::vector<Register> LoadRegisters(const Spec& spec, RegisterList list, const Call& call,
                                    uint64_t address, uint32_t count) {
  constexpr size_t kLargestKmalloc = size_t{4} << 20;
  Require(count * sizeof(Register) <= kLargestKmalloc, ENOMEM);
  std::vector<Register> registers(count);
  call.CopyIn(address, std::as_writable_bytes(std::span(registers)));
  for (const Register& each : registers) Require(IsAllowed(spec, list, each.address), EINVAL);
  return registers;
}

std::string CheckedUuid(const char (&uuid)[36]) {
  for (size_t i = 0; i < sizeof uuid; ++i) {
    const bool dash = i == 8 || i == 13 || i == 18 || i == 23;
    Require(dash ? uuid[i] == '-' : std::isxdigit(static_cast<unsigned char>(uuid[i])) != 0,
            EINVAL);
  }
  return {uuid, sizeof uuid};
}

}  // namespace mock
