#pragma once

#include <string>
#include <utility>

#include "exporter/logging/log.h"

namespace exporter {

// Whether one source works. It logs when that changes, however often the source fails.
class Trouble {
 public:
  Trouble(std::string source, std::string gpu) : source_(std::move(source)), gpu_(std::move(gpu)) {}

  // An empty problem is none.
  void Report(const std::string& problem) {
    if (std::exchange(problem_, problem).empty() == problem.empty()) return;
    log::Write(failing() ? log::Level::kWarn : log::Level::kInfo,
               source_ + (failing() ? " cannot be read" : " can be read again"),
               {{"gpu", gpu_}, {"reason", problem}});
  }

  bool failing() const { return !problem_.empty(); }
  const std::string& problem() const { return problem_; }

 private:
  std::string source_;
  std::string gpu_;
  std::string problem_;
};

}  // namespace exporter
