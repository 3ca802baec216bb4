#pragma once

#include <map>
#include <string>

namespace test {

struct HttpReply {
  int status = 0;  // 0 if there was no answer
  std::map<std::string, std::string> headers;
  std::string body;  // as it was sent, compressed or not
};

// To loopback.
HttpReply HttpGet(int port, const std::string& path,
                  const std::map<std::string, std::string>& headers = {});

}  // namespace test
