#include <inlay/net/client.hpp>
#include <inlay/schedule/time.hpp>

#include <cmath>

#include "core/internal/lifecycle.hpp"
#include "history/internal/inputs.hpp"
#include "net/cipher.hpp"
#include "net/event_stream.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr std::size_t most_requests = 4096;
constexpr std::size_t requests_per_tick = 16;
constexpr std::size_t most_predicted = 120;
/// Each receipt repeats this many of the latest inputs, and speaks for this many ticks' packets.
constexpr std::size_t repeats = 8;
/// This many tries go on for the server's whole reconnection window.
constexpr double tries_per_window = ClientOptions{}.reconnect_tries;

struct SentInput {
  std::uint64_t number = 0;
  std::string bytes;
  /// As the server will read it.
  std::unique_ptr<Scratch> value;
};

}  // namespace

class ClientCore {
 public:
  ClientCore(World& world, const Protocol& declared, std::unique_ptr<Transport> own_transport,
             ClientOptions options)
      : protocol(declared),
        mirror(world, protocol, options.max_entities),
        transport(std::move(own_transport)),
        world_(world, "Client"),
        options_(options),
        events_(protocol, mirror) {
    if (!transport) fail("Client: it needs a transport.");
    if (options.smoothing_ticks > 16) fail("Client: smoothing_ticks is at most 16.");
  }

  ClientCore(const ClientCore&) = delete;
  ClientCore& operator=(const ClientCore&) = delete;

  ~ClientCore() {
    transport->close(connection, "it chose to");
    transport->flush();
  }

  [[nodiscard]] World& world() const { return *world_; }
  [[nodiscard]] Entity controlled() const noexcept {
    return mirror.copy_with_id(latest_.controlled - 1);
  }

  Result<void> update() {
    require_unlocked(*world_, "Client::update");
    if (!outcome_) return outcome_;
    end_idle_tick();
    ++tick_;
    bool corrected = false;
    // What an observer throws must not cost the rest of this tick's messages.
    FirstFailure failure;
    for (std::size_t count = 0; count < most_messages_per_tick && outcome_ && !why_lost_; ++count) {
      const std::optional<TransportEvent> event = next_event(*transport);
      if (!event) break;
      if (event->what == TransportEvent::message && !std::exchange(has_joined_, true))
        failure.attempt([&] { mirror.destroy_abandoned_copies(); });
      failure.attempt([&] { handle(*event, corrected); });
    }
    if (why_lost_) try_again(*std::exchange(why_lost_, std::nullopt));
    if (corrected) {
      for (const SentInput& input : inputs_) predict(input);
    }
    deliver_events();
    advance_shown_tick();
    if (welcomed) send_requests();
    transport->flush();
    failure.rethrow();
    return outcome_;
  }

  EventId request(const TypeInfo& type, const void* value) {
    const std::size_t position =
        NegotiatedProtocol::position_of(protocol.requests, type, "request");
    if (peer == 0)
      fail("request: the client has not connected yet. Call update until connected() is true.");
    if (requests_.size() >= most_requests)
      fail("request: 4096 requests are unanswered, which is the most.");
    BitWriter message;
    message.put(static_cast<std::uint8_t>(Message::request), 8);
    message.put_number(last_request_ + 1);
    message.put_small(position);
    encode(protocol.requests[position], value, message);
    if (message.bytes().size() > largest_request)
      fail("request: this " + std::string(type.name) + " takes more than 16000 bytes.");
    requests_[++last_request_] = message.bytes();
    return {peer, request_ids + last_request_};
  }

  void control(const TypeInfo& type, const void* value) {
    const Declaration& declaration =
        protocol.inputs[NegotiatedProtocol::position_of(protocol.inputs, type, "control")];
    if (!welcomed || !world().alive(controlled())) return;
    BitWriter bits;
    encode(declaration, value, bits);
    if (bits.bytes().size() > largest_input)
      fail("control: this " + std::string(type.name) + " takes more than 128 bytes.");
    if (inputs_.size() == most_predicted) inputs_.pop_front();
    const SentInput& input = inputs_.emplace_back(
        SentInput{++last_input_, bits.bytes(), std::make_unique<Scratch>(declaration.shape())});
    BitReader in(input.bytes);
    Budget unlimited(UINT64_MAX);
    declaration.codec.read(in, input.value->get(), unlimited,
                           [&](Entity handle) { return mirror.local(handle); });
    predict(input);
    control_tick_ = tick_;
    send_ack();
    transport->flush();
  }

  NegotiatedProtocol protocol;
  Mirror mirror;
  std::unique_ptr<Transport> transport;
  std::function<void(World&, Entity)> prediction;
  ConnectionId connection = 0;
  bool welcomed = false;
  PeerId peer = 0;
  /// The server's tick that is being shown.
  double shown_tick = 0;

 private:
  void encode(const Declaration& type, const void* value, BitWriter& out) const {
    Piece payload;
    type.codec.encode(value, payload);
    type.codec.write(payload, 0, out, [&](Entity handle) { return mirror.wire(handle); });
  }

  void give_up(const std::string& why) {
    outcome_ = Error(why + '.');
    transport->close(connection, why);
    welcomed = false;
    mirror.abandon();
  }

  void try_again(const std::string& why) {
    const Timestamp now{tick_, transport->clock_seconds()};
    if (tries_ == 0) lost_at_ = now;
    const double share = std::min(options_.reconnect_tries / tries_per_window, 1.0);
    const bool has_tried_enough = tries_++ >= options_.reconnect_tries &&
                                  now.ticks_since(lost_at_) >= share * reconnect_ticks_;
    if (has_tried_enough || !transport->reconnect())
      give_up("the server cannot be reached: " + why);
  }

  [[nodiscard]] bool is_worth_another_try(std::string_view reason) const noexcept {
    return reason == stopped_answering || reason == said_no_hello ||
           (reason == server_is_full && peer != 0);
  }

  /// A server that is paused reads all that was sent meanwhile at once, and must not take it for a
  /// flood. One that is not sends something in each tick.
  [[nodiscard]] bool is_server_silent() const noexcept { return tick_ - heard_ > quiet_ticks; }

  /// Without a schedule, nothing else would clear the world's events.
  void end_idle_tick() {
    if (tick_ != 0 && tick_of(world()) == world_tick_) {
      run_hooks(*world_, {LifecycleEvent::tick_ended});
      ++ensure_resource<Time>(world()).tick;
    }
    world_tick_ = tick_of(world());
  }

  void handle(const TransportEvent& event, bool& corrected) {
    if (event.what == TransportEvent::connected) {
      connection = event.connection;
      std::string hello = protocol.handshake.hello();
      put_varint(hello, peer);
      put_text(hello, secret_);
      put_varint(hello, options_.max_entities);
      transport->send(connection, hello, Delivery::reliable);
    } else if (event.what == TransportEvent::closed && !is_worth_another_try(event.bytes)) {
      give_up((welcomed ? "the server closed the connection: " : "cannot join: ") + event.bytes);
    } else if (event.what != TransportEvent::message) {
      welcomed = false;
      why_lost_ = event.bytes;
    } else if (event.connection == connection) {
      heard_ = tick_;
      if (!read_message(event.bytes, corrected) && outcome_) leave_for(sent_malformed);
    }
  }

  void leave_for(std::string_view fault) { give_up("the server was left: " + std::string(fault)); }

  bool read_message(std::string_view bytes, bool& corrected) {
    BitReader in(bytes);
    switch (static_cast<Message>(in.get(8))) {
      case Message::welcome:
        return read_welcome(bytes.substr(1));
      case Message::events:
        return events_.inbox.receive(bytes.substr(1));
      case Message::release:
        return events_.read_release(in);
      case Message::large_state:
        return large_state_.receive(bytes.substr(1)) &&
               (large_state_.front() == nullptr || read_state(large_state_.pop().bytes, corrected));
      default:
        return read_state(bytes, corrected);
    }
  }

  bool read_welcome(std::string_view bytes) {
    ByteReader in(bytes);
    peer = in.varint32();
    reconnect_ticks_ = in.varint32();
    welcomed = in.ok() && peer != 0;
    tries_ = 0;
    next_to_send_ = 0;
    set_origin(world(), peer);
    return welcomed;
  }

  bool read_state(std::string_view bytes, bool& corrected) {
    BitReader in(bytes);
    if (static_cast<Message>(in.get(8)) != Message::state) return false;
    const std::optional<StateHeader> header = mirror.apply(in);
    if (in.is_too_large()) leave_for(sent_too_large);
    if (!header) return false;
    if (header->tick >= latest_.tick) latest_ = *header;
    packets_.insert(header->packet);
    std::uint64_t& oldest = oldest_packets_[tick_ % repeats];
    oldest = oldest != 0 ? std::min(oldest, header->packet) : header->packet;

    corrected = corrected || header->resets_controlled;
    while (header->resets_controlled && !inputs_.empty() && inputs_[0].number <= header->last_input)
      inputs_.pop_front();
    return true;
  }

  void deliver_events() {
    const std::string_view fault =
        events_.deliver(world(), !outcome_, Function<bool(const Reply&)>([&](const Reply& reply) {
                          return requests_.erase(reply.request.counter - request_ids) != 0;
                        }));
    if (!fault.empty() && outcome_) leave_for(fault);
  }

  void predict(const SentInput& input) {
    const Entity entity = controlled();
    if (!prediction || !world().alive(entity)) return;
    set_erased(*world_, entity, protocol.inputs[0].shape(), input.value->get());
    prediction(world(), entity);
  }

  /// The shown tick runs steadily, and drifts toward where it should be.
  void advance_shown_tick() {
    const double gap = static_cast<double>(latest_.tick) - options_.smoothing_ticks - ++shown_tick;
    shown_tick += std::abs(gap) > 16 ? gap : gap / 16;
  }

  void send_requests() {
    auto next = requests_.lower_bound(next_to_send_);
    for (std::size_t count = 0, bytes = 0;
         !is_server_silent() && next != requests_.end() && count < requests_per_tick &&
         bytes < RateLimiter::bytes_per_tick / 2;
         ++count, ++next) {
      // A long one waits for as many ticks as it is worth.
      if (next->first - requests_.begin()->first >= request_window || tick_ < quiet_until_) break;
      transport->send(connection, next->second, Delivery::reliable);
      bytes += next->second.size();
      quiet_until_ = tick_ + 2 * bytes / RateLimiter::bytes_per_tick;
      next_to_send_ = next->first + 1;
    }
    // A client that gives inputs sends its receipts with them.
    if (control_tick_ + 1 != tick_) send_ack();
    oldest_packets_[(tick_ + 1) % repeats] = 0;
  }

  void send_ack() {
    if (is_server_silent()) return;
    std::uint64_t oldest = packets_.end;
    for (const std::uint64_t each : oldest_packets_)
      oldest = each != 0 ? std::min(oldest, each) : oldest;
    const auto count = static_cast<std::size_t>(
        std::min<std::uint64_t>(packets_.end - oldest, ReceiveWindow::size));
    BitWriter ack;
    ack.put(static_cast<std::uint8_t>(Message::ack), 8);
    ack.put_number(packets_.end - 1);
    ack.put_number(count);
    for (std::size_t i = 0; i < count; ++i) ack.put_flag(packets_.arrived[i]);
    ack.put_number(large_state_.consumed());
    ack.put_number(events_.inbox.consumed());

    const std::size_t first = inputs_.size() - std::min(inputs_.size(), repeats);
    ack.put_small(inputs_.size() - first);
    if (!inputs_.empty()) ack.put_number(inputs_[first].number);
    for (std::size_t i = first; i < inputs_.size(); ++i) ack.put_text(inputs_[i].bytes);
    transport->send(connection, ack.bytes(), Delivery::unreliable);
  }

  WorldRef world_;
  ClientOptions options_;
  Result<void> outcome_;
  std::uint64_t tick_ = 0;
  std::uint64_t world_tick_ = 0;

  /// Proves to the server that a new connection is this client's.
  std::string secret_ = secret_bytes(secret_size);
  bool has_joined_ = false;
  /// The tick of the last message.
  std::uint64_t heard_ = 0;
  /// Set from the end of a connection until the next try.
  std::optional<std::string> why_lost_;
  /// Since the last welcome: the tries, and when the first began.
  std::uint64_t tries_ = 0;
  Timestamp lost_at_;
  /// The server's.
  std::uint32_t reconnect_ticks_ = 0;

  StateHeader latest_;
  /// State packets count from 1.
  ReceiveWindow packets_{.end = 1};
  /// For each recent tick: the lowest packet that came in it, or zero.
  std::uint64_t oldest_packets_[repeats] = {};
  std::uint64_t control_tick_ = 0;

  /// Those that are unanswered, by number.
  std::map<std::uint64_t, std::string> requests_;
  std::uint64_t last_request_ = 0;
  std::uint64_t next_to_send_ = 0;
  std::uint64_t quiet_until_ = 0;
  /// Those that the server's latest state does not include.
  std::deque<SentInput> inputs_;
  std::uint64_t last_input_ = 0;
  EventReceiver events_;
  Inbox large_state_;
};

}  // namespace detail

Client::Client(World& world, const Protocol& declared, std::unique_ptr<Transport> transport,
               ClientOptions options)
    : core_(std::make_unique<detail::ClientCore>(world, declared, std::move(transport), options)) {}
Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

Result<void> Client::update() { return core_->update(); }
bool Client::connected() const noexcept { return core_->welcomed; }
PeerId Client::peer() const noexcept { return core_->peer; }
Entity Client::controlled() const noexcept { return core_->controlled(); }
void Client::set_prediction(std::function<void(World&, Entity)> move) {
  core_->prediction = std::move(move);
}
Entity Client::on_server(Entity local) const noexcept { return core_->mirror.on_server(local); }
ConnectionStats Client::stats() const { return core_->transport->stats(core_->connection); }
const World& Client::world() const { return core_->world(); }
EventId Client::send_request(const detail::TypeInfo& type, const void* value) {
  return core_->request(type, value);
}
void Client::send_input(const detail::TypeInfo& type, const void* value) {
  core_->control(type, value);
}

Entity Client::local(Entity on_server) const noexcept { return core_->mirror.copy_of(on_server); }

void Client::smooth(const detail::TypeInfo& type, Entity entity, float fraction,
                    void* value) const {
  const std::vector<detail::Declaration>& all = core_->protocol.components;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].interpolated || !same_type(all[i].held(), type) ||
        (entity == controlled() && core_->prediction))
      continue;
    core_->mirror.smooth(i, entity, core_->shown_tick + static_cast<double>(fraction), value);
  }
}

}  // namespace inlay
