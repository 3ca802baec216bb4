#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "exporter/timing/clock.h"

namespace exporter {

// A step that is repeated until the task is destroyed.
class Task {
 public:
  virtual ~Task() = default;

  // Asks for the next step now.
  virtual void Wake() = 0;

  // Also waits for that step to end, but no longer than `patience`. False if it has not.
  virtual bool RunNow(Duration patience) = 0;
};

// Owns time, so that nothing else needs a clock or a thread.
class Scheduler {
 public:
  // Gets the time, and returns when it next wants to run. The first step is due at once.
  using Step = std::function<Time(Time now)>;

  virtual ~Scheduler() = default;

  virtual Time Now() const = 0;
  virtual std::unique_ptr<Task> Start(const std::string& name, Step step) = 0;
};

// Real time, and a thread for each task.
class ThreadScheduler final : public Scheduler {
 public:
  Time Now() const override { return Clock::now(); }
  std::unique_ptr<Task> Start(const std::string& name, Step step) override;
};

// Time that jumps from one deadline to the next, on the caller's thread. It must outlive its tasks.
class SteppedScheduler final : public Scheduler {
 public:
  Time Now() const override { return now_; }
  std::unique_ptr<Task> Start(const std::string& name, Step step) override;

  void Advance(Duration duration);

 private:
  class SteppedTask;

  Time now_{};
  std::list<SteppedTask*> tasks_;
};

}  // namespace exporter
