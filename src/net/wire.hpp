// What both network models share of the wire format: the kinds of message, and the handshake.
// docs/wire.md describes the messages.
#pragma once

#include "net/connection.hpp"
#include "reflect/internal/registry.hpp"
#include "support/bytes.hpp"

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
  state_with_resources,
  large_resource,
  // In a rollback session
  inputs = 7,
  hashes,
  ready,
  seat,
  desync,
  save_fragment,
};

/// The start of a byte-aligned message: its kind, and then each of `numbers` as a varint.
std::string make_message(Message kind, std::initializer_list<std::uint64_t> numbers = {});

/// Calls Transport::poll and increments `count`, unless that has reached `most_messages_per_tick`.
/// Throws on a connection numbered zero, which stands for "no connection".
std::optional<TransportEvent> next_event(Transport& transport, std::size_t& count);

/// Throws if a message is too large for Transport::send.
void require_sendable(std::string_view bytes, Delivery delivery);

/// Makes text from the network safe to print: short, valid UTF-8, and with no control characters.
std::string sanitised(std::string_view text);

/// Why a peer is left for a message that could not be read. `refusal` is empty if the message was
/// malformed, and otherwise says which value in it was refused.
std::string why_unreadable(std::string_view refusal);

/// What two peers must have in common. The one that connects sends it in its hello, and the other
/// compares that with its own.
struct Handshake {
  /// The network model, and the game's name for its protocol.
  std::string model;
  std::string name;
  /// By a type's role and name, as in "component Position": a hash of how it is sent.
  std::map<std::string, std::uint64_t> types;

  /// The start of a hello message.
  [[nodiscard]] std::string hello() const;

  /// Reads the other peer's handshake, and returns the first difference.
  Outcome compare(ByteReader& in) const;
};

/// A hash of a type's fields, at any depth, and of `extra`.
std::uint64_t fingerprint(const Shape& shape, std::string_view extra = {});

}  // namespace inlay::detail
