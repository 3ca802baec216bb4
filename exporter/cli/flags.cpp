#include "exporter/cli/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "exporter/cli/values.h"
#include "exporter/text/phrases.h"
#include "perfcore/io/text.h"

namespace exporter {
namespace {

using namespace std::chrono_literals;
using Value = const std::string&;

std::string Directory(Value path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return path;
  throw std::invalid_argument(
      fmt::format("'{}' is not a folder{}", path, error ? ": " + error.message() : ""));
}

std::string MetricsPath(Value text) {
  const std::string_view trimmed = perfcore::Trim(text);
  std::string path = (trimmed.starts_with('/') ? "" : "/") + std::string(trimmed);
  if (path.starts_with("/-/") || path.find_first_of(" ?#%") != std::string::npos) {
    throw std::invalid_argument("'" + text + "' cannot be served");
  }
  return path;
}

Flag Collector(const std::string& name, const std::string& help, bool CollectorFlags::* member) {
  return {
      "Collectors", "collector." + name,
      "",           "on",
      help,         [member](Options& o, Value v) { o.fleet.collectors.*member = ParseSwitch(v); }};
}

std::vector<Flag> SourceFlags() {
  return {
      {"Source", "gpu", "ADDRESS", "all", "A GPU to use, by PCI address",
       [](Options& o, Value v) { o.fleet.gpus.insert(ParsePciAddress(v)); }, true},
      {"Source", "demo", "", "off", "Simulate two GPUs and their workloads",
       [](Options& o, Value v) { o.demo = ParseSwitch(v); }},
      {"Source", "replay", "FILE", "", "Play a recording in real time",
       [](Options& o, Value v) { o.replay = v; }},
      {"Source", "path.sysfs", "DIR", "/sys",
       "Where the host's sysfs is; OA also needs the usual /sys",
       [](Options& o, Value v) { o.paths.sysfs = Directory(v); }},
      {"Source", "path.procfs", "DIR", "/proc", "Where the host's procfs is",
       [](Options& o, Value v) { o.paths.procfs = Directory(v); }},
      {"Source", "path.pod-logs", "DIR", "/var/log",
       "The folder with the kubelet's pods/ and containers/",
       [](Options& o, Value v) { o.paths.pod_logs = v; }},
  };
}

std::vector<Flag> OaFlags() {
  return {
      {"OA", "metric-sets.dir", "DIR", "the installed ones",
       "A folder of metric definitions; earlier ones win",
       [](Options& o, Value v) { o.fleet.sampler.directories.push_back(Directory(v)); }, true},
      {"OA", "oa.metric-set", "SET", "ComputeBasic, else RenderBasic, else Core",
       "A set to count; several take turns",
       [](Options& o, Value v) { o.fleet.sampler.sets.push_back(v); }, true},
      {"OA", "oa.counters", "NAME", "all of the set",
       "A counter to export beside the common ones; sets are chosen to cover them",
       [](Options& o, Value v) { o.fleet.sampler.counters.push_back(v); }, true},
      {"OA", "oa.rotate-every", "DURATION", "1s",
       "The mean length of a set's turn: 100ms to 1h, and at least ten periods",
       [](Options& o, Value v) { o.fleet.sampler.rotate_every = ParseDuration(v, 100ms, 1h); }},
      {"OA", "oa.period", "DURATION", "10ms",
       "Time between reports, 10us to 10s, rounded down to what the GPU can do",
       [](Options& o, Value v) { o.fleet.sampler.period = ParseDuration(v, 10us, 10s); }},
      {"OA", "oa.max-contexts", "N", "8", "Hardware contexts with their own series, up to 1024",
       [](Options& o, Value v) { o.fleet.sampler.contexts.most = ParseCount(v, 1024); }},
      {"OA", "oa.context", "ID", "all", "A context to give its own series; the rest are pooled",
       [](Options& o, Value v) { o.fleet.sampler.contexts.only.push_back(ParseOwner(v)); }, true},
      {"OA", "oa.context-counters", "common|all|none", "common",
       "Which counters are split by context",
       [](Options& o, Value v) {
         o.fleet.sampler.contexts.counters =
             static_cast<ContextOptions::Counters>(ParseChoice(v, "common|all|none"));
       }},
      {"OA", "oa.release-when-idle", "DURATION", "off",
       "Close the stream after this much idleness, so that the GPU can sleep",
       [](Options& o, Value v) {
         const Duration after = perfcore::Lower(v) == "off" ? 0s : ParseDuration(v, 0s, 24h);
         o.fleet.release_when_idle = after > 0s ? std::optional(after) : std::nullopt;
       }},
      {"OA", "oa.gen11-subslices", "all|half", "all",
       "Gen11 only: all keeps full speed, half is what VME video encoding needs",
       [](Options& o, Value v) {
         o.fleet.sampler.half_subslices_on_gen11 = ParseChoice(v, "all|half") == 1;
       }},
  };
}

std::vector<Flag> ServiceFlags() {
  return {
      Collector("oa", "Hardware counters", &CollectorFlags::oa),
      Collector("device", "Frequency, power, temperature and memory", &CollectorFlags::device),
      Collector("engines", "Busy time by engine class", &CollectorFlags::engines),
      Collector("workloads", "Use by pod, container, job or process", &CollectorFlags::workloads),
      {"Collectors", "workloads.max", "N", "64",
       "Workloads with their own series on each GPU, up to 4096",
       [](Options& o, Value v) { o.fleet.workloads.most = ParseCount(v, 4096); }},
      {"Collectors", "workloads.keep", "DURATION", "5m",
       "How long the series of a workload outlive it",
       [](Options& o, Value v) { o.fleet.workloads.keep = ParseDuration(v, 0s, 7 * 24h); }},
      {"Service", "web.listen-address", "[HOST]:PORT", ":10486", "Where to serve HTTP",
       [](Options& o, Value v) { o.listen_address = ParseListenAddress(v); }},
      {"Service", "web.telemetry-path", "PATH", "/metrics", "Where the metrics are",
       [](Options& o, Value v) { o.metrics_path = MetricsPath(v); }},
      {"Service", "control.socket", "FILE", "/run/intel-oa-exporter/control",
       "The socket for pause, resume and mark", [](Options& o, Value v) { o.control_socket = v; }},
      {"Service", "log.level", "debug|info|warn|error", "info", "The least level that is logged",
       [](Options& o, Value v) {
         const bool long_form = perfcore::Lower(v) == "warning";
         o.log_level =
             static_cast<log::Level>(ParseChoice(long_form ? "warn" : v, "debug|info|warn|error"));
       }},
      {"Service", "log.format", "logfmt|json", "logfmt", "The form of log lines",
       [](Options& o, Value v) {
         o.log_format = static_cast<log::Format>(ParseChoice(v, "logfmt|json"));
       }},
  };
}

// Relative to the program, so that it may be installed anywhere. A build folder has them beside it.
std::string UsualDefinitions() {
  std::error_code ignored;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  if (std::filesystem::is_directory(folder / "metric-sets", ignored)) return folder / "metric-sets";
  return (folder / METRIC_SETS_FROM_BINDIR).lexically_normal();
}

}  // namespace

std::string Flag::Variable() const {
  std::string variable = "INTEL_OA_EXPORTER_";
  for (const unsigned char c : name)
    variable += static_cast<char>(std::isalnum(c) != 0 ? std::toupper(c) : '_');
  return variable;
}

const std::vector<Flag>& SharedFlags() {
  static const std::vector<Flag> kFlags = [] {
    std::vector<Flag> flags;
    for (const auto& group : {SourceFlags(), OaFlags(), ServiceFlags()})
      flags.insert(flags.end(), group.begin(), group.end());
    return flags;
  }();
  return kFlags;
}

void Complete(Options& options) {
  SamplerOptions& sampler = options.fleet.sampler;
  if (sampler.directories.empty()) sampler.directories = {UsualDefinitions()};
  if (options.demo && !options.replay.empty())
    throw UsageError("--demo and --replay exclude each other");
  if (!options.replay.empty() && !sampler.sets.empty()) {
    throw UsageError("--oa.metric-set does not go with --replay: a recording names its own set");
  }
  if (!options.replay.empty()) options.fleet.release_when_idle.reset();
  const bool may_rotate =
      sampler.sets.size() > 1 || (sampler.sets.empty() && sampler.counters.size() > 1);
  if (may_rotate && sampler.rotate_every < 10 * sampler.period) {
    throw UsageError(
        fmt::format("--oa.rotate-every {} leaves a turn too few reports; make it at least ten "
                    "times --oa.period",
                    FormatDuration(sampler.rotate_every)));
  }
}

}  // namespace exporter
