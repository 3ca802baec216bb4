// What the drivers let an OA configuration hold.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/mock/gpu.h"
#include "tests/mock/kernel/call.h"

namespace mock {

// i915 checks each list against its own addresses. xe has one list, which takes any of them.
enum class RegisterList { kMux, kBoolean, kFlex, kAny };

// Copies address and value pairs from the caller. Fails with EINVAL at one that is not allowed.
std::vector<Register> LoadRegisters(const Spec& spec, RegisterList list, const Call& call,
                                    uint64_t address, uint32_t count);

// Fails with EINVAL where uuid_is_valid() would.
std::string CheckedUuid(const char (&uuid)[36]);

}  // namespace mock
