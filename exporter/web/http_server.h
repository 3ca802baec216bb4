#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

class CivetServer;
struct mg_connection;

namespace exporter {

struct Response {
  int status = 200;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string body;
};

// A read-only HTTP server with bounded threads, memory and patience. It never serves a file.
// There is no TLS: Debian's CivetWeb crashes in the handshake, so that is a proxy's job.
class HttpServer {
 public:
  static constexpr int kWorkers = 16;
  static constexpr int kTimeoutMs = 2000;
  static constexpr int kMaxHeaderBytes = 16 * 1024;

  // Answers a GET of this path, on any of the workers.
  using Router = std::function<Response(std::string_view path)>;

  // `address` is [HOST]:PORT. Throws std::runtime_error if it cannot be listened on.
  HttpServer(const std::string& address, Router router);
  ~HttpServer();

  int port() const;

 private:
  int Answer(mg_connection* connection) const;

  Router router_;
  std::unique_ptr<CivetServer> server_;
};

}  // namespace exporter
