#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "perfcore/metrics/metric_set.h"

namespace perfcore {

// Each distinct counter of a device once, with every set that holds it.
class CounterIndex {
 public:
  struct Place {
    MetricSetPtr set;
    size_t position;  // in set->counters

    const Counter& counter() const { return set->counters[position]; }
  };

  struct Entry {
    std::vector<Place> places;  // never empty, in the order of the sets

    const Counter& counter() const { return places.front().counter(); }
  };

  explicit CounterIndex(std::span<const MetricSetPtr> sets);

  // Sorted by symbol.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace perfcore
