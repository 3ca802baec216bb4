#include "exporter/control/handler.h"

#include <fmt/core.h>

#include <algorithm>

#include "exporter/text/phrases.h"

namespace exporter::control {
namespace {

void VerifyGpus(const Request& request, const FleetSnapshot& snapshot) {
  std::vector<std::string> known;
  known.reserve(snapshot.gpus.size());
  for (const GpuSnapshot& gpu : snapshot.gpus) known.push_back(gpu.identity.address);
  for (const std::string& gpu : request.gpus) {
    if (std::ranges::find(known, gpu) != known.end()) continue;
    throw std::runtime_error(fmt::format("the exporter has no GPU {}; it has {}", gpu,
                                         known.empty() ? "none" : JoinNames(known)));
  }
}

Reply Pause(const Request& request, Fleet& fleet, Time now, std::optional<Pauses::Id>& held) {
  constexpr double kYear = 366 * 86400;
  const bool timed = request.seconds > 0 && request.seconds <= kYear;
  const Pauses::Id id = fleet.pauses().Add(
      request.gpus, timed ? now + ToDuration(Seconds(request.seconds)) : Time::max(),
      request.while_connected, now);
  const bool collectors_obeyed = fleet.ApplyPauses();
  // A GPU that hangs matters only if it is one of those asked for.
  for (const GpuSnapshot& gpu : fleet.Snapshot().gpus) {
    const std::string& address = gpu.identity.address;
    if (!gpu.oa || !fleet.pauses().Covers(address, now)) continue;
    if (gpu.oa->taken >= now && std::ranges::none_of(gpu.oa->units, &UnitSnapshot::open)) continue;
    fleet.pauses().Remove(id);
    throw std::runtime_error("the stream of " + address + " could not be closed; see dmesg");
  }
  if (request.while_connected) held = id;
  if (!collectors_obeyed) {
    return {.message =
                "paused, but the collectors are stuck in the kernel, so an unbind is not safe"};
  }
  return {.message = timed ? "paused for " + FormatDuration(Seconds(request.seconds))
                           : "paused until resumed"};
}

Reply Resume(const Request& request, Fleet& fleet) {
  const size_t commands = fleet.pauses().Resume(request.gpus);
  fleet.ApplyPauses();
  if (commands == 0) return {.message = "resumed"};
  return {.message = fmt::format("still paused until the end of {} running command{}", commands,
                                 commands == 1 ? "" : "s")};
}

Reply Describe(const FleetSnapshot& snapshot) {
  Reply reply;
  for (const GpuSnapshot& gpu : snapshot.gpus) {
    if (!gpu.oa || gpu.identity.source != Source::kLive) continue;
    for (const UnitSnapshot& unit : gpu.oa->units) {
      reply.units.push_back({gpu.identity.address, unit.gt, std::string(NameOf(unit.kind)),
                             std::string(NameOf(unit.status.state))});
    }
  }
  return reply;
}

}  // namespace

Reply Handle(const Request& request, Fleet& fleet, std::optional<Pauses::Id>& held) {
  if (!fleet.Snapshot().ready) fleet.Refresh();
  const FleetSnapshot snapshot = fleet.Snapshot();
  VerifyGpus(request, snapshot);
  if (request.command == "pause") return Pause(request, fleet, snapshot.time, held);
  if (request.command == "resume") return Resume(request, fleet);
  if (request.command == "status") return Describe(snapshot);
  if (request.command != "mark") throw std::runtime_error("no command '" + request.command + "'");
  fleet.Mark(request.marker);
  return {};
}

}  // namespace exporter::control
