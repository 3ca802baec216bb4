#include "perfcore/accumulation/accumulator.h"

#include <algorithm>

#include "perfcore/accumulation/delta_sum.h"
#include "perfcore/accumulation/owner_tracker.h"

namespace perfcore {
namespace {

// With more owners than this a window ends early, which only makes it more exact.
constexpr size_t kMaxOwnersInWindow = 16;

// SumDeltas passes over its reports several times, so they should stay in the first-level cache.
constexpr size_t kMaxRun = 96;
static_assert(kMaxRun <= kMaxReportsInSum);

constexpr double kImpossibleClockHz = 10e9;

}  // namespace

class Accumulator::State {
 public:
  State(const DeviceInfo& device, const OaUnit& unit, Options options, WindowSink& sink)
      : layout_(LayoutOf(*device.platform, unit.kind)),
        sink_(sink),
        timestamp_hz_(static_cast<double>(unit.timestamp_hz)),
        check_clocks_(options.check_clocks && layout_.clocks_slot),
        window_limit_(Ticks(options.window)),
        regular_limit_(options.period_ticks != 0 ? options.period_ticks * 3 / 2 : UINT64_MAX),
        safe_limit_(Ticks(LongestSafeInterval(device, unit))),
        interval_limit_(safe_limit_),
        tracker_(ContextRule::For(*device.platform, unit.kind)) {}

  void Add(const Record& record) {
    switch (record.kind) {
      case Record::Kind::kReports:
        AddReports(record.reports);
        return;
      case Record::Kind::kReportLoss:
        ++statistics_.report_losses;
        break;
      case Record::Kind::kBufferLoss:
        ++statistics_.buffer_losses;
        has_baseline_ = false;
        break;
    }
    tracker_.Forget();
  }

  void CloseWindow() {
    const std::span shares(shares_.data(), owners_);
    if (ClocksAreImpossible(shares)) {
      ++statistics_.gaps;
    } else if (!shares.empty()) {
      sink_.OnWindow(shares);
    }
    owners_ = 0;
    window_ticks_ = 0;
  }

  void LimitInterval(Seconds longest) { interval_limit_ = std::min(safe_limit_, Ticks(longest)); }

  const Statistics& statistics() const { return statistics_; }

 private:
  // Adjacent intervals of one owner that fit in the open window.
  struct Run {
    size_t count = 0;
    uint64_t ticks = 0;
  };

  uint64_t Ticks(Seconds time) const {
    return static_cast<uint64_t>(std::clamp(time.count() * timestamp_hz_, 0.0, 0x1p62));
  }

  void AddReports(const Reports& reports) {
    if (reports.count == 0) return;
    statistics_.reports += reports.count;
    const std::byte* previous = baseline_.data();
    size_t next = 0;
    if (!has_baseline_) {
      previous = reports[next++];
      Advance(tracker_, previous);
      has_baseline_ = true;
    }
    while (next < reports.count) {
      next += AddRun(previous, reports.Slice(next, std::min(kMaxRun, reports.count - next)));
      previous = reports[next - 1];
    }
    std::copy_n(previous, layout_.bytes, baseline_.begin());
  }

  // Applies every rule to the first interval, then takes with it those that need none.
  // Returns how many reports it used.
  size_t AddRun(const std::byte* previous, const Reports& reports) {
    const uint64_t ticks =
        layout_.TicksBetween(layout_.Timestamp(previous), layout_.Timestamp(reports[0]));
    // The kernel signals lost reports ahead of those it has buffered, so this is the only sign
    // of where they are missing.
    if (ticks > regular_limit_ || ticks > interval_limit_) tracker_.Forget();
    const Owner owner = Advance(tracker_, reports[0]);
    if (ticks > interval_limit_) {
      ++statistics_.gaps;
      return 1;
    }

    if (window_ticks_ + ticks > window_limit_) CloseWindow();
    Share& share = ShareOf(owner, previous);
    const Run run = Extend({1, ticks}, owner, reports);

    const uint64_t ticks_so_far = share.ticks();
    SumDeltas(layout_, previous, reports.Slice(0, run.count), share.deltas);
    share.deltas[kTicksSlot] = ticks_so_far + run.ticks;
    share.intervals += run.count;
    share.last_report_id = layout_.Id(reports[run.count - 1]);
    window_ticks_ += run.ticks;
    return run.count;
  }

  Run Extend(Run run, Owner owner, const Reports& reports) {
    while (run.count < reports.count) {
      const std::byte* report = reports[run.count];
      OwnerTracker advanced = tracker_;
      if (Advance(advanced, report) != owner) break;
      // If this report leaves the tracker as it was, so do all that repeat its id and context.
      const size_t end = advanced == tracker_ ? reports.count : run.count + 1;
      const Run longer = TakeRepeats(run, reports.Slice(0, end));
      if (longer.count == run.count) break;
      run = longer;
      tracker_ = advanced;
    }
    return run;
  }

  // Takes the next report and those like it, while their intervals are regular and fit the window.
  Run TakeRepeats(Run run, const Reports& reports) const {
    const uint64_t longest = std::min(regular_limit_, interval_limit_);
    const uint64_t room = window_limit_ - window_ticks_;
    const uint32_t id = layout_.Id(reports[run.count]);
    const uint32_t context = layout_.Context(reports[run.count]);
    for (uint64_t before = layout_.Timestamp(reports[run.count - 1]); run.count < reports.count;
         ++run.count) {
      const std::byte* report = reports[run.count];
      const uint64_t timestamp = layout_.Timestamp(report);
      const uint64_t ticks = layout_.TicksBetween(before, timestamp);
      if (layout_.Id(report) != id || layout_.Context(report) != context) break;
      if (ticks > longest || run.ticks + ticks > room) break;
      run.ticks += ticks;
      before = timestamp;
    }
    return run;
  }

  Owner Advance(OwnerTracker& tracker, const std::byte* report) const {
    return tracker.Advance(layout_.Id(report), layout_.Context(report));
  }

  Share& ShareOf(Owner owner, const std::byte* first_report) {
    for (Share& share : std::span(shares_.data(), owners_)) {
      if (share.owner == owner) return share;
    }
    if (owners_ == shares_.size()) CloseWindow();
    return shares_[owners_++] = {.owner = owner,
                                 .first_timestamp = layout_.Timestamp(first_report),
                                 .first_report_id = layout_.Id(first_report)};
  }

  bool ClocksAreImpossible(std::span<const Share> shares) const {
    if (!check_clocks_) return false;
    return std::ranges::any_of(shares, [&](const Share& share) {
      // Each interval may have lasted almost a tick longer than its timestamps say.
      const double seconds = static_cast<double>(share.ticks() + share.intervals) / timestamp_hz_;
      return static_cast<double>(share.deltas[*layout_.clocks_slot]) > seconds * kImpossibleClockHz;
    });
  }

  const Layout& layout_;
  WindowSink& sink_;
  const double timestamp_hz_;
  const bool check_clocks_;
  const uint64_t window_limit_;
  const uint64_t regular_limit_;  // a longer interval has lost reports
  const uint64_t safe_limit_;
  uint64_t interval_limit_;  // a longer interval is dropped

  OwnerTracker tracker_;
  bool has_baseline_ = false;  // timestamp 0 is a valid time, so the report cannot tell
  alignas(uint64_t) std::array<std::byte, kMaxReportBytes> baseline_{};

  std::array<Share, kMaxOwnersInWindow> shares_;
  size_t owners_ = 0;
  uint64_t window_ticks_ = 0;
  Statistics statistics_;
};

Accumulator::Accumulator(const DeviceInfo& device, const OaUnit& unit, Options options,
                         WindowSink& sink)
    : state_(std::make_unique<State>(device, unit, options, sink)) {}

Accumulator::~Accumulator() = default;

void Accumulator::Add(const Record& record) { state_->Add(record); }

void Accumulator::Flush() { state_->CloseWindow(); }

void Accumulator::LimitInterval(Seconds longest) { state_->LimitInterval(longest); }

const Accumulator::Statistics& Accumulator::statistics() const { return state_->statistics(); }

bool NamesContexts(const Platform& platform, UnitKind unit) {
  return ContextRule::For(platform, unit).valid_bit != 0;
}

}  // namespace perfcore
