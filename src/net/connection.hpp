// What the transports and both network models use to keep watch on a connection: timeouts, a rate
// limit, and a record of which datagrams have arrived.
#pragma once

#include <inlay/net/transport.hpp>

#include <algorithm>
#include <bitset>

namespace inlay::detail {

/// A point in time, as a tick count and as a reading of the transport's clock, if it has one.
struct Timestamp {
  std::uint64_t tick = 0;
  std::optional<double> seconds;

  /// The ticks since `then`, but at most 60 for each second. So a timeout is no shorter at a high
  /// tick rate, and does not run while this program is itself paused.
  [[nodiscard]] double ticks_since(const Timestamp& then) const noexcept {
    const auto ticks = static_cast<double>(tick - then.tick);
    return seconds && then.seconds ? std::min(ticks, 60 * (*seconds - *then.seconds)) : ticks;
  }
};

/// Limits what a peer may send. It is two token buckets, for messages and for bytes, which each
/// hold up to 60 ticks' worth.
class RateLimiter {
 public:
  static constexpr std::size_t messages_per_tick = 32;
  static constexpr std::size_t bytes_per_tick = 16'384;

  /// Call it once a tick.
  void refill() noexcept {
    messages_ = std::min(messages_ + messages_per_tick, burst * messages_per_tick);
    bytes_ = std::min(bytes_ + bytes_per_tick, burst * bytes_per_tick);
  }

  /// Charges for one message. Returns false if the peer is over its limit.
  [[nodiscard]] bool spend(std::size_t bytes) noexcept {
    if (messages_ == 0 || bytes > bytes_) return false;
    --messages_;
    bytes_ -= bytes;
    return true;
  }

 private:
  static constexpr std::size_t burst = 60;
  std::size_t messages_ = burst * messages_per_tick;
  std::size_t bytes_ = burst * bytes_per_tick;
};

/// A sliding window over sequence numbers, which says which of the latest datagrams have arrived.
/// A client writes its acks from one, and the cipher rejects replays with one.
struct ReceiveWindow {
  static constexpr std::size_t size = 1024;

  /// One past the highest number that has arrived.
  std::uint64_t end = 0;
  /// Bit `i` is for number `end - 1 - i`.
  std::bitset<size> arrived = {};

  /// False if the number has arrived, or is too old to tell.
  [[nodiscard]] bool is_new(std::uint64_t number) const noexcept {
    return number >= end ||
           (end - number <= size && !arrived[static_cast<std::size_t>(end - number - 1)]);
  }

  void insert(std::uint64_t number) noexcept {
    if (!is_new(number)) return;
    const std::uint64_t shift = number >= end ? number + 1 - end : 0;
    arrived <<= static_cast<std::size_t>(std::min<std::uint64_t>(shift, size));
    end += shift;
    arrived[static_cast<std::size_t>(end - number - 1)] = true;
  }
};

/// The most transport events that are read in a tick, so that a flood cannot keep it from ending.
inline constexpr std::size_t most_messages_per_tick = 16'384;
/// The most connections that may be waiting to send their hello.
inline constexpr std::size_t most_pending_connections = 256;

// Reasons for closing a connection. A client treats the first two as a lost connection, and tries
// again. It treats the third so only when it is reconnecting, since its old connection may still
// count against the server's limit.
inline constexpr std::string_view stopped_answering = "it has stopped answering";
inline constexpr std::string_view said_no_hello = "it did not say hello";
inline constexpr const char* server_is_full = "the server is full";
inline constexpr const char* sent_malformed = "it sent a message that makes no sense";

}  // namespace inlay::detail
