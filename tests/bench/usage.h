#pragma once

// What a process has used so far, as procfs tells it.
namespace bench {

struct Usage {
  explicit Usage(int pid);

  double cpu_seconds = 0;  // user and system, exactly
  double resident_mib = 0;
  double peak_resident_mib = 0;
  double sampler_sleeps = 0;  // of the threads named "oa ..."
  double descriptors = 0;
};

}  // namespace bench
