#pragma once

#include <string>
#include <string_view>

// Process names, descriptions in XML and paths are other people's text. One bad byte in a label
// costs a whole scrape, so all of it passes through here on its way out.
namespace exporter {

// Valid UTF-8, with U+FFFD for what is not.
std::string ValidText(std::string_view text);

// Also one line that cannot steer a terminal: control characters become spaces.
std::string OneLine(std::string_view text);

std::string EscapeHtml(std::string_view text);

// For a HELP line, which prometheus-cpp writes as it is.
std::string EscapeHelp(std::string_view text);

}  // namespace exporter
