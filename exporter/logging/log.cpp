#include "exporter/logging/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "exporter/text/outside_text.h"

namespace exporter::log {
namespace {

constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                spdlog::level::err};
constexpr std::array kLevelNames = {"debug", "info", "warn", "error"};

struct Output {
  Output() { Use(Format::kLogfmt); }

  void Use(Format chosen) {
    format = chosen;
    logger.set_pattern(format == Format::kJson ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ"%v})"
                                               : "time=%Y-%m-%dT%H:%M:%S.%eZ%v",
                       spdlog::pattern_time_type::utc);
  }

  spdlog::logger logger{"", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  Format format = Format::kLogfmt;
};

Output& TheOutput() {
  static Output output;
  return output;
}

// With control characters gone, quotes and backslashes are all that either format escapes.
void WriteField(std::ostream& line, Format format, std::string_view key, std::string_view value) {
  const std::string text = OneLine(value);
  if (text.empty()) return;
  if (format == Format::kJson) {
    line << ',' << std::quoted(key) << ':' << std::quoted(text);
  } else if (text.find_first_of(" \"=\\") != std::string::npos) {
    line << ' ' << key << '=' << std::quoted(text);
  } else {
    line << ' ' << key << '=' << text;
  }
}

}  // namespace

void Configure(Level level, Format format) {
  TheOutput().logger.set_level(kLevels.at(static_cast<size_t>(level)));
  TheOutput().Use(format);
}

void Write(Level level, std::string_view message, const Fields& fields) {
  Output& output = TheOutput();
  const auto index = static_cast<size_t>(level);
  if (!output.logger.should_log(kLevels.at(index))) return;
  std::ostringstream line;
  WriteField(line, output.format, "level", kLevelNames.at(index));
  WriteField(line, output.format, "msg", message);
  for (const auto& [key, value] : fields) WriteField(line, output.format, key, value);
  output.logger.log(kLevels.at(index), line.str());
}

}  // namespace exporter::log
