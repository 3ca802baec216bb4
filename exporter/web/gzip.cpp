#include "exporter/web/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "perfcore/io/text.h"

namespace exporter {

bool AcceptsGzip(std::string_view accepted) {
  const std::string lower = perfcore::Lower(accepted);
  for (const std::string_view entry : perfcore::Split(lower, ",")) {
    const auto words = perfcore::Split(entry, "; \t");
    if (words.empty() || words[0] != "gzip") continue;
    return words.size() == 1 ||
           words[1].find_first_of("123456789") != std::string_view::npos;  // q=0
  }
  return false;
}

std::string Gzip(std::string_view text) {
  // Metrics repeat themselves line by line, so a small window and the fastest level do well.
  constexpr int kWindowBits = 13;
  constexpr int kWithGzipHeader = 16;
  constexpr int kMemoryLevel = 6;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kWindowBits + kWithGzipHeader, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace exporter
