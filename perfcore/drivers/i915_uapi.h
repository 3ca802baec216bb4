#pragma once

#include <i915_drm.h>

#include <cstdint>

// What Debian 12's i915_drm.h lacks. A test holds these against the kernel's own header.
namespace perfcore::i915 {

inline constexpr int kParamOaTimestampFrequency = 57;
inline constexpr uint64_t kPropertyEngineClass = 9;
inline constexpr uint64_t kPropertyEngineInstance = 10;

// What each value of I915_PARAM_PERF_REVISION brought (i915_perf_ioctl_version).
inline constexpr int kRevisionGlobalSseu = 4;
inline constexpr int kRevisionPollPeriod = 5;
inline constexpr int kRevisionMediaUnit = 7;

inline constexpr uint64_t kRenderTimestampRegister = 0x2358;

}  // namespace perfcore::i915
