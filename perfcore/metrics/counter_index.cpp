#include "perfcore/metrics/counter_index.h"

#include <map>

namespace perfcore {

CounterIndex::CounterIndex(std::span<const MetricSetPtr> sets) {
  std::map<std::string_view, Entry> by_symbol;
  for (const MetricSetPtr& set : sets) {
    for (size_t position = 0; position < set->counters.size(); ++position) {
      by_symbol[set->counters[position].symbol].places.push_back({set, position});
    }
  }
  for (auto& [symbol, entry] : by_symbol) entries_.push_back(std::move(entry));
}

}  // namespace perfcore
