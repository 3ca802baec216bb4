#include "exporter/collectors/device.h"

#include <algorithm>
#include <system_error>

namespace exporter {
namespace {

using namespace std::chrono_literals;

constexpr double kImpossibleWatts = 2'000;

}  // namespace

double DeviceCollector::Counter::Follow(Time now, double reading, double most_per_second) {
  const double most = most_per_second * Seconds(std::max(now - read_at, 2 * kInterval)).count();
  // A reading that fell has wrapped or restarted, and so counts from zero. One that leapt has
  // done so in the kernel, which takes a register that lost power for one that wrapped.
  const bool fell = reading < last_reading;
  double gain = fell ? reading : reading - last_reading;
  if (gain > (fell || slept ? most / 10 : most)) gain = 0;
  total += gain;
  last_reading = reading;
  read_at = now;
  slept = false;
  return gain;
}

void DeviceCollector::Update(Time now, Hardware& hardware, perfcore::Device* device, Power power,
                             bool may_wake) {
  // Time asleep is no excuse for a leap in energy: it is when the register loses power.
  const Duration elapsed = now - std::exchange(last_update_, now);
  if (power.state == Power::State::kSuspended) {
    for (auto& [sensor, counter] : energy_) {
      counter.read_at += elapsed;
      counter.slept = true;
    }
  }

  const bool full = may_wake && Due(now);
  // What was read of a GPU that has fallen asleep since is no longer true.
  const bool asleep = power.state == Power::State::kSuspended && now >= next_reading_;
  if (!full && !asleep) return;
  next_reading_ = now + kInterval - 500ms;
  if (full) next_full_reading_ = next_reading_;

  Vitals vitals = Read(hardware, device, full);
  FollowEnergy(now, vitals);
  FollowSleep(now, vitals);
  if (!full && vitals_) {
    vitals.power_limit_watts = vitals_->power_limit_watts;
    for (const auto& [region, memory] : vitals_->memory)
      vitals.memory[region] = {memory.size_bytes};
  }
  vitals_ = std::make_shared<const Vitals>(std::move(vitals));
}

// A wedged xe refuses every ioctl (xe_drm_ioctl), and that is when its sensors are of interest.
Vitals DeviceCollector::Read(Hardware& hardware, perfcore::Device* device, bool may_wake) {
  try {
    problem_.clear();
    return hardware.ReadVitals(may_wake, device);
  } catch (const std::system_error& error) {
    problem_ = error.what();
    return hardware.ReadVitals(may_wake, nullptr);
  }
}

void DeviceCollector::FollowEnergy(Time now, Vitals& vitals) {
  std::map<std::string, double> gains;
  for (const auto& [sensor, joules] : vitals.energy_joules) {
    // A failed read gives 0 and no error (xe_hwmon_energy_get), as does a sensor that never counts.
    if (joules == 0) continue;
    const auto [counter, is_new] = energy_.try_emplace(sensor, Counter{joules, joules, now});
    gains[sensor] = counter->second.Follow(now, joules, kImpossibleWatts);
  }
  const std::string whole = energy_.contains("card") ? "card" : "pkg";
  if (energy_.contains(whole)) {
    device_joules_ = device_joules_ ? *device_joules_ + gains[whole] : energy_[whole].total;
  }
  vitals.device_energy_joules = device_joules_;
  vitals.energy_joules.clear();
  for (const auto& [sensor, counter] : energy_) vitals.energy_joules[sensor] = counter.total;
}

void DeviceCollector::FollowSleep(Time now, Vitals& vitals) {
  for (auto& [id, gt] : vitals.gts) {
    if (const auto seconds = gt.sleep_seconds) {
      sleep_.try_emplace(id, Counter{*seconds, *seconds, now})
          .first->second.Follow(now, *seconds, 10);
    }
    if (sleep_.contains(id)) gt.sleep_seconds = sleep_[id].total;
  }
}

}  // namespace exporter
