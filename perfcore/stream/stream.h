#pragma once

#include <optional>

#include "perfcore/report/record.h"

namespace perfcore {

// The records of one OA unit, oldest first. Destroying a live stream frees the unit, and must come
// before destroying its device. Not thread-safe.
class Stream {
 public:
  virtual ~Stream() = default;

  // Never waits or allocates, and gives nothing once it has caught up. The record is valid until
  // the next call. Throws std::system_error or FormatError, after which the stream is of no use.
  virtual std::optional<Record> Next() = 0;

  // Only a recording ends.
  virtual bool ended() const { return false; }
};

}  // namespace perfcore
