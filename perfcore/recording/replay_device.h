#pragma once

#include <cstdint>
#include <optional>

#include "perfcore/recording/reader.h"
#include "perfcore/stream/device.h"

namespace perfcore {

// Plays a recording at the pace of its timestamps. A stream that is closed and opened again goes
// on where it was.
class ReplayDevice final : public Device {
 public:
  // `reader` must outlive the device.
  ReplayDevice(RecordingReader& reader, ElapsedTime elapsed);

  const DeviceInfo& info() const override { return reader_.header().device; }
  Correlation Correlate(const OaUnit& unit) override;

 private:
  class PacedStream;

  std::unique_ptr<Stream> OpenUnit(const MetricSet& set, const StreamOptions& options) override;

  RecordingReader& reader_;
  ElapsedTime elapsed_;
  Reports pending_;
};

}  // namespace perfcore
