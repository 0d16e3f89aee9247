// How a server and a client measure an outage, and which ends of a connection they recover from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace inlay::detail {

/// A point in time, by the count of ticks and by the transport's clock, if it has one.
struct Timestamp {
  std::uint64_t tick = 0;
  std::optional<double> seconds;

  /// The ticks since then, but at most 60 for each second. So a timeout is no shorter at a high
  /// tick rate, and does not run while this end is itself paused.
  [[nodiscard]] double ticks_since(const Timestamp& then) const noexcept {
    const auto ticks = static_cast<double>(tick - then.tick);
    return seconds && then.seconds ? std::min(ticks, 60 * (*seconds - *then.seconds)) : ticks;
  }
};

// Reasons for which a server closes a connection. A client takes the first two as a lost
// connection, and the third too if it is coming back, since its old one may still hold its place.
inline constexpr std::string_view stopped_answering = "it has stopped answering";
inline constexpr std::string_view said_no_hello = "it did not say hello";
inline constexpr std::string_view server_is_full = "the server is full";

}  // namespace inlay::detail
