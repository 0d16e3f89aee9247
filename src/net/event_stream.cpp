#include "net/event_stream.hpp"

namespace inlay::detail {
namespace {

/// As many as an EventTap holds by default. The rest wait for the next tick.
constexpr std::size_t most_events_per_update = TapOptions{}.capacity;

void write_envelope(const Envelope& envelope, BitWriter& out) {
  for (const EventId id : {envelope.id, envelope.cause}) {
    out.put_number(id.origin);
    out.put_number(id.counter);
  }
  out.put_number(envelope.tick);
  out.put_number(envelope.sender);
}

Envelope read_envelope(BitReader& in) {
  Envelope envelope;
  for (EventId* id : {&envelope.id, &envelope.cause})
    *id = {static_cast<std::uint32_t>(in.number(UINT32_MAX)), in.number()};
  envelope.tick = in.number();
  envelope.sender = static_cast<std::uint32_t>(in.number(UINT32_MAX));
  return envelope;
}

}  // namespace

EventCollector::EventCollector(World& world, const NegotiatedProtocol& protocol)
    : protocol_(protocol) {
  for (const Declaration& event : std::span(protocol.events).subspan(1))
    drains_.push_back(event.tap(world));
}

void EventCollector::collect(bool has_clients, FirstFailure& failure) {
  for (std::size_t type = 1; type < protocol_.events.size(); ++type) {
    const Codec& codec = protocol_.events[type].codec;
    drains_[type - 1]([&](const void* event, const Envelope& envelope) {
      if (!has_clients) return;
      failure.attempt([&] {
        EncodedValue payload;
        codec.encode(event, payload);
        if (payload.bits.bytes().size() + 6 * payload.handles.size() > largest_value)
          fail("send: a " + codec.shape().name() + " event takes more than 60000 bytes.");
        events.push_back({type, envelope, std::move(payload)});
      });
    });
  }
}

void EventSender::add(std::span<const EncodedEvent> events, bool filter) {
  BitWriter message;
  std::vector<Entity> awaited;
  const auto finish = [&] {
    if (message.bits() == 0) return;
    const std::uint64_t number = outbox.push(message.bytes());
    if (!awaited.empty()) blocked_.push_back({number, std::exchange(awaited, {})});
    message.clear();
  };
  for (const EncodedEvent& event : events) {
    const std::vector<Entity>& handles = event.payload.handles;
    if (filter && !handles.empty() && handles[0] && !replica_.to_client(handles[0])) continue;
    const std::size_t before = awaited.size();
    for (const Entity handle : handles) {
      if (!replica_.is_spawning(handle)) continue;
      replica_.expedite(handle);
      awaited.push_back(handle);
    }
    message.put_flag(true);
    message.put_flag(awaited.size() != before);
    message.put_gamma(event.type);
    write_envelope(event.envelope, message);
    replica_.protocol.events[event.type].codec.write(
        event.payload, 0, message, [&](Entity handle) { return replica_.to_client(handle); });
    if (message.bytes().size() > largest_value) finish();
  }
  finish();
}

std::size_t EventSender::send(Transport& transport, ConnectionId connection) {
  for (; !blocked_.empty(); blocked_.pop_front()) {
    std::vector<Entity>& entities = blocked_.front().entities;
    while (!entities.empty() && !replica_.is_spawning(entities.back())) entities.pop_back();
    if (!entities.empty()) break;
    released_ = blocked_.front().number;
  }
  const std::size_t sent = outbox.send(transport, connection);
  if (released_ <= outbox.acknowledged()) return sent;

  // It goes outside the stream, whose window may be full of the events that wait for it.
  BitWriter message;
  message.put(static_cast<std::uint8_t>(Message::release), 8);
  message.put_number(released_);
  transport.send(connection, message.bytes(), Delivery::unreliable);
  return sent + message.bytes().size();
}

bool EventReceiver::read_release(BitReader& in) {
  released_ = std::max(released_, in.number());
  return in.ok();
}

Outcome EventReceiver::deliver(World& world, bool is_last,
                               const std::function<bool(const Reply&)>& accept) {
  Budget budget(most_message_memory);
  for (std::size_t count = 0; inbox.front() != nullptr;) {
    BitReader in = position_.value_or(BitReader(inbox.front()->bytes));
    if (in.left() == 0 || !in.flag()) {
      position_.reset();
      inbox.pop();
      continue;
    }
    if (count == most_events_per_update && !is_last) break;

    const bool may_wait = in.flag() && inbox.front()->number > released_ && !is_last;
    const auto type = static_cast<std::size_t>(in.gamma(protocol_.events.size() - 1));
    const Envelope envelope = read_envelope(in);
    const Declaration& declaration = protocol_.events[type];
    const TemporaryValue event(declaration.shape());
    if (!budget.spend(1, declaration.shape().bytes)) in.refuse_as_too_large();
    bool waits = false;
    declaration.codec.read(in, event.get(), budget, [&](Entity handle) {
      waits = waits || (may_wait && handle && !mirror_.has(handle));
      return handle;
    });
    // The next tick has a budget of its own.
    if (in.is_too_large()) return count == 0 ? Problem{sent_too_large} : Outcome();
    if (!in.ok()) return Problem{why_unreadable(in.refusal())};
    if (waits) break;

    position_ = in;
    ++count;
    mirror_.map_to_local(declaration.shape(), event.get());
    if (type != 0 || accept(as<Reply>(event.get())))
      deliver_erased(world, *declaration.shape().binding.events, event.get(), envelope);
  }
  return {};
}

}  // namespace inlay::detail
