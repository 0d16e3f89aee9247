// The web server: whom it answers, and its limits.

#include <csignal>
#include <latch>
#include <list>
#include <thread>

#include "inspect/http.hpp"
#include "inspect/inspected.hpp"
#include "support/expect_error.hpp"
#include "support/loopback.hpp"

namespace {

using inlay::detail::Answer;
using inlay::detail::Arguments;
using inlay::detail::HttpServer;
using nlohmann::json;
using support::loopback;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using namespace std::chrono_literals;

TEST_F(Inspected, AnswersOnlyItsOwnPage) {
  start();
  const std::string url = inspector->url();
  const std::string front = "http://127.0.0.1:" + std::to_string(port_in(url)) + "/?token=";
  EXPECT_THAT(url, StartsWith(front));
  EXPECT_EQ(url.size(), front.size() + 32);
  EXPECT_EQ(url.find_first_not_of("0123456789abcdef", front.size()), url.npos);
  EXPECT_EQ(send(request("GET", "/"), false).status, 200);
  EXPECT_EQ(send(request("GET", "/api/entities"), false).status, 401);
  EXPECT_EQ(send(request("GET", "/api/entities?token=0"), false).status, 401);
  EXPECT_EQ(send(request("POST", "/api/destroy", json{{"id", id}}.dump()), false).status, 401);
  EXPECT_EQ(send(request("GET", "/api/entities", "", {{"Host", "game.example"}})).status, 403);
  EXPECT_EQ(send(request("GET", "/api/entities", "", {{"Origin", "http://game.example"}})).status,
            403);
  EXPECT_EQ(get("destroy?id=" + id).status, 404);
  EXPECT_TRUE(world.alive(hero));
}

TEST_F(Inspected, LimitsRequests) {
  start();
  EXPECT_EQ(send(request("POST", "/api/sql", std::string((1 << 20) + 1, ' '))).status, 413);
  EXPECT_EQ(send(request("POST", "/api/sql", "", {{"Transfer-Encoding", "chunked"}})).status, 411);
  httplib::Headers many;
  for (int i = 0; i < 20; ++i) many.emplace("X-Filler", std::string(1000, 'x'));
  EXPECT_NE(send(request("GET", "/api/status", "", many)).status, 200);
  EXPECT_EQ(send(request("POST", "/api/sql", std::string(5000, '['))).status, 400);
  EXPECT_EQ(
      send(request("GET", "/", "", {{"rAnge", "bytes=" + std::string(8000, '9') + '-'}})).status,
      200);
  EXPECT_EQ(get("status").status, 200);
}

TEST_F(Inspected, NamesAPortThatIsInUse) {
  start();
  inlay::World other;
  const std::uint16_t port = port_in(inspector->url());
  EXPECT_FAILS(inlay::Inspector::start(other, town::schema(), {.port = port}), std::to_string(port),
               "in use");
  EXPECT_REFUSED(inlay::Inspector::start(world, town::schema()), "already has an inspector");
}

/// Far longer than any of the server's timeouts. It only keeps a failing test from hanging.
constexpr std::chrono::milliseconds patience = 30s;

/// A TCP connection, for the requests that an HTTP client would not send.
class Connection {
 public:
  explicit Connection(std::uint16_t port, std::string_view first_bytes = {}) {
    const sockaddr_in address = loopback(port);
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_TRUE(write(first_bytes));
  }
  Connection(const Connection&) = delete;
  ~Connection() { inlay::detail::close_socket(socket_); }

  [[nodiscard]] bool write(std::string_view bytes) const {
#ifdef _WIN32
    return ::send(socket_, bytes.data(), static_cast<int>(bytes.size()), 0) == std::ssize(bytes);
#else
    return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
#endif
  }

  /// Whether the server sends something, or closes, within that time.
  [[nodiscard]] bool is_readable_within(std::chrono::milliseconds time) const {
    return inlay::detail::is_readable_within(socket_, time);
  }

  /// Reads until the server closes.
  [[nodiscard]] std::string read() const {
    std::string all;
    for (char buffer[1 << 16]; is_readable_within(patience);) {
      const auto count = recv(socket_, buffer, sizeof buffer, 0);
      if (count <= 0) return all;
      all.append(buffer, static_cast<std::size_t>(count));
    }
    ADD_FAILURE() << "the server kept the connection open";
    return all;
  }

 private:
  inlay::detail::Socket socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

/// Zero if there was no answer.
int status_of(const std::string& answer) {
  return answer.empty() ? 0 : std::stoi(answer.substr(answer.find(' '), 4));
}

/// The server without a game. A call answers with its arguments, except for those in `answer`.
class Served : public testing::Test {
 protected:
  /// More than the sockets' buffers hold.
  static constexpr std::size_t huge_size = 64 << 20;
  static constexpr int gathering_size = 8;

  Answer answer(const std::string& name, const Arguments& arguments) {
    if (name == "huge") return {std::string(huge_size, ' ')};
    if (name == "throw") throw std::runtime_error("not an inlay::Error");
    if (name == "slow") std::this_thread::sleep_for(6s);
    if (name == "gather") {
      gathering.count_down();
      for (auto left = patience; !gathering.try_wait(); left -= 10ms) {
        if (left <= 0ms) return {"{}", 504};
        std::this_thread::sleep_for(10ms);
      }
    }
    return {json(arguments.values).dump()};
  }

  inlay::Result<std::unique_ptr<HttpServer>> serve(const std::string& address, std::uint16_t on) {
    return HttpServer::start(address, on,
                             [this](bool, const std::string& name, const Arguments& arguments) {
                               return answer(name, arguments);
                             });
  }

  /// A request's head, with the token. Each line of `headers` ends in "\r\n".
  [[nodiscard]] std::string head(const std::string& start, const std::string& headers = {}) const {
    return start + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\n" +
           headers + "\r\n";
  }

  static std::string length(std::size_t size) {
    return "Content-Length: " + std::to_string(size) + "\r\n";
  }

  [[nodiscard]] std::string ask(const std::string& request) const {
    return Connection(port, request).read();
  }

  std::latch gathering{gathering_size};
  std::unique_ptr<HttpServer> server = *serve("127.0.0.1", 0);
  const std::uint16_t port = port_in(server->url);
  const std::string token = server->url.substr(server->url.find('=') + 1);
};

TEST_F(Served, DecodesTheQuery) {
  EXPECT_THAT(
      ask("GET /api/echo?a=1+%2B%00&a=2&b&token=" + token + " HTTP/1.1\r\nHost: localhost\r\n\r\n"),
      HasSubstr(R"({"a":"1 +\u0000","b":"","token")"));
}

TEST_F(Served, ReadsABodyAsJsonWhateverItsType) {
  const std::string body = R"({"a": "1+1&b=%32"})";
  for (const std::string type : {"application/x-www-form-urlencoded", "multipart/form-data"}) {
    EXPECT_THAT(
        ask(head("POST /api/echo", length(body.size()) + "Content-Type: " + type + "\r\n") + body),
        HasSubstr(R"({"a":"1+1&b=%32"})"));
  }
  EXPECT_EQ(status_of(ask(head("POST /api/echo"))), 200);
}

TEST_F(Served, TakesAHeadAndABodyUpToTheirLimits) {
  const auto head_of_size = [&](std::size_t size) {
    const std::string filler = "X-Filler: " + std::string(4000, 'x') + "\r\n";
    const std::string headers = filler + filler + filler + "X-Rest: ";
    const std::size_t rest = size - head("GET /api/echo", headers + "\r\n").size();
    return head("GET /api/echo", headers + std::string(rest, 'x') + "\r\n");
  };
  EXPECT_EQ(status_of(ask(head_of_size(16 << 10))), 200);
  EXPECT_EQ(status_of(ask(head_of_size((16 << 10) + 1))), 400);
  EXPECT_EQ(status_of(ask(head("POST /api/echo", length(1 << 20)) +
                          std::string((1 << 20) - 2, ' ') + "{}")),
            200);
}

TEST_F(Served, RefusesARequestWithoutWaitingForItsBody) {
  const std::string anonymous = "POST /api/echo HTTP/1.1\r\n" + length(10);
  const std::pair<std::string, int> cases[] = {
      {anonymous + "Host: localhost\r\n\r\n", 401},
      {anonymous + "Host: game.example\r\n\r\n", 403},
      {head("POST /api/echo", length(10) + "Origin: http://game.example\r\n"), 403},
      {head("POST /", length(10)), 405},
      {head("PUT /api/echo", length(10)), 405},
      {head("POST /api/echo", "Transfer-Encoding: chunked\r\n"), 411},
      {head("POST /api/echo", length(10) + "Content-Encoding: gzip\r\n"), 411},
      {head("POST /api/echo", length((1 << 20) + 1)), 413}};
  for (const auto& [request, status] : cases) {
    const std::string reply = ask(request);
    EXPECT_EQ(status_of(reply), status) << request;
    EXPECT_THAT(reply, HasSubstr(R"({"error":)"));
  }
}

TEST_F(Served, SendsTheSecurityHeadersAndDoesNotCompress) {
  for (const char* start : {"GET /", "GET /api/echo", "GET /nothing"}) {
    const std::string reply = ask(head(start, "Accept-Encoding: gzip, br\r\n"));
    for (const char* header :
         {"Cache-Control: no-store", "Referrer-Policy: no-referrer",
          "Content-Security-Policy: default-src 'self'", "X-Content-Type-Options: nosniff"})
      EXPECT_THAT(reply, HasSubstr(header));
    EXPECT_THAT(reply, Not(HasSubstr("Content-Encoding")));
  }
}

TEST_F(Served, SurvivesACallThatThrows) {
  EXPECT_EQ(status_of(ask(head("GET /api/throw"))), 500);
  EXPECT_EQ(status_of(ask(head("GET /api/echo"))), 200);
}

TEST_F(Served, RunsCallsSideBySide) {
  std::list<Connection> clients;
  for (int i = 0; i < gathering_size; ++i) clients.emplace_back(port, head("GET /api/gather"));
  for (const Connection& client : clients) EXPECT_EQ(status_of(client.read()), 200);
}

// One test, so that the timeouts pass together.
TEST_F(Served, DropsSlowClientsButNotSlowCalls) {
  const Connection slow_get(port, head("GET /api/slow"));
  const Connection slow_post(port, head("POST /api/slow", length(2)) + "{}");
  const Connection not_reading(port, head("GET /api/huge"));
  ASSERT_TRUE(not_reading.is_readable_within(patience));
  const Connection silent(port);
  const Connection in_head(port, "GET / HTTP/1.1\r\nX-Filler: ");
  const Connection in_body(port, head("POST /api/echo", length(10'000)));

  // A write fails once the server has closed.
  bool is_trickling = true;
  for (auto left = patience; is_trickling && left > 0ms; left -= 100ms) {
    is_trickling = in_head.write("x");
    is_trickling = in_body.write(" ") || is_trickling;
    std::this_thread::sleep_for(100ms);
  }
  EXPECT_FALSE(is_trickling);
  EXPECT_NE(status_of(silent.read()), 200);
  EXPECT_EQ(status_of(slow_get.read()), 200);
  EXPECT_EQ(status_of(slow_post.read()), 200);

  // Reading would restart the timeout, so this too waits for a write to fail.
  for (auto left = patience; not_reading.write(" ") && left > 0ms; left -= 100ms)
    std::this_thread::sleep_for(100ms);
  EXPECT_LT(not_reading.read().size(), huge_size);
}

TEST_F(Served, ClosesConnectionsBeyondItsLimit) {
  std::list<Connection> clients;
  for (int i = 0; i < 257; ++i) clients.emplace_back(port);
  EXPECT_EQ(clients.back().read(), "");
  EXPECT_TRUE(clients.front().write(head("GET /api/echo")));
  EXPECT_EQ(status_of(clients.front().read()), 200);
}

TEST_F(Served, StopsWithStalledClientsAndFreesItsPort) {
  const Connection in_head(port, "GET / HT");
  const Connection in_body(port, head("POST /api/echo", length(10)) + '{');
  const Connection not_reading(port, head("GET /api/huge"));
  ASSERT_TRUE(not_reading.is_readable_within(patience));
  server.reset();
  EXPECT_NE(status_of(in_head.read()), 200);
  EXPECT_NE(status_of(in_body.read()), 200);
  EXPECT_LT(not_reading.read().size(), huge_size);
  EXPECT_TRUE(serve("127.0.0.1", port));
}

#ifndef _WIN32

TEST_F(Inspected, LeavesSigpipeAsTheGameSetIt) {
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  start();
  EXPECT_EQ(std::signal(SIGPIPE, before), SIG_DFL);
}

TEST_F(Served, RaisesNoSigpipeWhenAClientLeaves) {
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  EXPECT_TRUE(Connection(port, head("GET /api/huge")).is_readable_within(patience));
  EXPECT_EQ(status_of(ask(head("GET /api/echo"))), 200);
  server.reset();
  std::signal(SIGPIPE, before);
}

TEST_F(Served, SharesItsPortWithNobody) {
  const int other = socket(AF_INET, SOCK_STREAM, 0);
  const int yes = 1;
  setsockopt(other, SOL_SOCKET, SO_REUSEPORT, &yes, sizeof yes);
  const sockaddr_in address = loopback(port);
  EXPECT_NE(bind(other, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  close(other);
}

#endif

TEST_F(Served, ListensOnAHostName) {
  EXPECT_THAT((*serve("localhost", 0))->url, StartsWith("http://localhost:"));
}

}  // namespace
