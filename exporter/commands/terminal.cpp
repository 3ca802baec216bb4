#include "exporter/commands/terminal.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "exporter/text/outside_text.h"

namespace exporter {
namespace {

constexpr Duration kProgressEvery = std::chrono::milliseconds(100);

}  // namespace

void Complain(std::string_view message) {
  fmt::print(stderr, "intel-oa-exporter: {}\n", OneLine(message));
}

void PrintTable(const std::vector<Row>& rows, size_t first_number) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = OneLine(row[i]);
      line += i >= first_number ? fmt::format("{:>{}}  ", cell, widths[i])
                                : fmt::format("{:<{}}  ", cell, widths[i]);
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void PrintJson(const nlohmann::ordered_json& value) {
  fmt::print("{}\n", value.dump(2, ' ', true, nlohmann::json::error_handler_t::replace));
}

Progress::Progress()
    : terminal_(isatty(STDERR_FILENO) != 0), next_(Clock::now() + kProgressEvery) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

bool Progress::Due() { return terminal_ && Clock::now() >= next_; }

void Progress::Show(const std::string& text) {
  fmt::print(stderr, "\r\033[K{}", text);
  shown_ = true;
  next_ = Clock::now() + kProgressEvery;
}

}  // namespace exporter
