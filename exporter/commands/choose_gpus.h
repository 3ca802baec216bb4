#pragma once

#include <memory>
#include <vector>

#include "exporter/commands/options.h"
#include "exporter/machine/machine.h"
#include "exporter/timing/scheduler.h"

namespace exporter {

// This host, unless --demo or --replay says otherwise. `scheduler` must outlive it.
std::unique_ptr<Machine> MakeMachine(const Options& options, const Scheduler& scheduler);

// Those that --gpu names, or all. Throws UsageError if it names one that is not there.
std::vector<std::shared_ptr<Hardware>> ChooseGpus(Machine& machine, const Options& options);

std::string DescribeGpus(const std::vector<std::shared_ptr<Hardware>>& gpus);

}  // namespace exporter
