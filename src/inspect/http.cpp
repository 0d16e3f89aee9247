// The inspector's web server, on libmicrohttpd. Each connection has a thread of its own, so that a
// slow call blocks no other, and carries one request.

#include "inspect/http.hpp"

#include <microhttpd.h>
#include <inlay/history/hash.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

#include "support/attempt.hpp"
#include "support/sockets.hpp"

namespace inlay::detail {
namespace {

using Steady = std::chrono::steady_clock;

constexpr std::size_t largest_head = 16 << 10;
constexpr std::size_t largest_body = 1 << 20;
/// Holds a head and the library's index of it. The library refuses a head that does not fit.
constexpr std::size_t connection_memory = 4 * largest_head;
constexpr unsigned most_connections = 256;
/// How long a request may take to arrive, and an answer may go without being read.
constexpr std::chrono::seconds io_timeout(5);

constexpr std::pair<const char*, const char*> fixed_headers[] = {
    {"Cache-Control", "no-store"},
    {"Connection", "close"},
    {"Content-Security-Policy",
     "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"}};

Socket socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/// Shuts down each socket that is still watched after `io_timeout`. The library's own timeout
/// restarts with every byte, so a client that trickles its request would never reach it.
class RequestWatchdog {
 public:
  ~RequestWatchdog() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    lock.unlock();
    changed_.notify_one();
    thread_.join();
  }

  void watch(Socket socket) {
    const std::lock_guard lock(mutex_);
    deadlines_.emplace_back(socket, Steady::now() + io_timeout);
    changed_.notify_one();
  }

  /// Must be called before the socket is closed, since its number may then be reused.
  void forget(Socket socket) {
    const std::lock_guard lock(mutex_);
    std::erase_if(deadlines_, [&](const auto& entry) { return entry.first == socket; });
  }

 private:
  void run() {
    for (std::unique_lock lock(mutex_); !stopping_;) {
      if (deadlines_.empty()) {
        changed_.wait(lock);
      } else if (const auto [socket, deadline] = deadlines_.front(); Steady::now() < deadline) {
        changed_.wait_until(lock, deadline);
      } else {
        shutdown(socket, stop_both_ways);
        deadlines_.erase(deadlines_.begin());
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  /// The earliest comes first.
  std::vector<std::pair<Socket, Steady::time_point>> deadlines_;
  bool stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

/// Discards what the client is still sending, for a moment. Closing with a request half read would
/// reset the connection, and lose the error answer.
void linger(Socket socket) {
  shutdown(socket, stop_writing);
  char discarded[4096];
  for (const auto end = Steady::now() + std::chrono::milliseconds(200); Steady::now() < end;) {
    if (is_readable_within(socket, std::chrono::milliseconds(50)) &&
        recv(socket, discarded, sizeof discarded, 0) <= 0)
      return;
  }
}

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

/// A request whose head has arrived. It is valid during one call from the library.
struct HttpRequest {
  MHD_Connection* connection;
  std::string_view method;
  std::string_view path;

  [[nodiscard]] std::optional<std::string_view> header(const char* name) const {
    const char* const value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value != nullptr ? std::optional<std::string_view>(value) : std::nullopt;
  }

  [[nodiscard]] std::size_t head_size() const {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
        ->header_size;
  }

  /// If a name is repeated, its first value counts.
  [[nodiscard]] Arguments query() const {
    const auto add = [](void* to, MHD_ValueKind, const char* name, std::size_t name_size,
                        const char* value, std::size_t value_size) {
      static_cast<Arguments*>(to)->values.emplace(std::string_view(name, name_size),
                                                  std::string_view(value, value_size));
      return MHD_YES;
    };
    Arguments arguments;
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add, &arguments);
    return arguments;
  }
};

MHD_Result queue_answer(MHD_Connection* connection, Answer answer) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(answer.body.size(), answer.body.data(),
                                      MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (!response) return MHD_NO;
  MHD_add_response_header(response.get(), "Content-Type", std::string(answer.type).c_str());
  for (const auto& [name, value] : fixed_headers)
    MHD_add_response_header(response.get(), name, value);
  return MHD_queue_response(connection, static_cast<unsigned>(answer.status), response.get());
}

class GuardedServer final : public HttpServer {
 public:
  GuardedServer(std::string bound, Handler answer)
      : bound_(std::move(bound)), answer_(std::move(answer)) {
    std::random_device random;
    for (int i = 0; i < 2; ++i)
      token_ += inlay::hash_text(std::uint64_t{random()} << 32 | random());
  }

  ~GuardedServer() override {
    if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
  }

  /// Listens on the first address of the bound name that works.
  Outcome open(std::uint16_t port) {
    start_sockets();
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (getaddrinfo(bound_.empty() ? nullptr : bound_.c_str(), std::to_string(port).c_str(), &hints,
                    &found) != 0)
      return Problem{std::string(not_own_address)};
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    for (; found != nullptr && daemon_ == nullptr; found = found->ai_next)
      daemon_ = start_daemon(*found, port);
    if (daemon_ == nullptr) return Problem{why_not_started(*owner)};
    url = "http://" + (bound_ == "0.0.0.0" ? "127.0.0.1" : bound_) + ':' +
          std::to_string(MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port) +
          "/?token=" + token_;
    return {};
  }

 private:
  /// The library does not say why it failed, so this binds a socket of its own.
  static std::string why_not_started(const addrinfo& address) {
    const Socket probe = socket(address.ai_family, SOCK_STREAM, 0);
    if (probe == no_socket) return why_not_bound();
    const OnExit cleanup([probe] { close_socket(probe); });
    if (bind(probe, address.ai_addr, static_cast<socklen_t>(address.ai_addrlen)) != 0) {
      return why_not_bound();
    }
    return "the HTTP server did not start";
  }

  /// The library sets SO_REUSEADDR by default. MHD_OPTION_LISTENING_ADDRESS_REUSE would add
  /// SO_REUSEPORT, with which a second program could share the port unnoticed.
  MHD_Daemon* start_daemon(const addrinfo& address, std::uint16_t port) {
    // It takes poll where it can. Outside Windows, select fails in a game that has over a thousand
    // files open.
    unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    if (address.ai_family == AF_INET6) flags |= MHD_USE_DUAL_STACK;
    // clang-format off
    return MHD_start_daemon(flags, port, nullptr, nullptr, &on_request, this,
        MHD_OPTION_SOCK_ADDR, address.ai_addr,
        MHD_OPTION_CONNECTION_LIMIT, most_connections,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, connection_memory,
        MHD_OPTION_CONNECTION_TIMEOUT, static_cast<unsigned>(io_timeout.count()),
        MHD_OPTION_NOTIFY_CONNECTION, &on_connection, this,
        MHD_OPTION_NOTIFY_COMPLETED, &on_completed, this,
        MHD_OPTION_END);
    // clang-format on
  }

  static void on_connection(void* server, MHD_Connection* connection, void**,
                            MHD_ConnectionNotificationCode event) noexcept {
    RequestWatchdog& watchdog = static_cast<GuardedServer*>(server)->watchdog_;
    event == MHD_CONNECTION_NOTIFY_STARTED ? watchdog.watch(socket_of(connection))
                                           : watchdog.forget(socket_of(connection));
  }

  static MHD_Result on_request(void* server, MHD_Connection* connection, const char* path,
                               const char* method, const char*, const char* piece,
                               std::size_t* piece_size, void** body) noexcept {
    auto& self = *static_cast<GuardedServer*>(server);
    const HttpRequest request{connection, method, path};
    std::optional<Answer> answer;
    if (attempt([&] { answer = self.receive(request, {piece, *piece_size}, *body); }))
      answer = error_answer(500, "the call threw an exception.");
    *piece_size = 0;
    if (!answer) return MHD_YES;
    self.watchdog_.forget(socket_of(connection));
    return queue_answer(connection, std::move(*answer));
  }

  static void on_completed(void*, MHD_Connection* connection, void** body,
                           MHD_RequestTerminationCode how) noexcept {
    delete static_cast<std::string*>(*body);
    if (how == MHD_REQUEST_TERMINATED_COMPLETED_OK) linger(socket_of(connection));
  }

  /// Takes the head, then each piece of the body, then an empty piece. Returns the answer as soon
  /// as there is one. `state` starts as null, and holds the body until `on_completed` frees it.
  std::optional<Answer> receive(const HttpRequest& request, std::string_view piece, void*& state) {
    if (state == nullptr) {
      if (std::optional<Answer> early = check_head(request)) return early;
      if (request.method == "GET") return route(request, {});
      state = new std::string;
      return std::nullopt;
    }
    std::string& body = *static_cast<std::string*>(state);
    if (piece.empty()) return route(request, body);
    body += piece;
    return std::nullopt;
  }

  /// Checks a request before its body is read. Returns the answer if it needs no more than that.
  [[nodiscard]] std::optional<Answer> check_head(const HttpRequest& request) const {
    if (request.head_size() > largest_head)
      return error_answer(400, "the request's head is larger than the limit of 16 KiB.");
    const std::string host(request.header("Host").value_or(""));
    if (!is_own_host(host, bound_))
      return error_answer(403, "the Host is not this machine's address.");
    if (const auto origin = request.header("Origin"); origin && *origin != "http://" + host)
      return error_answer(403, "the request comes from another site's page.");
    if (!request.path.starts_with("/api/"))
      return request.method == "GET" ? page_file(request.path)
                                     : error_answer(405, "only GET is allowed here.");
    if (!is_same_token(request.query().text_or("token", ""), token_) &&
        !is_same_token(request.header("Authorization").value_or(""), "Bearer " + token_)) {
      return error_answer(401,
                          "the token is missing or wrong. It is in the URL that the game printed.");
    }
    if (request.path.size() > 64) return error_answer(404, "there is no such call.");
    if (request.method == "GET") return std::nullopt;
    if (request.method != "POST") return error_answer(405, "only GET and POST are allowed.");
    if (request.header("Transfer-Encoding") || request.header("Content-Encoding"))
      return error_answer(411, "a body needs a Content-Length, and no encoding.");
    if (parse_whole<std::size_t>(request.header("Content-Length").value_or("0"))
            .value_or(SIZE_MAX) > largest_body) {
      return error_answer(413, "the body is larger than the limit of 1 MiB.");
    }
    return std::nullopt;
  }

  /// The body is JSON whatever its Content-Type says, since `curl -d` calls it a form.
  [[nodiscard]] Answer route(const HttpRequest& request, std::string_view body) {
    // The request has arrived, and the call may take longer than that was allowed to.
    watchdog_.forget(socket_of(request.connection));
    Arguments arguments = request.query();
    if (const Outcome problem = body.empty() ? Outcome() : read_body(body, arguments))
      return error_answer(400, problem->what);
    return answer_(request.method == "POST",
                   std::string(request.path.substr(std::string_view("/api/").size())), arguments);
  }

  std::string bound_;
  Handler answer_;
  std::string token_;
  RequestWatchdog watchdog_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const std::string& address,
                                                      std::uint16_t port, Handler answer) {
  auto server = std::make_unique<GuardedServer>(address, std::move(answer));
  if (const Outcome problem = server->open(port)) {
    return Error("the inspector cannot listen on " + address + ':' + std::to_string(port) + ": " +
                 problem->what + '.');
  }
  return std::unique_ptr<HttpServer>(std::move(server));
}

}  // namespace inlay::detail
