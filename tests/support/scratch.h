#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace test {

// A temporary folder that goes with its test. It can hold a fixture tree from one expression:
//
//   const Scratch sys({{"class/drm/card0/gt_act_freq_mhz", "300\n"}, {"self", "-> 12"}});
class Scratch {
 public:
  explicit Scratch(std::initializer_list<std::pair<std::string, std::string>> files = {});
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& relative = "") const;

  // Content that starts with "-> " makes a symbolic link. Returns the whole path.
  std::string Write(const std::string& relative, std::string_view content) const;

 private:
  std::filesystem::path root_;
};

// Throws if it cannot be read.
std::string ReadFile(const std::string& path);

}  // namespace test
