#include "tests/support/scratch.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace test {

namespace fs = std::filesystem;

Scratch::Scratch(std::initializer_list<std::pair<std::string, std::string>> files) {
  std::string pattern = fs::temp_directory_path() / "oa-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = pattern;
  for (const auto& [relative, content] : files) Write(relative, content);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::path(const std::string& relative) const {
  return relative.empty() ? root_ : root_ / relative;
}

std::string Scratch::Write(const std::string& relative, std::string_view content) const {
  const fs::path file = root_ / relative;
  fs::create_directories(file.parent_path());
  if (content.starts_with("-> ")) {
    fs::create_symlink(content.substr(3), file);
  } else {
    std::ofstream(file, std::ios::binary) << content;
  }
  return file;
}

std::string ReadFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace test
