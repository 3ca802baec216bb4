// What a scrape shows while a task is stuck in the kernel.
#include <gtest/gtest.h>

#include "exporter/fleet/fleet.h"
#include "exporter/machine/demo/demo_machine.h"

namespace exporter {
namespace {

using namespace std::chrono_literals;

// Time can pass on it without any task taking a step.
class StallingScheduler final : public Scheduler {
 public:
  Time Now() const override { return steps.Now() + stalled_for; }
  std::unique_ptr<Task> Start(const std::string& name, Step step) override {
    return steps.Start(name, std::move(step));
  }

  SteppedScheduler steps;
  Duration stalled_for{};
};

TEST(Fleet, WithdrawsTheFiguresOfTasksThatDoNotReturn) {
  StallingScheduler scheduler;
  DemoMachine machine(scheduler);
  Fleet fleet(machine, scheduler, {});
  fleet.Start();
  scheduler.steps.Advance(3s);
  for (const bool works : {true, false}) {
    scheduler.stalled_for = works ? 8s : 11s;
    const FleetSnapshot snapshot = fleet.Snapshot();
    const GpuSnapshot& gpu = snapshot.gpus.at(0);
    EXPECT_EQ(gpu.oa->units.at(0).status.state, works ? State::kSampling : State::kStalled);
    EXPECT_EQ(gpu.vitals != nullptr, works);
    EXPECT_EQ(gpu.engine_time_is_known, works);
    EXPECT_EQ(snapshot.problem.empty(), works);
    for (const char* collector : {"oa", "device", "engines", "workloads"}) {
      EXPECT_EQ(snapshot.collector_success.at(collector), works) << collector;
    }
  }
}

}  // namespace
}  // namespace exporter
