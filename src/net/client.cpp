// The client of an authoritative server. In each update it applies the state packets that have
// arrived (mirror.hpp), delivers events and replies (event_stream.hpp), and sends its requests and
// an ack. It reconnects by itself after an outage.
//
// Prediction hides the latency of the player's own entity. The client applies each input at once,
// and keeps it. Every state packet has that entity's true values, and the number of the last input
// that they include. The client then drops the inputs up to that one, and applies the rest again.

#include <inlay/net/client.hpp>
#include <inlay/schedule/time.hpp>

#include <cmath>

#include "core/internal/lifecycle.hpp"
#include "history/internal/inputs.hpp"
#include "net/cipher.hpp"
#include "net/event_stream.hpp"
#include "support/text.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr std::size_t most_requests = 4096;
constexpr std::size_t requests_per_tick = 16;
constexpr std::size_t most_predicted = 120;
/// Each ack repeats this many of the latest inputs, and covers the packets of this many ticks.
constexpr std::size_t repeats = 8;
/// This many tries go on for the server's whole reconnection window.
constexpr double tries_per_window = ClientOptions{}.reconnect_tries;

}  // namespace

/// An input that the server has not applied yet.
struct SentInput {
  std::uint64_t number = 0;
  std::string bytes;
  /// Decoded from `bytes`, so that prediction sees the same rounding as the server.
  std::unique_ptr<TemporaryValue> value;
};

class ClientCore {
 public:
  ClientCore(World& mirrored, const Protocol& declared, std::unique_ptr<Transport> own_transport,
             ClientOptions options)
      : world(mirrored, "Client"),
        protocol(declared),
        mirror(mirrored, protocol, options.max_entities),
        transport(std::move(own_transport)),
        options_(options) {
    if (!transport) fail("Client: it needs a transport.");
    if (options.smoothing_ticks > 16) fail("Client: smoothing_ticks is at most 16.");
  }

  ~ClientCore() {
    transport->close(connection, "it chose to");
    transport->flush();
  }

  [[nodiscard]] Entity controlled() const noexcept {
    return mirror.copy_with_id(latest_.controlled - 1);
  }

  Result<void> update() {
    require_unlocked(*world, "Client::update");
    if (!outcome_) return outcome_;
    end_idle_tick();
    ++tick_;
    corrected_ = false;
    // What an observer throws must not cost the rest of this tick's messages.
    FirstFailure failure;
    for (std::size_t count = 0; outcome_ && !why_lost_;) {
      const std::optional<TransportEvent> event = next_event(*transport, count);
      if (!event) break;
      if (event->what == TransportEvent::message && !std::exchange(has_joined_, true))
        failure.attempt([&] { mirror.destroy_abandoned_copies(); });
      failure.attempt([&] { handle(*event); });
    }
    if (why_lost_) try_again(*std::exchange(why_lost_, std::nullopt));
    if (corrected_) {
      for (const SentInput& input : inputs_) predict(input);
    }
    const Outcome problem = events_.deliver(*world, !outcome_, [this](const Reply& reply) {
      return requests_.erase(reply.request.counter - request_ids) != 0;
    });
    if (problem && outcome_) leave_for(problem->what);
    advance_shown_tick();
    if (welcomed) send_requests();
    transport->flush();
    failure.rethrow();
    return outcome_;
  }

  EventId request(const TypeInfo& type, const void* value) {
    const std::size_t position = position_of(protocol.requests, type, "request");
    if (peer == 0)
      fail("request: the client has not connected yet. Call update until connected() is true.");
    if (requests_.size() >= most_requests)
      fail("request: 4096 requests are unanswered, which is the most.");
    BitWriter message;
    message.put(static_cast<std::uint8_t>(Message::request), 8);
    message.put_number(last_request_ + 1);
    message.put_gamma(position);
    encode(protocol.requests[position], value, message);
    if (message.bytes().size() > largest_request)
      fail("request: this " + std::string(type.name) + " takes more than 16000 bytes.");
    requests_[++last_request_] = message.bytes();
    return {peer, request_ids + last_request_};
  }

  void control(const TypeInfo& type, const void* value) {
    const Declaration& declaration = protocol.inputs[position_of(protocol.inputs, type, "control")];
    if (!welcomed || !world->alive(controlled())) return;
    BitWriter bits;
    encode(declaration, value, bits);
    if (bits.bytes().size() > largest_input)
      fail("control: this " + std::string(type.name) + " takes more than 128 bytes.");
    auto decoded = std::make_unique<TemporaryValue>(declaration.shape());
    BitReader in(bits.bytes());
    Budget unlimited(UINT64_MAX);
    declaration.codec.read(in, decoded->get(), unlimited,
                           [&](Entity handle) { return mirror.local(handle); });
    if (!in.refusal().empty()) fail("control: " + in.refusal());
    if (inputs_.size() == most_predicted) inputs_.pop_front();
    predict(inputs_.emplace_back(SentInput{++last_input_, bits.bytes(), std::move(decoded)}));
    control_tick_ = tick_;
    send_ack();
    transport->flush();
  }

  WorldRef world;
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
    EncodedValue payload;
    type.codec.encode(value, payload);
    type.codec.write(payload, 0, out, [&](Entity handle) { return mirror.wire(handle); });
  }

  void give_up(const std::string& why) {
    outcome_ = Error(as_sentence(why));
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

  /// A server that runs sends something in every tick. One that is paused will read at once all
  /// that was sent meanwhile, so the client stops sending, or it would exceed the rate limit.
  [[nodiscard]] bool is_server_silent() const noexcept { return tick_ - heard_ > quiet_ticks; }

  /// Without a schedule, nothing else would clear the world's events.
  void end_idle_tick() {
    if (tick_ != 0 && tick_of(*world) == world_tick_) {
      run_hooks(*world, {LifecycleEvent::tick_ended});
      ++ensure_resource<Time>(*world).tick;
    }
    world_tick_ = tick_of(*world);
  }

  void handle(const TransportEvent& event) {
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
      if (!read_message(event.bytes) && outcome_) leave_for(sent_malformed);
    }
  }

  void leave_for(std::string_view reason) {
    give_up("the server was left: " + std::string(reason));
  }

  /// Always false.
  bool leave_unread(const BitReader& in) {
    leave_for(in.is_too_large() ? sent_too_large : why_unreadable(in.refusal()));
    return false;
  }

  bool read_message(std::string_view bytes) {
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
               (large_state_.front() == nullptr || read_state(large_state_.pop().bytes));
      case Message::large_resource:
        return large_resources_.receive(bytes.substr(1)) &&
               (large_resources_.front() == nullptr ||
                read_large_resource(large_resources_.pop().bytes));
      default:
        return read_state(bytes);
    }
  }

  bool read_welcome(std::string_view bytes) {
    ByteReader in(bytes);
    peer = in.varint32();
    reconnect_ticks_ = in.varint32();
    welcomed = in.ok() && peer != 0;
    tries_ = 0;
    next_to_send_ = 0;
    set_origin(*world, peer);
    return welcomed;
  }

  bool read_state(std::string_view bytes) {
    BitReader in(bytes);
    const auto kind = static_cast<Message>(in.get(8));
    if (kind != Message::state && kind != Message::state_with_resources) return false;
    const std::optional<StateHeader> header =
        mirror.apply(in, kind != Message::state, shown_tick + 1);
    if (!header) return leave_unread(in);
    if (header->tick >= latest_.tick) latest_ = *header;
    packets_.insert(header->packet);
    std::uint64_t& oldest = oldest_packets_[tick_ % repeats];
    oldest = std::min(oldest, header->packet);

    corrected_ = corrected_ || header->resets_controlled;
    while (header->resets_controlled && !inputs_.empty() && inputs_[0].number <= header->last_input)
      inputs_.pop_front();
    return true;
  }

  bool read_large_resource(std::string_view bytes) {
    BitReader in(bytes);
    return mirror.apply_large_resource(in) || leave_unread(in);
  }

  void predict(const SentInput& input) {
    const Entity entity = controlled();
    if (!prediction || !world->alive(entity)) return;
    set_erased(*world, entity, protocol.inputs[0].shape(), input.value->get());
    prediction(*world, entity);
  }

  /// The shown tick runs steadily, and drifts toward `smoothing_ticks` behind the latest packet.
  void advance_shown_tick() {
    const double gap = static_cast<double>(latest_.tick) - options_.smoothing_ticks - ++shown_tick;
    shown_tick += std::abs(gap) > 16 ? gap : gap / 16;
  }

  /// Sends the requests that fit within half of the rate limit, and then the ack.
  void send_requests() {
    auto next = requests_.lower_bound(next_to_send_);
    for (std::size_t count = 0, bytes = 0;
         !is_server_silent() && next != requests_.end() && count < requests_per_tick &&
         bytes < RateLimiter::bytes_per_tick / 2;
         ++count, ++next) {
      // After a long request, the next waits for as many ticks as that one cost.
      if (next->first - requests_.begin()->first >= request_window || tick_ < quiet_until_) break;
      transport->send(connection, next->second, Delivery::reliable);
      bytes += next->second.size();
      quiet_until_ = tick_ + 2 * bytes / RateLimiter::bytes_per_tick;
      next_to_send_ = next->first + 1;
    }
    // A client that gives inputs sends its acks with them.
    if (control_tick_ + 1 != tick_) send_ack();
    oldest_packets_[(tick_ + 1) % repeats] = UINT64_MAX;
  }

  void send_ack() {
    if (is_server_silent()) return;
    const std::uint64_t oldest = std::min(packets_.end, std::ranges::min(oldest_packets_));
    const std::uint64_t count = std::min<std::uint64_t>(packets_.end - oldest, ReceiveWindow::size);
    BitWriter ack;
    ack.put(static_cast<std::uint8_t>(Message::ack), 8);
    ack.put_number(packets_.end - 1);
    ack.put_number(count);
    for (std::size_t i = 0; i < count; ++i) ack.put_flag(packets_.arrived[i]);
    ack.put_number(large_state_.consumed());
    if (!protocol.resources.empty()) ack.put_number(large_resources_.consumed());
    ack.put_number(events_.inbox.consumed());

    const std::size_t first = inputs_.size() - std::min(inputs_.size(), repeats);
    ack.put_gamma(inputs_.size() - first);
    if (!inputs_.empty()) ack.put_number(inputs_[first].number);
    for (std::size_t i = first; i < inputs_.size(); ++i) ack.put_text(inputs_[i].bytes);
    transport->send(connection, ack.bytes(), Delivery::unreliable);
  }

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
  /// The server's reconnection window.
  std::uint32_t reconnect_ticks_ = 0;

  StateHeader latest_;
  /// Whether this update has had the controlled entity's true values.
  bool corrected_ = false;
  /// State packets count from 1.
  ReceiveWindow packets_{.end = 1};
  /// For each recent tick: the lowest packet number that arrived in it.
  std::vector<std::uint64_t> oldest_packets_ = std::vector<std::uint64_t>(repeats, UINT64_MAX);
  std::uint64_t control_tick_ = 0;

  /// The unanswered requests, by number. They are sent again after a reconnection.
  std::map<std::uint64_t, std::string> requests_;
  std::uint64_t last_request_ = 0;
  std::uint64_t next_to_send_ = 0;
  std::uint64_t quiet_until_ = 0;
  std::deque<SentInput> inputs_;
  std::uint64_t last_input_ = 0;
  EventReceiver events_{protocol, mirror};
  StreamInbox large_state_;
  StreamInbox large_resources_;
};

}  // namespace detail

using namespace detail;

Client::Client(World& world, const Protocol& protocol, std::unique_ptr<Transport> transport,
               ClientOptions options)
    : core_(std::make_unique<ClientCore>(world, protocol, std::move(transport), options)) {}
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
const World& Client::world() const { return *core_->world; }
EventId Client::send_request(const TypeInfo& type, const void* value) {
  return core_->request(type, value);
}
void Client::send_input(const TypeInfo& type, const void* value) { core_->control(type, value); }

Entity Client::local(Entity on_server) const noexcept { return core_->mirror.copy_of(on_server); }

void Client::smooth(const TypeInfo& type, Entity entity, float fraction, void* value) const {
  const std::vector<Declaration>& all = core_->protocol.components;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].interpolated || !same_type(all[i].held(), type) ||
        (entity == controlled() && core_->prediction))
      continue;
    core_->mirror.smooth(i, entity, core_->shown_tick + static_cast<double>(fraction), value);
  }
}

}  // namespace inlay
