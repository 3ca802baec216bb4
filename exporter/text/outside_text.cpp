#include "exporter/text/outside_text.h"

#include <utf8.h>

#include <algorithm>
#include <iterator>

namespace exporter {

std::string ValidText(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return valid;
}

std::string OneLine(std::string_view text) {
  std::u32string characters = utf8::utf8to32(ValidText(text));
  std::ranges::replace_if(
      characters, [](char32_t c) { return c < 0x20 || (c >= 0x7f && c < 0xa0); }, U' ');
  return utf8::utf32to8(characters);
}

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char c : OneLine(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += "&#" + std::to_string(c) + ";";
    }
  }
  return escaped;
}

std::string EscapeHelp(std::string_view text) {
  std::string escaped;
  for (const char c : OneLine(text)) escaped.append(c == '\\' ? 2 : 1, c);
  return escaped;
}

}  // namespace exporter
