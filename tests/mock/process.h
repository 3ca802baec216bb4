// A child process that cannot outlive its test.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mock {

// For use from one thread at a time.
class Process {
 public:
  // Looks argv[0] up in PATH, and throws if it cannot be started. `environment` holds NAME=value
  // settings on top of this process's own; of two with one name, the later wins.
  explicit Process(const std::vector<std::string>& argv,
                   const std::vector<std::string>& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();  // Kills the child if it still runs.

  static bool IsInstalled(std::string_view program);

  int pid() const { return pid_; }
  void Signal(int signal) const;

  // The exit status, or 128 plus the signal that ended it; nothing if it still runs at the end.
  std::optional<int> Wait(std::chrono::milliseconds timeout = std::chrono::seconds(30));

  // All that it has written so far.
  std::string Stdout() const;
  std::string Stderr() const;

 private:
  int stdout_fd_;
  int stderr_fd_;
  int pid_ = 0;
  std::optional<int> status_;
};

// The command line of IGT's recorder. It makes a pipe at one fixed path, so two must take turns.
inline std::vector<std::string> IgtRecorder(const std::string& set,
                                            const std::string& period_seconds,
                                            const std::string& file) {
  const std::string program = "/usr/bin/i915-perf-recorder";
  return {"flock", "--no-fork", program, program, "-m", set, "-p", period_seconds, "-o", file};
}

}  // namespace mock
