#pragma once

#include <string>
#include <vector>

#include "tests/mock/gpu.h"

// Small metric sets for the mock's GPUs, as a user might write them.
namespace test {

struct OwnCounter {
  std::string symbol;
  std::string name;
  std::string units;
  std::string equation;
};

struct OwnSet {
  std::string name;
  std::string uuid;
  std::string format;
  std::vector<OwnCounter> counters;
  std::vector<mock::Register> mux, boolean, flex;
};

// For Gen9 to Meteor Lake. These two count EU activity and stalls in each other's places, so the
// reports of one give wrong rates under the equations of the other. Only Straight has the gauge
// active_per_stall and the counter cs_threads_total, and only Crossed has ps_threads_total.
OwnSet Straight(const std::string& name = "Straight");
OwnSet Crossed();

// Named ComputeBasic, and so the default.
OwnSet HaswellBasic();
OwnSet BattlemageBasic();

// A set for the media unit that has this register. Its media_events_total gains one for every 256
// busy clocks.
OwnSet Media(const std::string& name, uint32_t unit_register);

std::string Xml(const std::vector<OwnSet>& sets);

}  // namespace test
