// What both kinds of session share: the kinds of message, the handshake, and limits on a peer.
// docs/wire.md describes the messages.
#pragma once

#include <inlay/net/transport.hpp>

#include <algorithm>
#include <map>

#include "reflect/internal/registry.hpp"
#include "support/bytes.hpp"
#include "support/problem.hpp"

namespace inlay::detail {

/// Peers of different versions do not connect.
inline constexpr std::uint32_t wire_version = 2;

/// The first byte of each message.
enum class Message : std::uint8_t {
  hello = 1,
  welcome,
  // Between a server and a client
  state,
  events,
  ack,
  request,
  large_state = 32,
  release,
  // In a rollback session
  inputs = 7,
  hashes,
  ready,
  seat,
  desync,
  save_fragment,
};

inline std::string start_message(Message kind) { return std::string(1, static_cast<char>(kind)); }

/// Transport::poll. Throws on a connection numbered zero, which stands for none.
std::optional<TransportEvent> next_event(Transport& transport);

/// A stranger's text, cut short and with nothing in it that a terminal would obey.
std::string sanitised(std::string_view text);

/// What two peers must agree on.
struct Handshake {
  /// What kind of session it is, and the game's name for its protocol.
  std::string model;
  std::string name;
  /// By a type's role and name, as in "component Position": a hash of how it is sent.
  std::map<std::string, std::uint64_t> types;

  void write(std::string& out) const;

  /// Reads another's, and returns how they differ, or nothing.
  Outcome compare(ByteReader& in) const;
};

/// A hash of a type's fields and theirs, with `extra`.
std::uint64_t fingerprint(const Shape& shape, std::string_view extra = {});

/// How much a peer may send. Both fill up each tick, to 60 ticks' worth.
class RateLimiter {
 public:
  static constexpr std::size_t messages_per_tick = 32;
  static constexpr std::size_t bytes_per_tick = 16'384;

  void refill() noexcept {
    messages_ = std::min(messages_ + messages_per_tick, burst * messages_per_tick);
    bytes_ = std::min(bytes_ + bytes_per_tick, burst * bytes_per_tick);
  }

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

/// So that one tick's reading ends, however fast messages come.
inline constexpr std::size_t most_messages_per_tick = 16'384;
/// Connections that have yet to say hello. A new one pushes out the oldest.
inline constexpr std::size_t most_pending_connections = 256;

inline constexpr std::string_view sent_too_much = "it sent more than the limit";
inline constexpr std::string_view sent_malformed = "it sent a message that makes no sense";

}  // namespace inlay::detail
