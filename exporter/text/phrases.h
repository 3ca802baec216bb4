#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>

namespace exporter {

// "a, b, c", or past `most` of them "a, b and 7 more".
std::string JoinNames(std::span<const std::string> names, size_t most = SIZE_MAX);

// "6.83ms", "1.5s".
std::string FormatDuration(std::chrono::duration<double> duration);

// "412 kB", "12.3 GB".
std::string FormatBytes(double bytes);

}  // namespace exporter
