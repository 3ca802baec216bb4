#include "exporter/web/http_server.h"

#include <CivetServer.h>
#include <fmt/core.h>

#include <stdexcept>

#include "exporter/logging/log.h"
#include "exporter/web/gzip.h"

namespace exporter {
namespace {

// CivetWeb tells why it cannot listen only to its log, on the thread that starts it.
thread_local std::string first_complaint;

int OnLog(const mg_connection* /*connection*/, const char* message) {
  if (first_complaint.empty()) first_complaint = message;
  log::Debug(message);
  return 1;
}

// CivetWeb's "cannot bind to 127.0.0.1:80: 98 (Address already in use)".
std::string CauseIn(const std::string& complaint) {
  const size_t open = complaint.rfind(" (");
  if (!complaint.starts_with("cannot bind") || open == std::string::npos) return "no such address";
  return complaint.substr(open + 2, complaint.size() - open - 3);
}

void Send(mg_connection* connection, Response response, bool with_body) {
  const char* accepted = mg_get_header(connection, "Accept-Encoding");
  const bool gzip = response.status == 200 && accepted != nullptr && AcceptsGzip(accepted);
  if (gzip) response.body = Gzip(response.body);
  std::string message = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}{}"
      "Vary: Accept-Encoding\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'; img-src data:\r\n"
      "Connection: close\r\n\r\n",
      response.status, mg_get_response_code_text(connection, response.status),
      response.content_type, response.body.size(), gzip ? "Content-Encoding: gzip\r\n" : "",
      response.status == 405 ? "Allow: GET, HEAD\r\n" : "");
  if (with_body) message += response.body;
  mg_write(connection, message.data(), message.size());
}

}  // namespace

HttpServer::HttpServer(const std::string& address, Router router) : router_(std::move(router)) {
  if (address.starts_with('[') && mg_check_feature(MG_FEATURES_IPV6) == 0) {
    throw std::runtime_error(
        "cannot listen on " + address +
        ": this CivetWeb is built without IPv6; use an IPv4 address, or a proxy");
  }
  CivetCallbacks callbacks;
  callbacks.log_message = OnLog;
  // This comes before all of CivetWeb's own handling of files, scripts and methods.
  callbacks.begin_request = [](mg_connection* connection) {
    const auto* server = static_cast<CivetServer*>(mg_get_user_data(mg_get_context(connection)));
    return static_cast<const HttpServer*>(server->getUserContext())->Answer(connection);
  };
  // Each connection holds a worker, even an idle one, so none is kept alive.
  // clang-format off
  const std::vector<std::string> options = {
      "listening_ports", address.starts_with(':') ? address.substr(1) : address,
      "num_threads", std::to_string(kWorkers),
      "request_timeout_ms", std::to_string(kTimeoutMs),
      "max_request_size", std::to_string(kMaxHeaderBytes),
      "enable_keep_alive", "no",
      "tcp_nodelay", "1",
      "access_control_allow_origin", "",
      "enable_directory_listing", "no",
      "enable_auth_domain_check", "no"};
  // clang-format on
  try {
    first_complaint.clear();
    server_ = std::make_unique<CivetServer>(options, &callbacks, this);
  } catch (const CivetException&) {
    throw std::runtime_error("cannot listen on " + address + ": " + CauseIn(first_complaint));
  }
}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return server_->getListeningPorts().at(0); }

int HttpServer::Answer(mg_connection* connection) const {
  const mg_request_info& request = *mg_get_request_info(connection);
  const std::string_view method = request.request_method;
  Response response{.status = 405, .body = "Only GET and HEAD are served.\n"};
  try {
    if (method == "GET" || method == "HEAD") {
      response = router_(request.local_uri != nullptr ? request.local_uri : "");
    }
    const int status = response.status;
    Send(connection, std::move(response), method != "HEAD");
    return status;
  } catch (const std::exception& error) {
    log::Warn("cannot answer a request", {{"reason", error.what()}});
    return 500;
  }
}

}  // namespace exporter
