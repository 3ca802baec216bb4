#include "tests/mock/gpu.h"

#include "tests/mock/kernel/kernel.h"
#include "tests/mock/kernel/stream.h"
#include "tests/mock/kernel/sysfs.h"

namespace mock {

const Spec& Gpu::spec() const { return device_.spec; }
const std::string& Gpu::address() const { return device_.address; }
int Gpu::card() const { return device_.card; }
std::filesystem::path Gpu::sysfs() const { return device_.tree.root() / PciFolder(device_); }

void Gpu::SetWorkload(const Workload& workload, std::optional<int> gt) {
  const auto lock = kernel_.Enter();
  // Reports are made late, so those of the old workload have to be made while it is still known.
  const Time now = Now();
  for (Unit& unit : device_.units) {
    if (unit.stream != nullptr) unit.stream->Advance(now);
  }
  device_.activity.SetWorkload(workload, gt, now);
  for (Unit& unit : device_.units) {
    if (unit.stream != nullptr) unit.stream->NoteNewWorkload(now);
  }
}

void Gpu::SetEngineLoad(EngineClass engine, double busy_engines, ClientId client) {
  const auto lock = kernel_.Enter();
  device_.activity.SetEngineLoad(engine, client, busy_engines);
}

void Gpu::SetDeviceMemoryUsed(uint64_t bytes) {
  const auto lock = kernel_.Enter();
  device_.memory_used_bytes = bytes;
}

void Gpu::SetPower(double watts) {
  const auto lock = kernel_.Enter();
  device_.joules.SetRate(watts, Now());
}

void Gpu::SetEnergy(uint64_t microjoules) {
  const auto lock = kernel_.Enter();
  device_.joules.SetValue(static_cast<double>(microjoules) / 1e6, Now());
}

void Gpu::OverrideAttribute(const std::string& path, std::optional<std::string> text) {
  const auto lock = kernel_.Enter();
  const std::string prefix = "hwmon/";
  device_.tree.Override(path.starts_with(prefix) ? HwmonFolder(device_) / path.substr(prefix.size())
                                                 : PciFolder(device_) / path,
                        std::move(text));
}

void Gpu::SetPrivileged(bool has_cap_perfmon) {
  const auto lock = kernel_.Enter();
  device_.privileged = has_cap_perfmon;
}

void Gpu::RefuseNodeOpens(int error) {
  const auto lock = kernel_.Enter();
  device_.node_open_error = error;
}

void Gpu::RefuseConfigs(bool refuse, const std::string& uuid) {
  const auto lock = kernel_.Enter();
  device_.refused_uuid = refuse ? std::optional(uuid) : std::nullopt;
}

bool Gpu::HoldUnit(bool hold, int unit) {
  const auto lock = kernel_.Enter();
  Unit& target = device_.units.at(unit);
  if (target.stream != nullptr) return !hold;
  if (target.held != hold) device_.activity.Hold(target.gt, hold ? 1 : -1);
  target.held = hold;
  return true;
}

void Gpu::InterruptIoctls(int count) {
  const auto lock = kernel_.Enter();
  device_.ioctls_to_interrupt = count;
}

void Gpu::InterruptReads(int count) {
  const auto lock = kernel_.Enter();
  device_.reads_to_interrupt = count;
}

void Gpu::LoseReports(std::chrono::nanoseconds gap, int unit) {
  const auto lock = kernel_.Enter();
  if (Stream* open = device_.units.at(unit).stream) open->LoseReports(gap);
}

void Gpu::OverflowBuffer(int unit) {
  const auto lock = kernel_.Enter();
  if (Stream* open = device_.units.at(unit).stream) open->Overflow();
}

void Gpu::SignalCounterOverflow(int unit) {
  const auto lock = kernel_.Enter();
  if (Stream* open = device_.units.at(unit).stream) open->SignalCounterOverflow();
}

void Gpu::JumpTimestamp(std::chrono::nanoseconds by, int unit) {
  const auto lock = kernel_.Enter();
  if (Stream* open = device_.units.at(unit).stream) open->JumpTimestamp(by);
}

void Gpu::Reset() {
  const auto lock = kernel_.Enter();
  device_.SilenceStreams();
}

void Gpu::RemoveConfigs() {
  const auto lock = kernel_.Enter();
  while (!device_.configs.empty()) device_.RemoveConfig(device_.configs.begin()->first);
}

uint64_t Gpu::AddConfig(const std::string& uuid, const std::vector<Register>& registers) {
  const auto lock = kernel_.Enter();
  return device_.AddConfig({.uuid = uuid, .registers = registers});
}

void Gpu::SetAutosuspendDelay(std::chrono::milliseconds delay) {
  const auto lock = kernel_.Enter();
  device_.activity.SetAutosuspendDelay(delay);
}

bool Gpu::suspended() const {
  const auto lock = kernel_.Enter();
  return device_.activity.Suspended();
}

uint64_t Gpu::wakeups() const {
  const auto lock = kernel_.Enter();
  return device_.activity.wakeups();
}

uint64_t Gpu::waking_accesses() const {
  const auto lock = kernel_.Enter();
  return device_.activity.waking_accesses();
}

std::vector<Config> Gpu::configs() const {
  const auto lock = kernel_.Enter();
  std::vector<Config> result;
  result.reserve(device_.configs.size());
  for (const auto& [id, config] : device_.configs) result.push_back(config);
  return result;
}

std::optional<StreamInfo> Gpu::stream(int unit) const {
  const auto lock = kernel_.Enter();
  const Stream* open = device_.units.at(unit).stream;
  return open != nullptr ? std::optional(open->Describe()) : std::nullopt;
}

UnitTotals Gpu::totals(int unit) const {
  const auto lock = kernel_.Enter();
  const Unit& target = device_.units.at(unit);
  if (target.stream != nullptr) target.stream->Advance(Now());
  return target.totals;
}

int Gpu::open_nodes() const {
  const auto lock = kernel_.Enter();
  return device_.open_nodes;
}

uint64_t Gpu::node_opens() const {
  const auto lock = kernel_.Enter();
  return device_.node_opens;
}

int Gpu::open_pmu_events() const {
  const auto lock = kernel_.Enter();
  return device_.open_pmu_events;
}

std::chrono::nanoseconds Gpu::engine_time(EngineClass engine) const {
  const auto lock = kernel_.Enter();
  const Time now = Now();
  Time total{};
  for (const Engine& each : device_.engines) {
    if (each.engine_class == engine) total += device_.activity.EngineTime(each, now);
  }
  return total;
}

std::chrono::nanoseconds Gpu::engine_time(EngineClass engine, ClientId client) const {
  const auto lock = kernel_.Enter();
  return device_.activity.ClientTime(client, engine, Now());
}

}  // namespace mock
