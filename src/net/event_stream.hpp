// The events and replies that a server sends one client.
//
// They travel in a reliable stream, and entities in packets that may be lost, so an event can get
// there before an entity that it names. The server marks such an event, and the client holds it,
// with those behind it, until the entity has come. Since it may leave the client's view first and
// never come, the server also tells the client which messages are settled: the client has all that
// they name, or never will.
#pragma once

#include "net/mirror.hpp"
#include "net/replica.hpp"
#include "net/stream.hpp"

namespace inlay::detail {

struct EncodedEvent {
  /// Among the protocol's events.
  std::size_t type = 0;
  Envelope envelope;
  Piece payload;
};

class EventSender {
 public:
  EventSender(const NegotiatedProtocol& protocol, Replica& replica) noexcept
      : protocol_(protocol), replica_(replica) {}

  /// Queues events, with the handles that the client may see in this tick. With `filter`, it leaves
  /// out those whose first handle is hidden.
  void add(std::span<const EncodedEvent> events, bool filter);

  /// Call it once a tick while there is a connection. Returns how many bytes it sent.
  std::size_t send(Transport& transport, ConnectionId connection);

  /// Within what the UDP transport lets a peer leave unconfirmed, beside a Replica's own stream.
  Outbox outbox{Message::events, 2 << 20};

 private:
  /// A message, and the entities in it that the client is not known to have.
  struct Blocked {
    std::uint64_t number = 0;
    std::vector<Entity> entities;
  };

  const NegotiatedProtocol& protocol_;
  Replica& replica_;
  std::deque<Blocked> blocked_;
  /// The last message that has left that list.
  std::uint64_t released_ = 0;
};

class EventReceiver {
 public:
  EventReceiver(const NegotiatedProtocol& protocol, const Mirror& mirror) noexcept
      : protocol_(protocol), mirror_(mirror) {}

  /// Reads a Message::release, after its first byte.
  bool read_release(BitReader& in);

  /// Sends events into the world, until one has to wait or the tick has had its share. If
  /// `is_last`, none waits. A reply is left out unless `accept(reply)` is true. Returns what is
  /// wrong with the stream, or nothing.
  std::string_view deliver(World& world, bool is_last, const Function<bool(const Reply&)>& accept);

  Inbox inbox;

 private:
  const NegotiatedProtocol& protocol_;
  const Mirror& mirror_;
  std::uint64_t released_ = 0;
  /// At the next event of the inbox's oldest message, once that has been begun.
  std::optional<BitReader> position_;
};

}  // namespace inlay::detail
