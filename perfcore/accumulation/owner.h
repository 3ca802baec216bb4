#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace perfcore {

// Whose an interval is. A hardware context id is not a process, and with execlists it is only
// the slot that a context ran in.
class Owner {
 public:
  static constexpr Owner Context(uint32_t id) { return Owner(id); }
  static constexpr Owner Idle() { return Owner(kFirstSpecial); }
  static constexpr Owner Unknown() { return Owner(kFirstSpecial + 1); }
  // For callers that pool contexts. The accumulator never gives it.
  static constexpr Owner Other() { return Owner(kFirstSpecial + 2); }

  constexpr Owner() : Owner(Unknown()) {}

  constexpr bool is_context() const { return value_ < kFirstSpecial; }
  constexpr uint32_t id() const { return value_; }

  // "0x1a0", "idle", "unknown" or "other".
  std::string Name() const;

  auto operator<=>(const Owner&) const = default;

 private:
  static constexpr uint32_t kFirstSpecial = 0xffff'fff0;

  explicit constexpr Owner(uint32_t value) : value_(value) {}

  uint32_t value_;
};

}  // namespace perfcore
