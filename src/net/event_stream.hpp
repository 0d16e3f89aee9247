// How events and replies get from a server's world into a client's. One EventCollector encodes each
// event once. An EventSender for each client writes the events, with the handles that this client
// may see, into a reliable stream. The client's EventReceiver sends them into its world.
//
// Entities travel in packets that may be lost, so an event can arrive before an entity that it
// names. The server marks such an event as one that may wait, and sends the entity first. The
// client holds the event, and those behind it, until it has the entity. But the entity may leave
// the view and never arrive. So the server also sends a `release` message, which says up to where
// in the stream no event need wait any longer.
#pragma once

#include "net/mirror.hpp"
#include "net/replica.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {

struct EncodedEvent {
  /// Its position among the protocol's events.
  std::size_t type = 0;
  Envelope envelope;
  EncodedValue payload;
};

class EventCollector {
 public:
  EventCollector(World& world, const NegotiatedProtocol& protocol);

  /// Appends to `events` what the world has sent since the last call, or drops that if
  /// `has_clients` is false. An event that is too large is left out, and noted in `failure`.
  void collect(bool has_clients, FirstFailure& failure);

  std::vector<EncodedEvent> events;

 private:
  const NegotiatedProtocol& protocol_;
  /// For the protocol's events after Reply.
  std::vector<EventDrain> drains_;
};

class EventSender {
 public:
  explicit EventSender(Replica& replica) noexcept : replica_(replica) {}

  /// Queues events, with the handles that the client may see in this tick. With `filter`, it leaves
  /// out those whose first handle is hidden.
  void add(std::span<const EncodedEvent> events, bool filter);

  /// Call it once a tick while there is a connection. Returns how many bytes it sent.
  std::size_t send(Transport& transport, ConnectionId connection);

  /// Its window and those of the Replica's streams together stay within the backlog that the UDP
  /// transport allows.
  StreamOutbox outbox{Message::events, 2 << 20};

 private:
  /// A message, and the entities in it whose spawn the client has not acked.
  struct Blocked {
    std::uint64_t number = 0;
    std::vector<Entity> entities;
  };

  Replica& replica_;
  std::deque<Blocked> blocked_;
  /// The last message that has left `blocked_`.
  std::uint64_t released_ = 0;
};

class EventReceiver {
 public:
  EventReceiver(const NegotiatedProtocol& protocol, const Mirror& mirror) noexcept
      : protocol_(protocol), mirror_(mirror) {}

  /// Reads a `release` message, after its first byte. Returns false if it is malformed.
  bool read_release(BitReader& in);

  /// Sends events into the world, until one has to wait or the limit for a tick is reached. If
  /// `is_last`, it sends them all. A reply is left out unless `accept(reply)` is true. Fails on an
  /// event that is malformed or too large.
  Outcome deliver(World& world, bool is_last, const std::function<bool(const Reply&)>& accept);

  StreamInbox inbox;

 private:
  const NegotiatedProtocol& protocol_;
  const Mirror& mirror_;
  std::uint64_t released_ = 0;
  /// At the next event of the inbox's oldest message, if that is partly read.
  std::optional<BitReader> position_;
};

}  // namespace inlay::detail
