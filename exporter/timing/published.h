#pragma once

#include <memory>
#include <mutex>

namespace exporter {

// Hands immutable values from one thread to others. The lock covers one pointer copy, so a reader
// never waits for the writer's work or holds it up.
template <class T>
class Published {
 public:
  void Store(T value) {
    auto next = std::make_shared<const T>(std::move(value));
    const std::lock_guard lock(mutex_);
    value_.swap(next);
  }

  // Never null.
  std::shared_ptr<const T> Load() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const T> value_ = std::make_shared<const T>();
};

}  // namespace exporter
