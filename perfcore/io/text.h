#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfcore {

inline constexpr std::string_view kWhitespace = " \t\r\n";

std::string_view Trim(std::string_view text);

// The non-empty pieces between any of `separators`.
std::vector<std::string_view> Split(std::string_view text, std::string_view separators);

std::string Lower(std::string_view text);

// Digits of `base` and nothing else.
std::optional<uint64_t> ParseDigits(std::string_view text, int base);

// Decimal, or hexadecimal after 0x, with any surrounding whitespace.
std::optional<uint64_t> ParseNumber(std::string_view text);

// As in 0x1a0, with at least `digits` digits.
std::string Hex(uint64_t value, int digits = 1);

}  // namespace perfcore
