#include "tests/bench/usage.h"

#include <unistd.h>

#include <ctime>

#include "perfcore/io/file.h"

namespace bench {
namespace {

double StatusField(const std::string& folder, const std::string& key) {
  const std::string status = perfcore::ReadText(folder + "/status").value();
  return std::stod(status.substr(status.find("\n" + key + ":") + key.size() + 2));
}

}  // namespace

Usage::Usage(int pid) {
  clockid_t clock = 0;
  timespec time{};
  clock_getcpuclockid(pid, &clock);
  clock_gettime(clock, &time);
  cpu_seconds = static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;

  const std::string process = "/proc/" + std::to_string(pid);
  resident_mib = StatusField(process, "VmRSS") / 1024;
  peak_resident_mib = StatusField(process, "VmHWM") / 1024;
  descriptors = static_cast<double>(perfcore::ListDirectory(process + "/fd").size());
  for (const int id : perfcore::ListNumbered(process + "/task", "")) {
    const std::string thread = process + "/task/" + std::to_string(id);
    if (perfcore::ReadText(thread + "/comm").value_or("").starts_with("oa ")) {
      sampler_sleeps += StatusField(thread, "voluntary_ctxt_switches");
    }
  }
}

}  // namespace bench
