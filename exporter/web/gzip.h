#pragma once

#include <string>
#include <string_view>

namespace exporter {

// Takes the value of an Accept-Encoding header.
bool AcceptsGzip(std::string_view accepted);

std::string Gzip(std::string_view text);

}  // namespace exporter
