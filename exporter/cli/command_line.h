#pragma once

#include <string>
#include <vector>

#include "exporter/commands/commands.h"

namespace exporter {

struct Invocation {
  Command command = nullptr;  // null once help or the version has been printed
  Options options;
};

// Takes the arguments after the program's name, and the environment. Throws UsageError.
Invocation ParseCommandLine(std::vector<std::string> arguments);

}  // namespace exporter
