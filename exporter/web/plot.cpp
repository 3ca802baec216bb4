#include "exporter/web/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "exporter/text/phrases.h"

namespace exporter {
namespace {

constexpr double kWidth = 300;
constexpr double kHeight = 70;

// The pen lifts where nothing was sampled.
std::string PathOf(const History& history, Common counter, double top) {
  std::string path;
  bool drawing = false;
  for (const History::Point& point : history.points) {
    const double value = point.rates[counter];
    if (!std::isnan(value)) {
      const double age = Seconds(history.points.back().time - point.time) / History::kLength;
      path += fmt::format("{}{:.1f} {:.1f}", drawing ? 'L' : 'M', kWidth * (1 - age),
                          kHeight * (1 - std::min(value / top, 1.0)));
    }
    drawing = !std::isnan(value);
  }
  return path;
}

}  // namespace

std::string Plot(const History& history, std::span<const PlotLine> lines) {
  const bool bytes = kCommonCounters[lines.front().counter].kind == perfcore::Counter::Kind::kBytes;
  const auto format = [&](double value) {
    if (std::isnan(value)) return std::string("&ndash;");
    return bytes ? FormatBytes(value) + "/s" : fmt::format("{:.0f}%", 100 * value);
  };
  double top = 1;
  for (const History::Point& point : history.points) {
    for (const PlotLine& line : lines)
      top = bytes ? std::fmax(top, point.rates[line.counter]) : top;
  }

  std::string legend;
  std::string paths;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string path = PathOf(history, lines[i].counter, top);
    if (path.empty()) continue;
    legend += fmt::format(R"(<span class="line{}">{} <b>{}</b></span> )", i, lines[i].label,
                          format(history.points.back().rates[lines[i].counter]));
    paths += fmt::format(R"(<path class="line{}" d="{}"/>)", i, path);
  }
  if (paths.empty()) return "";
  return fmt::format(
      R"(<figure><figcaption>{}</figcaption><svg viewBox="0 0 {} {}" preserveAspectRatio="none" role="img">{}</svg>)"
      "<small>last 5 minutes, 0 to {}</small></figure>",
      legend, kWidth, kHeight, paths, format(top));
}

}  // namespace exporter
