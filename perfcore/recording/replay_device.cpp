#include "perfcore/recording/replay_device.h"

#include <system_error>

#include "perfcore/metrics/metric_set.h"
#include "perfcore/report/period.h"

namespace perfcore {

class ReplayDevice::PacedStream final : public Stream {
 public:
  PacedStream(ReplayDevice& device, const MetricSet& set)
      : device_(device),
        layout_(set.layout()),
        timestamp_hz_(static_cast<double>(set.unit->timestamp_hz)),
        played_(device.elapsed_()) {}

  std::optional<Record> Next() override {
    Reports& pending = device_.pending_;
    if (pending.count == 0) {
      const auto record = device_.reader_.Next();
      if (!record || record->kind != Record::Kind::kReports) return record;
      pending = record->reports;
    }
    const Seconds now = device_.elapsed_();
    size_t due = 0;
    for (; due < pending.count; ++due) {
      const uint64_t timestamp = layout_.Timestamp(pending[due]);
      const uint64_t ticks = layout_.TicksBetween(previous_.value_or(timestamp), timestamp);
      const Seconds wait(static_cast<double>(ticks) / timestamp_hz_);
      // Nobody wants to sit through a timestamp that jumped.
      const Seconds at = played_ + (wait < kLongestWait ? wait : Seconds(0));
      if (at > now) break;
      played_ = at;
      previous_ = timestamp;
    }
    if (due == 0) return std::nullopt;
    const Record record{.reports = pending.Slice(0, due)};
    pending = due < pending.count ? pending.Slice(due, pending.count - due) : Reports();
    return record;
  }

  bool ended() const override { return device_.reader_.ended(); }

 private:
  static constexpr Seconds kLongestWait{30};

  ReplayDevice& device_;
  const Layout& layout_;
  double timestamp_hz_;
  Seconds played_;
  std::optional<uint64_t> previous_;
};

ReplayDevice::ReplayDevice(RecordingReader& reader, ElapsedTime elapsed)
    : reader_(reader), elapsed_(std::move(elapsed)) {}

Correlation ReplayDevice::Correlate(const OaUnit& /*unit*/) {
  throw std::system_error(ENOTSUP, std::generic_category(), "a recording has no clock to read");
}

std::unique_ptr<Stream> ReplayDevice::OpenUnit(const MetricSet& set,
                                               const StreamOptions& /*options*/) {
  return std::make_unique<PacedStream>(*this, set);
}

}  // namespace perfcore
