#pragma once

#include <filesystem>
#include <string>

namespace test {

// Intel's definitions, recordings from an independent model and samples from real machines are
// not ours to commit. Tests that need them look beside the repository, and skip without.
inline std::string Reference(const std::string& relative = "") {
  return std::string(REFERENCE_DIR) + "/" + relative;
}

}  // namespace test

#define SKIP_WITHOUT_REFERENCE()                                \
  if (!std::filesystem::exists(test::Reference("metric-sets"))) \
  GTEST_SKIP() << "no reference material in " << test::Reference()
