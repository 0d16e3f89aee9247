// The flags of a game that is played over a network.
#pragma once

#include <inlay/net.hpp>

#include "app/flags.hpp"

namespace demo {

struct OnlineOptions {
  /// Negative if not given.
  int host_port = -1;
  std::string join;
  std::string bind = "127.0.0.1";
  std::string token;
  std::string key;

  [[nodiscard]] bool hosts() const { return host_port >= 0; }
  [[nodiscard]] bool is_online() const { return hosts() || !join.empty(); }
};

/// Adds --host, --join, --bind, --token and --key. Call it after add_session_options.
void add_online_options(app::Flags& flags, OnlineOptions& options);

/// Listens, and prints where, or else starts to connect. Throws if it cannot.
[[nodiscard]] std::unique_ptr<inlay::Transport> open_transport(const OnlineOptions& options);

/// Prints a line on stdout at once.
void say(std::string_view line);

}  // namespace demo
