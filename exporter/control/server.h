#pragma once

#include <list>
#include <optional>
#include <string>

#include "exporter/fleet/fleet.h"
#include "perfcore/io/unique_fd.h"

namespace exporter::control {

// The control socket. Its file's permissions, 0660, are all that guards it.
class Server {
 public:
  static constexpr size_t kMaxConnections = 256;

  // Throws std::system_error, also if another exporter has the socket.
  Server(std::string path, Fleet& fleet);
  ~Server();

  // Serves, on this thread, until `stop_fd` is readable.
  void Run(int stop_fd);

 private:
  struct Connection {
    perfcore::UniqueFd socket;
    Time deadline;
    std::string request;
    std::optional<Pauses::Id> pause;
  };

  void Accept();
  bool Serve(Connection& connection);

  std::string path_;
  Fleet& fleet_;
  perfcore::UniqueFd listener_;
  uint64_t inode_ = 0;
  std::list<Connection> connections_;
};

}  // namespace exporter::control
