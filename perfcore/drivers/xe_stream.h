#pragma once

#include "perfcore/drivers/drm_device.h"

namespace perfcore {

// xe gives bare reports, and tells of losses by failing a read with EIO.
class XeStream final : public Stream {
 public:
  XeStream(UniqueFd fd, size_t report_bytes);

  std::optional<Record> Next() override;

 private:
  std::optional<Record> ReadStatus();
  void Control(unsigned long request, void* argument, const char* attempt);

  StreamFile file_;
  size_t report_bytes_;
};

}  // namespace perfcore
