#pragma once

#include <cstdlib>

// libFuzzer keeps the input that aborts.
inline void Require(bool condition) {
  if (!condition) std::abort();
}
