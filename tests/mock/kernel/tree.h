// The temporary folder that stands in for "/". Paths are relative to it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace mock {

using Path = std::filesystem::path;

class Tree {
 public:
  using Show = std::function<std::string()>;

  Tree();
  Tree(const Tree&) = delete;
  ~Tree();

  const Path& root() const { return root_; }

  // Each makes the folders that it needs.
  void MakeFolder(const Path& path);
  void Write(const Path& path, const std::string& text);
  void MakeNode(const Path& path, int minor);
  void Link(const Path& path, const Path& target);  // By a relative link, as sysfs does.
  void LinkVerbatim(const Path& path, const Path& target);

  // A file whose text is made when a client reads it. `on_read` is the side effect of that.
  void WriteLive(const Path& path, Show show, std::function<void()> on_read = {});
  // Pins a file's text. Nothing frees a live file, and removes any other.
  void Override(const Path& path, std::optional<std::string> text);
  // False if the file has been removed.
  bool Refresh(uint64_t inode);

  void Remove(const Path& path);

 private:
  struct LiveFile {
    Path path;
    Show show;
    std::function<void()> on_read;
    std::optional<std::string> pinned;
  };

  uint64_t InodeOf(const Path& path) const;

  Path root_;
  std::map<uint64_t, LiveFile> live_;
};

}  // namespace mock
