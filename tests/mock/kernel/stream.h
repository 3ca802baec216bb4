// What both drivers' OA streams share: the unit writing into its ring, and the poll timer.
// Reports are made when somebody looks, as if the hardware had written them on time.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "tests/mock/kernel/device.h"

namespace mock {

class Stream : public File {
 public:
  Stream(Device& device, Unit& unit, const Config& config, Layout layout, StreamInfo info);
  ~Stream() override;

  bool Readable() override;
  std::optional<Time> NextTimer() const override;

  // Writes every report that is due, and lets the poll timer fire.
  void Advance(Time now);
  void NoteNewWorkload(Time now) { next_phase_ = now; }
  StreamInfo Describe() const;

  void LoseReports(Time gap);
  void Overflow();
  void SignalCounterOverflow() { status_ |= kCounterOverflow; }
  void JumpTimestamp(Time by);
  void Silence();

 protected:
  // The bits of the OASTATUS register, numbered as xe passes them on.
  enum Status : uint64_t { kReportLost = 1, kBufferOverflow = 2, kCounterOverflow = 4 };

  void Enable();
  void Disable();
  // Returns the id of the configuration before.
  int64_t Program(const Config& config);

  // oa_buffer_check_unlocked(): shows the reader all but the newest report. True if that is enough
  // to wake it.
  bool CheckTail();
  bool HasReport() const { return head_ < tail_; }
  std::span<const std::byte> TakeReport();

  Device& device_;
  Unit& unit_;
  StreamInfo info_;
  const size_t report_size_;
  uint64_t status_ = 0;
  bool pollin_ = false;

 private:
  void Generate(Time until);
  void SkipTo(Time until);
  void Emit(uint32_t reason, Time time, uint64_t timestamp);
  ReportHeader HeaderOf(uint32_t reason, Time time, uint64_t timestamp) const;
  void MarkOverflow();
  int64_t period_ticks() const { return int64_t{2} << info_.exponent.value_or(0); }
  Time NextTimerReport() const;
  std::byte* Slot(uint64_t report) { return &ring_[report % capacity_ * report_size_]; }

  const Timeline& timeline_;
  Counters counters_;
  uint64_t config_id_ = 0;

  // Positions count reports since the last enable: read <= shown to the reader <= written.
  const size_t capacity_;
  std::unique_ptr<std::byte[]> ring_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
  uint64_t written_ = 0;
  // Set once the writer has lapped the reader: a report of the earlier lap.
  std::vector<std::byte> stale_report_;

  int64_t next_timer_tick_ = 0;  // Since the device was plugged in.
  Time next_phase_{};
  Time next_poll_{};
  std::optional<uint32_t> context_;
  uint32_t last_context_ = 0;

  Time losing_until_{};
  int64_t timestamp_jump_ = 0;
  bool silent_ = false;
};

}  // namespace mock
