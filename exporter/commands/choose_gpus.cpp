#include "exporter/commands/choose_gpus.h"

#include <fmt/core.h>

#include <algorithm>

#include "exporter/machine/demo/demo_machine.h"
#include "exporter/machine/live/live_machine.h"
#include "exporter/machine/replay_machine.h"
#include "exporter/text/phrases.h"

namespace exporter {

std::unique_ptr<Machine> MakeMachine(const Options& options, const Scheduler& scheduler) {
  if (options.demo) return std::make_unique<DemoMachine>(scheduler);
  if (!options.replay.empty()) return std::make_unique<ReplayMachine>(options.replay, scheduler);
  return std::make_unique<LiveMachine>(options.paths);
}

std::vector<std::shared_ptr<Hardware>> ChooseGpus(Machine& machine, const Options& options) {
  auto gpus = machine.FindGpus();
  const auto address = [](const auto& gpu) { return gpu->identity().address; };
  const auto& wanted = options.fleet.gpus;
  for (const std::string& name : wanted) {
    if (std::ranges::find(gpus, name, address) != gpus.end()) continue;
    throw UsageError(fmt::format("--gpu {}: no such GPU; there are: {}", name, DescribeGpus(gpus)));
  }
  std::erase_if(gpus,
                [&](const auto& gpu) { return !wanted.empty() && !wanted.contains(address(gpu)); });
  return gpus;
}

std::string DescribeGpus(const std::vector<std::shared_ptr<Hardware>>& gpus) {
  std::vector<std::string> names;
  for (const auto& gpu : gpus) {
    const GpuIdentity& identity = gpu->identity();
    names.push_back(
        fmt::format("{} ({})", identity.address, perfcore::ProductName(identity.device_id)));
  }
  return names.empty() ? "none" : JoinNames(names);
}

}  // namespace exporter
