#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "perfcore/device/device_info.h"
#include "perfcore/report/layout.h"
#include "perfcore/stream/stream.h"

namespace perfcore {

// Reads a file of i915-perf-recorder or xe-perf-recorder, of any size, in constant memory.
// Errors are FormatError or std::system_error, and name the file.
class RecordingReader final : public Stream {
 public:
  struct Header {
    // With one main GT and, for a media recording, a media GT with every kind of unit.
    DeviceInfo device;
    bool media = false;
    std::string set_name;
    std::string set_uuid;
    // The distance between adjacent timer reports. 0 if the first 256 KiB hold no two.
    uint64_t period_ticks = 0;
  };

  explicit RecordingReader(const std::string& path);
  RecordingReader(std::unique_ptr<std::istream> input, std::string name);

  const Header& header() const { return header_; }

  // Gives nothing only at the end.
  std::optional<Record> Next() override;
  bool ended() const override { return ended_; }

  uint64_t position() const { return bytes_read_ - unread_.size(); }

  // At the end: the size of a last record that was cut off, else 0.
  size_t cut_off_bytes() const { return ended_ ? unread_.size() : 0; }

 private:
  bool Refill();
  void ReadHeader();
  void Describe(Driver flavour, std::span<const std::byte> device,
                std::span<const std::byte> topology);
  uint64_t MeasurePeriod() const;

  std::unique_ptr<std::istream> input_;
  std::string name_;
  std::vector<std::byte> buffer_;
  std::span<const std::byte> unread_;
  uint64_t bytes_read_ = 0;
  bool ended_ = false;
  Header header_;
  const Layout* layout_ = nullptr;
};

}  // namespace perfcore
