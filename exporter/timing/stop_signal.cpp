#include "exporter/timing/stop_signal.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <csignal>

#include "perfcore/io/file.h"

namespace exporter {

StopSignal::StopSignal() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  fd_ = perfcore::UniqueFd(signalfd(-1, &signals, SFD_CLOEXEC));
  if (!fd_) perfcore::ThrowErrno("cannot wait for signals");
}

bool StopSignal::WaitFor(Duration duration) const {
  pollfd entry{fd(), POLLIN, 0};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
  return poll(&entry, 1, static_cast<int>(milliseconds)) > 0;
}

}  // namespace exporter
