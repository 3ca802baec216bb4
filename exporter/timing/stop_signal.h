#pragma once

#include "exporter/timing/clock.h"
#include "perfcore/io/unique_fd.h"

namespace exporter {

// Turns SIGTERM and SIGINT into something to wait for, and SIGPIPE and SIGXFSZ into the errors of
// the calls that raise them. Make it before any thread.
class StopSignal {
 public:
  StopSignal();

  // Readable once a signal has come.
  int fd() const { return fd_.get(); }

  bool WaitFor(Duration duration) const;

 private:
  perfcore::UniqueFd fd_;
};

}  // namespace exporter
