#include "perfcore/simulation/simulated_device.h"

#include "perfcore/accumulation/owner_tracker.h"
#include "perfcore/simulation/counter_bank.h"

namespace perfcore {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr uint64_t kNanosecondsInSecond = 1'000'000'000;

}  // namespace

class SimulatedDevice::ReportSource final : public Stream {
 public:
  ReportSource(const SimulatedDevice& device, const MetricSet& set, int exponent)
      : device_(device),
        layout_(set.layout()),
        rule_(ContextRule::For(*set.device->platform, set.unit_kind)),
        timestamp_hz_(set.unit->timestamp_hz),
        period_ticks_(PeriodTicks(exponent)),
        workload_(device.workload_),
        counters_(set, device.seed_),
        opened_at_(workload_.now()),
        buffer_(kBatch * layout_.bytes) {}

  std::optional<Record> Next() override {
    const Workload::Time now = device_.elapsed_();
    size_t count = 0;
    while (count < kBatch) {
      const Workload::Time timer = NextTimer();
      const Workload::Time event = std::min(timer, workload_.phase().end);
      if (event > now) break;
      const auto job_before = workload_.phase().job;
      workload_.AdvanceTo(event, [&](const Workload::Phase& phase, double seconds) {
        counters_.Run(phase.activity, seconds);
      });

      uint32_t reasons = 0;
      if (event == timer) {
        reasons |= kTimerReason;
        ++timer_reports_;
      }
      if (rule_.valid_bit != 0 && workload_.phase().job != job_before) {
        reasons |= kContextSwitchReason;
      }
      if (reasons != 0) WriteReport(&buffer_[count++ * layout_.bytes], reasons);
    }
    if (count == 0) return std::nullopt;
    return Record{.reports = {buffer_.data(), count, layout_.bytes}};
  }

 private:
  static constexpr size_t kBatch = 64;

  Workload::Time NextTimer() const {
    const Wide ticks = Wide{timer_reports_ + 1} * period_ticks_;
    return opened_at_ + Workload::Time(ticks * kNanosecondsInSecond / timestamp_hz_);
  }

  void WriteReport(std::byte* report, uint32_t reasons) const {
    const Workload::Phase& phase = workload_.phase();
    const bool names_context =
        phase.job && (reasons & rule_.setting_reasons) == rule_.setting_reasons;
    const auto ratio = static_cast<uint32_t>(phase.activity.frequency_hz * 3 / 50e6);
    counters_.WriteReport(report, reasons | ratio | (names_context ? rule_.valid_bit : 0),
                          device_.TicksAt(workload_.now(), timestamp_hz_),
                          phase.job ? workload_.jobs()[*phase.job].context : 0);
  }

  const SimulatedDevice& device_;
  const Layout& layout_;
  ContextRule rule_;
  uint64_t timestamp_hz_;
  uint64_t period_ticks_;
  Workload workload_;
  CounterBank counters_;
  Workload::Time opened_at_;
  uint64_t timer_reports_ = 0;
  std::vector<std::byte> buffer_;
};

SimulatedDevice::SimulatedDevice(DeviceInfo info, Workload workload, uint64_t seed,
                                 ElapsedTime elapsed)
    : info_(std::move(info)),
      workload_(std::move(workload)),
      seed_(seed),
      elapsed_(std::move(elapsed)) {}

uint64_t SimulatedDevice::TicksAt(Workload::Time time, uint64_t hz) const {
  const Workload::Time powered_for = time + std::chrono::seconds(seed_ % 1000);
  return static_cast<Wide>(powered_for.count()) * hz / kNanosecondsInSecond;
}

Correlation SimulatedDevice::Correlate(const OaUnit& unit) {
  const Workload::Time now = elapsed_();
  return {static_cast<uint64_t>(now.count()), TicksAt(now, info_.FindGt(unit.gt)->cs_timestamp_hz)};
}

std::unique_ptr<Stream> SimulatedDevice::OpenUnit(const MetricSet& set,
                                                  const StreamOptions& options) {
  workload_.AdvanceTo(elapsed_(), [](const Workload::Phase&, double) {});
  return std::make_unique<ReportSource>(*this, set, options.exponent);
}

}  // namespace perfcore
