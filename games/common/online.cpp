#include "common/online.hpp"

#include <iostream>

namespace demo {
namespace {

/// The port of "HOST:PORT", or zero.
std::uint16_t port_of(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  if (colon == 0 || colon == std::string::npos) return 0;
  std::uint16_t port = 0;
  const char* const end = address.data() + address.size();
  return std::from_chars(address.data() + colon + 1, end, port).ptr == end ? port
                                                                           : std::uint16_t{0};
}

}  // namespace

void add_online_options(app::Flags& flags, OnlineOptions& options) {
  flags.add_integer("--host", options.host_port, 0, 65'535,
                    "Host a game on this UDP port; 0 takes any");
  flags.add("--join", "HOST:PORT", "Join a game", "HOST:PORT, such as 127.0.0.1:7777",
            [&](const std::string& text) { return port_of(options.join = text) != 0; });
  flags.add_text("--bind", options.bind, "ADDRESS",
                 "Where a host listens; 0.0.0.0 lets other machines in");
  flags.add_text("--token", options.token, "TEXT",
                 "A password that the host asks for, and a joiner gives");
  flags.add_text("--key", options.key, "HEX", "Join only the host that printed this public key");
  for (const char* other : {"--host", "--replay", "--load"}) flags.exclude("--join", other);
  flags.exclude("--host", "--replay");
}

std::unique_ptr<inlay::Transport> open_transport(const OnlineOptions& options) {
  if (!options.hosts()) {
    return *inlay::connect_udp({options.join.substr(0, options.join.rfind(':')),
                                port_of(options.join), options.key, options.token});
  }
  inlay::UdpListener listener =
      *inlay::listen_udp({.address = options.bind,
                          .port = static_cast<std::uint16_t>(options.host_port),
                          .token = options.token});
  say("listening on " + options.bind + ':' + std::to_string(listener.port));
  say("public key " + listener.public_key);
  return std::move(listener.transport);
}

void say(std::string_view line) { std::cout << line << '\n' << std::flush; }

}  // namespace demo
