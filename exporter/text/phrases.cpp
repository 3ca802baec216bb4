#include "exporter/text/phrases.h"

#include <fmt/core.h>

#include <array>

namespace exporter {

std::string JoinNames(std::span<const std::string> names, size_t most) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i == most) return fmt::format("{} and {} more", text, names.size() - most);
    text += (i == 0 ? "" : ", ") + names[i];
  }
  return text;
}

std::string FormatDuration(std::chrono::duration<double> duration) {
  const double seconds = duration.count();
  if (seconds < 0.9995e-3) return fmt::format("{:.3g}us", seconds * 1e6);
  if (seconds < 0.9995) return fmt::format("{:.3g}ms", seconds * 1e3);
  return seconds < 100 ? fmt::format("{:.3g}s", seconds) : fmt::format("{:.0f}s", seconds);
}

std::string FormatBytes(double bytes) {
  constexpr std::array kUnits = {"B", "kB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

}  // namespace exporter
