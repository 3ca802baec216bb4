#include "perfcore/drivers/xe_stream.h"

#include <fcntl.h>
#include <xf86drm.h>

#include <system_error>

#include "perfcore/drivers/xe_uapi.h"
#include "perfcore/io/file.h"

namespace perfcore {

XeStream::XeStream(UniqueFd fd, size_t report_bytes)
    : file_(std::move(fd)), report_bytes_(report_bytes) {
  // xe takes no flags at open (xe_oa_stream_open_ioctl_locked).
  if (fcntl(file_.fd(), F_SETFD, FD_CLOEXEC) < 0 || fcntl(file_.fd(), F_SETFL, O_NONBLOCK) < 0) {
    ThrowErrno("cannot make the OA stream non-blocking");
  }
}

std::optional<Record> XeStream::Next() {
  // A notice may follow a notice, but must not keep the caller here.
  constexpr int kMaxNotices = 16;
  for (int notices = 0; notices < kMaxNotices; ++notices) {
    const auto bytes = file_.Read();
    if (!bytes.empty()) {
      return Record{.reports = {bytes.data(), bytes.size() / report_bytes_, report_bytes_}};
    }
    if (errno == EAGAIN) break;
    if (errno != EIO) ThrowErrno("cannot read the OA stream");
    if (const auto loss = ReadStatus()) return loss;
  }
  return std::nullopt;
}

// The next read overwrites the status (__xe_oa_read), so this must come first.
std::optional<Record> XeStream::ReadStatus() {
  xe::StreamStatus reply{};
  Control(xe::kIoctlStatus, &reply, "cannot get the OA stream's status");
  if (reply.status == 0) {
    // Linux 6.12 always gives a reason. Without one, reading on would only fail again.
    throw std::system_error(EIO, std::generic_category(), "cannot read the OA stream");
  }
  if ((reply.status & xe::kStatusBufferOverflow) != 0) {
    // Unlike i915, xe leaves old and new reports mixed in the ring until it is enabled again.
    Control(xe::kIoctlDisable, nullptr, "cannot stop the OA stream after an overflow");
    Control(xe::kIoctlEnable, nullptr, "cannot restart the OA stream after an overflow");
    return Record{Record::Kind::kBufferLoss};
  }
  if ((reply.status & xe::kStatusReportLost) != 0) return Record{Record::Kind::kReportLoss};
  return std::nullopt;  // a counter wrapped, as they all do, or a trigger that we do not use
}

void XeStream::Control(unsigned long request, void* argument, const char* attempt) {
  if (drmIoctl(file_.fd(), request, argument) < 0) ThrowErrno(attempt);
}

}  // namespace perfcore
