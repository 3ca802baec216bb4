#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exporter/commands/options.h"

namespace exporter {

// One flag that all commands share. Each has an environment variable, which the flag overrides.
struct Flag {
  std::string group;
  std::string name;           // without its dashes
  std::string value_name;     // empty for a switch, which --no-NAME turns off
  std::string default_value;  // as the help shows it
  std::string help;
  // Throws std::invalid_argument.
  std::function<void(Options&, const std::string& value)> apply;
  bool repeatable = false;  // also as a list with commas

  std::string Variable() const;
};

const std::vector<Flag>& SharedFlags();

// Fills in the defaults that depend on the machine, and refuses flags that contradict each other.
// Throws UsageError.
void Complete(Options& options);

}  // namespace exporter
