#pragma once

#include <string>

#include "exporter/logging/log.h"

namespace exporter {

// Whether one source works. It logs when that changes, however often the source fails.
class Trouble {
 public:
  Trouble(std::string source, std::string gpu) : source_(std::move(source)), gpu_(std::move(gpu)) {}

  // An empty problem is none.
  void Report(const std::string& problem) {
    if (failing_ == !problem.empty()) return;
    failing_ = !failing_;
    log::Write(failing_ ? log::Level::kWarn : log::Level::kInfo,
               source_ + (failing_ ? " cannot be read" : " can be read again"),
               {{"gpu", gpu_}, {"reason", problem}});
  }

  bool failing() const { return failing_; }

 private:
  std::string source_;
  std::string gpu_;
  bool failing_ = false;
};

}  // namespace exporter
