#include "exporter/timing/scheduler.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace exporter {
namespace {

class ThreadTask final : public Task {
 public:
  ThreadTask(const std::string& name, Scheduler::Step step)
      : step_(std::move(step)), thread_([this] { Loop(); }) {
    pthread_setname_np(thread_.native_handle(), name.substr(0, 15).c_str());
  }

  ~ThreadTask() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  void Wake() override { Request(); }

  bool RunNow(Duration patience) override {
    const uint64_t request = Request();
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, patience, [&] { return served_ >= request; });
  }

 private:
  uint64_t Request() {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
    return ++requested_;
  }

  void Loop() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      const uint64_t serving = requested_;
      lock.unlock();
      const Time next = step_(Clock::now());
      lock.lock();
      served_ = serving;
      changed_.notify_all();
      changed_.wait_until(lock, next, [&] { return stopping_ || requested_ != served_; });
    }
  }

  Scheduler::Step step_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t requested_ = 0;
  uint64_t served_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Task> ThreadScheduler::Start(const std::string& name, Step step) {
  return std::make_unique<ThreadTask>(name, std::move(step));
}

class SteppedScheduler::SteppedTask final : public Task {
 public:
  SteppedTask(SteppedScheduler& scheduler, Step step)
      : scheduler_(scheduler), step_(std::move(step)), due_(scheduler.now_) {
    scheduler_.tasks_.push_back(this);
  }
  ~SteppedTask() override { scheduler_.tasks_.remove(this); }

  void Wake() override { due_ = scheduler_.now_; }

  bool RunNow(Duration /*patience*/) override {
    due_ = step_(scheduler_.now_);
    return true;
  }

  Time due() const { return due_; }

 private:
  SteppedScheduler& scheduler_;
  Step step_;
  Time due_;
};

std::unique_ptr<Task> SteppedScheduler::Start(const std::string& /*name*/, Step step) {
  return std::make_unique<SteppedTask>(*this, std::move(step));
}

void SteppedScheduler::Advance(Duration duration) {
  const Time end = now_ + duration;
  while (!tasks_.empty()) {
    SteppedTask* next = std::ranges::min(tasks_, {}, &SteppedTask::due);
    if (next->due() > end) break;
    now_ = std::max(now_, next->due());
    next->RunNow({});
  }
  now_ = end;
}

}  // namespace exporter
