// The drivers' perf PMUs, as far as engine time goes: i915_pmu.c, and xe_pmu.c of newer kernels.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "tests/mock/kernel/device.h"

namespace mock {

bool HasPmu(const Device& device);
uint32_t PmuType(const Device& device);

void PublishPmu(Device& device);
void WithdrawPmu(Device& device);

struct PerfEventOpen {
  perf_event_attr attributes;
  int pid;
  int cpu;
  File* leader;
  uint64_t flags;
};
void OpenPmuEvent(Device& device, Call& call, const PerfEventOpen& open);

}  // namespace mock
