#include "exporter/collectors/client_ledger.h"

namespace exporter {
namespace {

// A client may pass to a process that is not searched for this long, and must not start anew then.
constexpr Duration kRemembered = std::chrono::minutes(2);

}  // namespace

std::vector<ClientUse> ClientLedger::Update(Time now, std::span<const Client* const> clients,
                                            double cycle_hz, Duration scan_took) {
  std::vector<ClientUse> uses;
  uses.reserve(clients.size());
  for (const Client* client : clients) {
    const auto [entry, is_new] =
        accounts_.try_emplace(client->info.client_id, Account{.last_gain = now - kRemembered});
    Account& account = entry->second;
    ClientUse& use = uses.emplace_back(
        ClientUse{client, {}, is_new && client->predates_us, now - account.last_gain});
    for (const FdInfo::Engine& engine : client->info.engines) {
      if (!engine.busy) continue;
      uint64_t& highest = account.highest[engine.name];
      const uint64_t gain = std::max(*engine.busy, highest) - highest;
      highest += gain;
      if (gain > 0) account.last_gain = now - scan_took;
      use.seconds.emplace_back(engine.name,
                               static_cast<double>(gain) / (engine.in_cycles ? cycle_hz : 1e9));
    }
    account.last_seen = now;
  }
  std::erase_if(accounts_,
                [&](const auto& entry) { return now - entry.second.last_seen > kRemembered; });
  return uses;
}

}  // namespace exporter
