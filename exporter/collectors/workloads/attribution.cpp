#include "exporter/collectors/workloads/attribution.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

namespace exporter {
namespace {

using namespace std::chrono_literals;

// Engine time and OA's busy time never agree exactly. This much of the one explains the other.
constexpr double kCovered = 0.9;

// Claims below this part of the busy time do not get all of it: someone unseen ran as well.
constexpr double kLeastCoverage = 0.25;

// OA reports reach the sampler up to this much later than fdinfo's figures reach us.
constexpr double kLagSeconds = 0.15;

// What rounding leaves over must not make a window shared.
constexpr double kRounding = 1e-9;

// After one late report, wait for that workload's reports for this long.
constexpr Duration kLumpyFor = 5min;

double Sum(const std::map<Attribution::Claimant, double>& claims) {
  double sum = 0;
  for (const auto& [claimant, seconds] : claims) sum += seconds;
  return sum;
}

}  // namespace

double Attribution::Window::Unclaimed() const {
  const double wanted = busy.value_or(seconds);
  return claimed >= kCovered * wanted ? 0 : wanted - claimed;
}

void Attribution::Window::Claim(Claimant claimant, double amount) {
  if (amount < kRounding) return;
  claims[claimant] += amount;
  claimed += amount;
}

void Attribution::Update(Time now, OaWindow counters, const std::map<Claimant, double>& claims,
                         const Pay& pay) {
  const Time previous =
      std::exchange(last_update_, now).value_or(now - ToDuration(Seconds(counters.seconds())));
  const Duration lag_gained = counters.lag - std::exchange(lag_, counters.lag);
  const double seconds = std::max(0.0, Seconds(now - previous - lag_gained).count());
  // A window without counters stays too, or time from during a pause would claim other windows.
  const auto busy = counters.Rate(kBusy);
  const double sampled = counters.seconds();
  windows_.push_back(
      {std::move(counters), now, seconds, busy ? std::optional(*busy * sampled) : std::nullopt});

  TakeOverflow();
  // Once the OA reports have caught up with the previous scan, nothing more comes for it.
  if (Seconds(now - previous).count() >= LagSeconds()) overflow_.clear();

  // Those who reported last are surest of when they ran, and so choose first.
  std::erase_if(habits_, [&](const auto& habit) { return !claims.contains(habit.first); });
  std::vector<std::pair<Claimant, double>> order(claims.begin(), claims.end());
  for (const auto& [claimant, amount] : order) habits_.try_emplace(claimant);
  std::ranges::sort(order, std::greater(),
                    [&](const auto& claim) { return habits_[claim.first].last_report; });

  Time awaited_since = now;
  for (const auto& [claimant, amount] : order) {
    Habit& habit = habits_[claimant];
    // After a silence, more than the newest window explains is a lump, and less is new work.
    const bool was_silent = habit.last_report != kLongAgo && habit.last_report < previous;
    if (was_silent && amount > windows_.back().Unclaimed() + LagSeconds()) habit.last_lump = now;
    if (amount > 0) {
      Overlay(claimant, Fill(claimant, amount, habit), habit);
      habit.load = amount / std::max(1.0, Seconds(now - habit.last_report).count());
      habit.last_report = now;
      ForgetOthersTime(habit);
    }
    if (now - habit.last_lump < kLumpyFor)
      awaited_since = std::min(awaited_since, habit.last_report);
  }

  KeepOverflow(claims);

  std::erase_if(windows_, [&](const Window& window) {
    const bool idle = window.busy == 0;
    const bool complete = window.Unclaimed() == 0 && (idle || window.end <= awaited_since);
    if (!complete && now - window.end < kHold) return false;
    Settle(window, pay);
    return true;
  });
}

double Attribution::LagSeconds() const { return kLagSeconds + Seconds(lag_).count(); }

// Claims beyond the newest window's busy time may be for reports that are still to come.
void Attribution::KeepOverflow(const std::map<Claimant, double>& reported) {
  const Window& newest = windows_.back();
  const double excess = newest.claimed - newest.busy.value_or(newest.claimed);
  for (const auto& [claimant, seconds] : newest.claims) {
    // One that has fallen silent was carried here, and goes no further.
    if (excess > 0 && reported.contains(claimant) && reported.at(claimant) > 0) {
      overflow_[claimant] += excess * seconds / newest.claimed;
    }
  }
  const double all = Sum(overflow_);
  for (auto& [claimant, seconds] : overflow_) seconds *= std::min(1.0, LagSeconds() / all);
}

void Attribution::TakeOverflow() {
  Window& newest = windows_.back();
  const double all = Sum(overflow_);
  for (auto& [claimant, seconds] : overflow_) {
    const double fitting = seconds * std::min(1.0, newest.busy.value_or(0) / all);
    newest.Claim(claimant, fitting);
    seconds -= fitting;
  }
  std::erase_if(overflow_, [](const auto& claim) { return claim.second < kRounding; });
}

// What those who have not yet reported for this window will claim, if they go on as before.
double Attribution::ExpectedOfOthers(const Window& window, Claimant claimant) const {
  double load = 0;
  for (const auto& [other, habit] : habits_) {
    if (other != claimant && habit.last_report < window.end) load += habit.load;
  }
  return load * window.seconds;
}

// Spreads engine time evenly over unclaimed busy time, and returns what does not fit. The windows
// since the workload's last report come first, and in them, what others are not expected to need.
// Then comes what its earlier reports left open.
double Attribution::Fill(Claimant claimant, double seconds, const Habit& habit) {
  std::array<std::vector<double>, 3> rooms;
  for (const Window& window : windows_) {
    const bool is_new = window.end > habit.last_report;
    const double room = window.end > habit.open_since ? window.Unclaimed() : 0;
    const double reserved = std::min(room, ExpectedOfOthers(window, claimant));
    rooms[0].push_back(is_new ? room - reserved : 0);
    rooms[1].push_back(is_new ? reserved : 0);
    rooms[2].push_back(is_new ? 0 : room);
  }
  for (const std::vector<double>& room : rooms) {
    const double all = std::reduce(room.begin(), room.end());
    if (all <= 0) continue;
    const double fitting = std::min(seconds, all);
    auto part = room.begin();
    for (Window& window : windows_) window.Claim(claimant, fitting * *part++ / all);
    seconds -= fitting;
  }
  return seconds;
}

// A lump ends between two scans, and so leaves up to one window's time open for the next lump.
// If more is open, someone else ran.
void Attribution::ForgetOthersTime(Habit& habit) const {
  double open = 0;
  for (const Window& window : windows_) {
    if (window.end > habit.open_since) open += window.Unclaimed();
  }
  const Window& newest = windows_.back();
  if (open > newest.busy.value_or(newest.seconds) + kLagSeconds)
    habit.open_since = habit.last_report;
}

// Engine time that does not fit ran beside another's work, and goes to the newest windows.
void Attribution::Overlay(Claimant claimant, double seconds, const Habit& habit) {
  // Unless it is too much for the newest, and its OA reports may be still to come.
  const double ahead = std::clamp(seconds - windows_.back().busy.value_or(0), 0.0, LagSeconds());
  if (ahead > 0) overflow_[claimant] += ahead;
  seconds -= ahead;

  auto eligible =
      windows_ | std::views::reverse |
      std::views::take_while([&](const Window& window) { return window.end > habit.last_report; });
  double busy = 0;
  for (Window& window : eligible) {
    const double part = std::min(seconds, window.busy.value_or(0));
    window.Claim(claimant, part);
    seconds -= part;
    busy += window.busy.value_or(0);
  }
  // Several engines at once.
  if (busy == 0) return;
  for (Window& window : eligible) window.Claim(claimant, seconds * window.busy.value_or(0) / busy);
}

void Attribution::Settle(const Window& window, const Pay& pay) {
  const double whole = std::max(window.claimed, kLeastCoverage * window.busy.value_or(0));
  for (const auto& [claimant, seconds] : window.claims)
    pay(claimant, window.counters, seconds / whole);

  const double sampled = window.counters.seconds();
  const double claimed = window.claims.empty() ? 0 : sampled * (window.claimed / whole);
  (window.claims.size() > 1 ? totals_.shared : totals_.sole) += claimed;
  totals_.none += std::max(0.0, sampled - claimed);
}

}  // namespace exporter
