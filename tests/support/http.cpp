#include "tests/support/http.h"

#include <httplib.h>

namespace test {

HttpReply HttpGet(int port, const std::string& path,
                  const std::map<std::string, std::string>& headers) {
  httplib::Client client("127.0.0.1", port);
  client.set_read_timeout(std::chrono::seconds(30));
  client.set_decompress(false);
  const auto reply = client.Get(path, {headers.begin(), headers.end()});
  if (!reply) return {};
  return {reply->status, {reply->headers.begin(), reply->headers.end()}, reply->body};
}

}  // namespace test
