// The web server, with clients that are many, slow or rude.

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <thread>

#include "tests/end_to_end/oa/known_load.h"
#include "tests/support/http.h"

namespace test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// A client on loopback that says exactly what it is told to.
class Connection {
 public:
  explicit Connection(int port) : fd_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{.tv_sec = 40};
    setsockopt(fd_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { close(fd_); }

  void Send(const std::string& text) const { send(fd_, text.data(), text.size(), MSG_NOSIGNAL); }

  // The server has answered or hung up.
  bool Over() const {
    pollfd entry{fd_, POLLIN, 0};
    return poll(&entry, 1, 0) > 0;
  }

  std::string Receive() const {
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = recv(fd_, buffer.data(), buffer.size(), 0)) > 0;) {
      text.append(buffer.data(), size);
    }
    return text;
  }

 private:
  int fd_;
};

// Every test ends by seeing that the sampler has lost no report.
class Server : public testing::Test {
 protected:
  std::string Ask(const std::string& request, const std::string& headers = "") const {
    const Connection connection(port_);
    connection.Send(request + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n");
    return connection.Receive();
  }

  void TearDown() override {
    const Scrape scrape = AwaitMoreSamples(exporter_, On(gpu_), 0.01);
    ExpectKnownRates(scrape, On(gpu_));
    EXPECT_EQ(Total(scrape, "losses_total"), 0);
    EXPECT_EQ(gpu_.totals().opens, 1);
  }

  LoadedHost host_;
  mock::Gpu& gpu_ = host_.Add(mock::MeteorLake(mock::Driver::kI915));
  RunningExporter exporter_{host_};
  const int port_ = exporter_.port();
};

TEST_F(Server, GivesFiftyScrapersWholeAnswersInBoundedMemory) {
  constexpr int kScrapers = 50;
  constexpr int kScrapesEach = 8;
  const Scrape before = AwaitMoreSamples(exporter_, On(gpu_));
  std::atomic<int> whole = 0;
  std::vector<std::jthread> scrapers(kScrapers);
  for (std::jthread& scraper : scrapers) {
    scraper = std::jthread([&] {
      for (int i = 0; i < kScrapesEach; ++i) {
        const HttpReply reply = HttpGet(port_, "/metrics");
        if (reply.status == 200 && reply.body.find("eu_active") != std::string::npos) ++whole;
      }
    });
  }
  scrapers.clear();
  EXPECT_EQ(whole, kScrapers * kScrapesEach);

  // A sanitizer reserves terabytes, and holds on to what is freed.
  const Scrape after = exporter_.Metrics();
  if (after.Sum("process_virtual_memory_bytes") > 1e12) return;
  EXPECT_LT(after.Find("process_resident_memory_bytes").value() -
                before.Find("process_resident_memory_bytes").value(),
            16e6);
}

TEST_F(Server, AnswersPastSilentClientsAndDropsThoseThatDawdle) {
  // If we are held up until the silent ones are dropped, that shows nothing, so try again.
  EXPECT_TRUE(Eventually([&] {
    std::deque<Connection> silent;
    for (int i = 0; i < 8; ++i) silent.emplace_back(port_);
    return HttpGet(port_, "/-/healthy").status == 200 &&
           std::ranges::none_of(silent, &Connection::Over);
  }));

  const Connection silent(port_);
  const Connection slow(port_);
  slow.Send("GET /metrics HTTP/1.1\r\nX-Slow: ");
  EXPECT_TRUE(Eventually([&] {
    slow.Send("a");
    return slow.Over() && silent.Over();
  }));
}

TEST_F(Server, RefusesOtherMethodsOddPathsAndOversizedHeaders) {
  for (const std::string method : {"POST", "PUT", "DELETE", "PATCH", "OPTIONS", "PROPFIND"}) {
    EXPECT_THAT(Ask(method + " /metrics"), StartsWith("HTTP/1.1 405")) << method;
  }
  EXPECT_THAT(Ask("HEAD /metrics"), AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\n")));
  EXPECT_THAT(Ask("GET /metrics?x=1", "Origin: http://localhost\r\n"),
              AllOf(StartsWith("HTTP/1.1 200"), Not(HasSubstr("Access-Control"))));

  const Scratch scratch;
  const std::string file = scratch.Write("private.txt", "not to be served");
  for (const std::string& path :
       Words{file, "/../../../.." + file, "/%2e%2e/%2e%2e" + file, "/" + file, scratch.path(),
             "/metrics/x", "/x.cgi", "/%ff%00", "/-/pause", "/" + std::string(8000, 'a')}) {
    EXPECT_THAT(Ask("GET " + path),
                AllOf(StartsWith("HTTP/1.1 4"), Not(HasSubstr("not to be served"))))
        << path.substr(0, 80);
  }

  // The refusal may be lost to a reset, since the server does not read the rest.
  EXPECT_THAT(Ask("GET /metrics", "X-Large: " + std::string(100'000, 'a') + "\r\n"),
              Not(StartsWith("HTTP/1.1 200")));
  EXPECT_THAT(Ask("\x16\x03\x01 nonsense"), Not(StartsWith("HTTP/1.1 200")));
}

TEST_F(Server, CompressesOnlyWhenAsked) {
  AwaitMoreSamples(exporter_, On(gpu_));
  const HttpReply packed = HttpGet(port_, "/metrics", {{"Accept-Encoding", "br, gzip;q=0.5"}});
  EXPECT_EQ(packed.headers.at("Content-Encoding"), "gzip");
  const Scratch scratch;
  const Outcome unpacked = RunProgram({"gzip", "-dc", scratch.Write("metrics.gz", packed.body)});
  ExpectKnownRates(Scrape(unpacked.out), On(gpu_));

  for (const char* refusal : {"identity", "gzip;q=0"}) {
    const HttpReply plain = HttpGet(port_, "/metrics", {{"Accept-Encoding", refusal}});
    EXPECT_FALSE(plain.headers.contains("Content-Encoding")) << refusal;
  }
}

}  // namespace
}  // namespace test
