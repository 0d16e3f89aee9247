#include "inspect/http.hpp"

#include <httplib.h>
#include <poll.h>
#include <inlay/history/hash.hpp>

#include <random>

namespace inlay::detail {
namespace {

using Steady = std::chrono::steady_clock;

constexpr std::size_t largest_head = 16 << 10;
constexpr std::size_t largest_body = 1 << 20;
/// How long a request may take to arrive, and an answer may go without being read.
constexpr std::chrono::seconds io_timeout(5);
constexpr std::size_t thread_count = 8;

/// One request and its answer. The library's own stream has no limit on size or on total time.
class LimitedStream final : public httplib::Stream {
 public:
  LimitedStream(socket_t socket, const std::atomic<bool>& stopping) noexcept
      : socket_(socket), stopping_(stopping) {}

  void begin_body() noexcept {
    in_head_ = false;
    bytes_left_ = largest_body;
  }

  [[nodiscard]] bool is_readable() const override {
    return !unread_.empty() || wait_for(POLLIN, deadline_);
  }
  [[nodiscard]] bool is_writable() const override {
    return wait_for(POLLOUT, Steady::now() + io_timeout);
  }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }

  ssize_t read(char* to, std::size_t size) override {
    if (bytes_left_ == 0 || !is_readable()) return -1;
    if (unread_.empty()) {
      const ssize_t count = recv(socket_, buffer_, sizeof buffer_, MSG_DONTWAIT);
      if (count <= 0) return count;
      unread_ = {buffer_, static_cast<std::size_t>(count)};
    }
    size = unread_.copy(to, std::min(size, bytes_left_));
    unread_.remove_prefix(size);
    bytes_left_ -= size;
    if (in_head_) std::for_each(to, to + size, [&](char& byte) { hide_range(byte); });
    return static_cast<ssize_t>(size);
  }

  ssize_t write(const char* from, std::size_t size) override {
    for (std::size_t sent = 0; sent < size;) {
      const ssize_t count =
          is_writable() ? send(socket_, from + sent, size - sent, MSG_DONTWAIT | MSG_NOSIGNAL) : -1;
      if (count < 0) return -1;
      sent += static_cast<std::size_t>(count);
    }
    return static_cast<ssize_t>(size);
  }

  /// Closing with a request half read would reset the connection, and lose the error answer.
  void finish() {
    shutdown(socket_, SHUT_WR);
    const auto end = Steady::now() + std::chrono::milliseconds(200);
    while (wait_for(POLLIN, end) && recv(socket_, buffer_, sizeof buffer_, MSG_DONTWAIT) > 0) {
    }
    close(socket_);
  }

 private:
  /// Misspells a Range header, which the library would match with a recursive std::regex. A long
  /// one overflows a small stack.
  void hide_range(char& byte) {
    line_ += lower_case(byte);
    if (line_ == "range") byte = '_';
    if (byte == '\n') line_.clear();
  }

  [[nodiscard]] bool wait_for(short event, Steady::time_point end) const {
    for (pollfd wanted{socket_, event, 0}; !stopping_ && Steady::now() < end;) {
      if (poll(&wanted, 1, 50) > 0) return true;
    }
    return false;
  }

  socket_t socket_;
  const std::atomic<bool>& stopping_;
  Steady::time_point deadline_ = Steady::now() + io_timeout;
  char buffer_[4096] = {};
  std::string_view unread_;
  /// How many more bytes may be read.
  std::size_t bytes_left_ = largest_head;
  bool in_head_ = true;
  std::string line_;
};

/// Compares in constant time, so that timing does not give the token away.
bool is_same_token(std::string_view given, std::string_view token) noexcept {
  unsigned differences = given.size() == token.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), token.size()); ++i)
    differences |= static_cast<unsigned char>(given[i] ^ token[i]);
  return differences == 0;
}

/// Guards against DNS rebinding. Anyone can point their own domain at this machine, so the Host
/// must be localhost or a numeric address.
bool is_own_host(std::string_view host, const std::string& bound) {
  const std::string name(host.substr(0, host.rfind(':')));
  in_addr number{};
  return name == bound || name == "127.0.0.1" || equal_ignoring_case(name, "localhost") ||
         (bound == "0.0.0.0" && inet_pton(AF_INET, name.c_str(), &number) == 1);
}

void fill_response(const Answer& answer, httplib::Response& response) {
  response.status = answer.status;
  response.set_content(answer.body, std::string(answer.type));
}

class GuardedServer final : public HttpServer, public httplib::Server {
 public:
  GuardedServer(std::string bound, HttpServer::Handler answer)
      : bound_(std::move(bound)), answer_(std::move(answer)) {
    std::random_device random;
    for (int i = 0; i < 2; ++i)
      token_ += inlay::hash_text(std::uint64_t{random()} << 32 | random());
    new_task_queue = [] { return new httplib::ThreadPool(thread_count); };
    // Not SO_REUSEPORT, with which a second program could share the port unnoticed.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_tcp_nodelay(true);
    set_default_headers(
        {{"Cache-Control", "no-store"},
         {"Content-Security-Policy",
          "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"},
         {"Referrer-Policy", "no-referrer"},
         {"X-Content-Type-Options", "nosniff"}});
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      const std::optional<Answer> early = check_head(request);
      if (early || request.method == "GET")
        fill_response(early ? *early : route(request), response);
      return early || request.method == "GET" ? HandlerResponse::Handled
                                              : HandlerResponse::Unhandled;
    });
    Post(".*", [this](const httplib::Request& request, httplib::Response& response) {
      fill_response(route(request), response);
    });
  }

  ~GuardedServer() override {
    stopping_ = true;
    // `stop` does nothing until the thread has begun to listen.
    while (thread_.joinable() && !is_running() && !has_ended_) std::this_thread::yield();
    stop();
    if (thread_.joinable()) thread_.join();
  }

  bool open(std::uint16_t port) {
    const int taken = port == 0 ? bind_to_any_port(bound_) : bind_to_port(bound_, port) ? port : -1;
    if (taken < 0) return false;
    // The library allows five, which one page can exceed.
    ::listen(svr_sock_, 128);
    url = "http://" + (bound_ == "0.0.0.0" ? "127.0.0.1" : bound_) + ':' + std::to_string(taken) +
          "/?token=" + token_;
    thread_ = std::thread([this] {
      listen_after_bind();
      has_ended_ = true;
    });
    return true;
  }

 private:
  bool process_and_close_socket(socket_t socket) override {
    LimitedStream stream(socket, stopping_);
    bool closed = false;
    const bool answered = process_request(stream, true, closed, [&](httplib::Request& request) {
      stream.begin_body();
      // Compressing takes far longer than loopback does, and no body is a form.
      for (const char* ignored : {"Accept-Encoding", "Content-Type"})
        request.headers.erase(ignored);
    });
    stream.finish();
    return answered;
  }

  /// Checks a request before its body is read. Returns the answer if it needs no more than that.
  [[nodiscard]] std::optional<Answer> check_head(const httplib::Request& request) const {
    const std::string host = request.get_header_value("Host");
    if (!is_own_host(host, bound_))
      return error_answer(403, "the Host is not this machine's address.");
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
      return error_answer(403, "the request comes from another site's page.");
    }
    if (!request.path.starts_with("/api/"))
      return request.method == "GET" ? page_file(request.path)
                                     : error_answer(405, "only GET is allowed here.");
    if (!is_same_token(request.get_param_value("token"), token_) &&
        !is_same_token(request.get_header_value("Authorization"), "Bearer " + token_)) {
      return error_answer(401,
                          "the token is missing or wrong. It is in the URL that the game printed.");
    }
    if (request.path.size() > 64) return error_answer(404, "there is no such call.");
    if (request.method == "GET") return std::nullopt;
    if (request.method != "POST") return error_answer(405, "only GET and POST are allowed.");
    if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding")) {
      return error_answer(411, "a body needs a Content-Length, and no encoding.");
    }
    if (!request.has_header("Content-Length")) return route(request);
    if (parse_whole<std::size_t>(request.get_header_value("Content-Length")).value_or(SIZE_MAX) >
        largest_body) {
      return error_answer(413, "the body is larger than the limit of 1 MiB.");
    }
    return std::nullopt;
  }

  [[nodiscard]] Answer route(const httplib::Request& request) const {
    Arguments arguments;
    arguments.values.insert(request.params.begin(), request.params.end());
    if (const Outcome problem =
            request.body.empty() ? Outcome() : read_body(request.body, arguments))
      return error_answer(400, problem->what);
    return answer_(request.method == "POST", request.path.substr(std::string_view("/api/").size()),
                   arguments);
  }

  std::string bound_;
  HttpServer::Handler answer_;
  std::string token_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> has_ended_ = false;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const std::string& address,
                                                      std::uint16_t port, Handler answer) {
  // The library ignores SIGPIPE for the whole process, which is the game's to decide.
  struct sigaction before{};
  sigaction(SIGPIPE, nullptr, &before);
  auto server = std::make_unique<GuardedServer>(address, std::move(answer));
  sigaction(SIGPIPE, &before, nullptr);

  errno = 0;
  if (server->open(port)) return std::unique_ptr<HttpServer>(std::move(server));
  return Error("the inspector cannot listen on " + address + ':' + std::to_string(port) + ": " +
               (errno == EADDRINUSE || errno == EACCES ? std::generic_category().message(errno)
                                                       : "that is not an address of this machine") +
               '.');
}

}  // namespace inlay::detail
