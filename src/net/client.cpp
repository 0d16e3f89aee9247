#include <inlay/net/client.hpp>
#include <inlay/schedule/time.hpp>

#include <bitset>
#include <cmath>

#include "history/inputs.hpp"
#include "net/mirror.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr std::size_t most_requests = 4096;
constexpr std::size_t requests_per_tick = 16;
constexpr std::size_t most_predicted = 120;
/// Each receipt repeats this many of the latest inputs, and speaks for this many ticks' packets.
constexpr std::size_t repeats = 8;
/// How long an event waits for the entities that it names.
constexpr std::uint64_t event_patience = 60;
constexpr std::size_t most_events_waiting = 65'536;

struct WaitingEvent {
  std::size_t type = 0;
  Envelope envelope;
  /// With the server's handles, which are also listed.
  std::unique_ptr<Scratch> value;
  std::vector<Entity> handles;
  std::uint64_t since = 0;
};

struct SentInput {
  std::uint64_t number = 0;
  std::string bytes;
  /// As the server will read it.
  std::unique_ptr<Scratch> value;
};

}  // namespace

class ClientCore {
 public:
  ClientCore(World& world, const Protocol& protocol, std::unique_ptr<Transport> own_transport,
             ClientOptions options)
      : agreement(protocol),
        mirror(world, agreement, options.max_entities),
        transport(std::move(own_transport)),
        storage_(Internals::storage(world)),
        options_(options) {
    if (!transport) fail("Client: it needs a transport.");
    if (options.smoothing_ticks > 16) fail("Client: smoothing_ticks is at most 16.");
  }

  ClientCore(const ClientCore&) = delete;
  ClientCore& operator=(const ClientCore&) = delete;

  ~ClientCore() {
    transport->close(connection, "it chose to");
    transport->flush();
  }

  [[nodiscard]] World& world() const { return world_of(storage_, "Client"); }
  [[nodiscard]] Entity controlled() const noexcept {
    return mirror.in_slot(latest_.controlled - 1);
  }

  Result<void> update() {
    require_unlocked(*storage_, "Client::update");
    if (!outcome_) return outcome_;
    end_idle_tick();
    ++tick_;
    bool corrected = false;
    for (std::size_t count = 0; count < most_messages_per_tick && outcome_; ++count) {
      const std::optional<TransportEvent> event = next_event(*transport);
      if (!event) break;
      handle(*event, corrected);
    }
    if (corrected) {
      for (const SentInput& input : inputs_) predict(input);
    }
    deliver_events();
    keep_time();
    if (welcomed) send_news();
    transport->flush();
    return outcome_;
  }

  EventId request(const TypeInfo& type, const void* value) {
    const std::size_t position = Agreement::position_of(agreement.requests, type, "request");
    if (peer == 0)
      fail("request: the client has not connected yet. Call update until connected() is true.");
    if (requests_.size() >= most_requests)
      fail("request: 4096 requests are unanswered, which is the most.");
    BitWriter message;
    message.put(static_cast<std::uint8_t>(Message::request), 8);
    message.put_number(last_request_ + 1);
    message.put_small(position);
    encode(agreement.requests[position], value, message);
    if (message.bytes().size() > largest_request)
      fail("request: this " + std::string(type.name) + " takes more than 16000 bytes.");
    requests_[++last_request_] = message.bytes();
    return {peer, request_ids + last_request_};
  }

  void control(const TypeInfo& type, const void* value) {
    const Declaration& declaration =
        agreement.inputs[Agreement::position_of(agreement.inputs, type, "control")];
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
    send_receipt();
    transport->flush();
  }

  Agreement agreement;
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
    Piece piece;
    type.codec.encode(value, piece);
    type.codec.write(piece, 0, out, [&](Entity handle) { return mirror.remote(handle); });
  }

  void give_up(const std::string& why) {
    outcome_ = Error(why + '.');
    transport->close(connection, why);
    welcomed = false;
  }

  /// Without a schedule, nothing else would clear the world's events.
  void end_idle_tick() {
    if (tick_ != 0 && tick_of(world()) == world_tick_) {
      tend_resources(*storage_, {.what = Occurrence::tick_ended, .prefix = {}});
      ++ensure_resource<Time>(world()).tick;
    }
    world_tick_ = tick_of(world());
  }

  void handle(const TransportEvent& event, bool& corrected) {
    if (event.what == TransportEvent::connected) {
      connection = event.connection;
      std::string hello = start_message(Message::hello);
      agreement.terms.write(hello);
      put_count(hello, peer);
      put_text(hello, secret_);
      transport->send(connection, hello, Delivery::reliable);
    } else if (event.what == TransportEvent::closed) {
      give_up((welcomed ? "the server closed the connection: " : "cannot join: ") + event.bytes);
    } else if (event.what == TransportEvent::lost) {
      welcomed = false;
      if (tries_++ >= options_.reconnect_tries || !transport->reconnect())
        give_up("the server cannot be reached: " + event.bytes);
    } else if (event.connection == connection && !read_message(event.bytes, corrected)) {
      give_up("the server was left: " + std::string(sent_nonsense));
    }
  }

  bool read_message(std::string_view bytes, bool& corrected) {
    BitReader in(bytes);
    const auto kind = static_cast<Message>(in.get(8));
    if (kind == Message::events) return read_events(in);
    if (kind == Message::welcome) {
      ByteReader welcome(bytes.substr(1));
      peer = welcome.count32();
      secret_ = welcome.text();
      welcomed = welcome.ok() && peer != 0;
      tries_ = 0;
      next_to_send_ = 0;
      set_origin(world(), peer);
      return welcomed;
    }
    const std::optional<StateHeader> header =
        kind == Message::state ? mirror.apply(in) : std::nullopt;
    if (!header) return false;
    if (header->tick >= latest_.tick) latest_ = *header;
    if (header->packet > newest_packet_) {
      received_ <<= static_cast<std::size_t>(
          std::min<std::uint64_t>(header->packet - newest_packet_, receipt_window));
      newest_packet_ = header->packet;
    }
    if (newest_packet_ - header->packet < receipt_window)
      received_.set(static_cast<std::size_t>(newest_packet_ - header->packet));
    std::uint64_t& oldest = oldest_packets_[tick_ % repeats];
    oldest = oldest != 0 ? std::min(oldest, header->packet) : header->packet;

    corrected = corrected || header->resets_controlled;
    while (header->resets_controlled && !inputs_.empty() && inputs_[0].number <= header->last_input)
      inputs_.pop_front();
    return true;
  }

  bool read_events(BitReader& in) {
    Budget budget(64 << 20);
    while (in.left() != 0 && in.flag()) {
      WaitingEvent event;
      event.type = static_cast<std::size_t>(in.small(agreement.events.size() - 1));
      for (EventId* id : {&event.envelope.id, &event.envelope.cause})
        *id = {static_cast<std::uint32_t>(in.number(UINT32_MAX)), in.number()};
      event.envelope.tick = in.number();
      event.envelope.sender = static_cast<std::uint32_t>(in.number(UINT32_MAX));
      event.since = tick_;
      const Declaration& type = agreement.events[event.type];
      if (!budget.spend(1, type.shape().bytes)) return false;
      event.value = std::make_unique<Scratch>(type.shape());
      if (!type.codec.read(in, event.value->get(), budget,
                           [&](Entity handle) { return event.handles.emplace_back(handle); }))
        return false;
      // A reply comes twice if its request was sent again.
      if (event.type == 0 &&
          requests_.erase(as<Reply>(event.value->get()).request.counter - request_ids) == 0)
        continue;
      events_.push_back(std::move(event));
      if (events_.size() > most_events_waiting) deliver_events();
    }
    return in.ok();
  }

  void deliver_events() {
    while (!events_.empty()) {
      const bool is_ready = std::ranges::all_of(
          events_[0].handles, [&](Entity handle) { return !handle || mirror.local(handle); });
      if (!is_ready && outcome_ && tick_ - events_[0].since < event_patience &&
          events_.size() <= most_events_waiting)
        return;
      const WaitingEvent event = std::move(events_[0]);
      events_.pop_front();
      const Shape& shape = agreement.events[event.type].shape();
      change_entities(shape, event.value->get(), Function<void(Entity&)>([&](Entity& handle) {
                        handle = mirror.local(handle);
                      }));
      shape.deliver(world(), event.value->get(), event.envelope);
    }
  }

  void predict(const SentInput& input) {
    const Entity entity = controlled();
    if (!prediction || !world().alive(entity)) return;
    set_erased(*storage_, entity, agreement.inputs[0].shape(), input.value->get());
    prediction(world(), entity);
  }

  /// The shown tick runs steadily, and drifts toward where it should be.
  void keep_time() {
    const double gap = static_cast<double>(latest_.tick) - options_.smoothing_ticks - ++shown_tick;
    shown_tick += std::abs(gap) > 16 ? gap : gap / 16;
  }

  void send_news() {
    auto next = requests_.lower_bound(next_to_send_);
    for (std::size_t count = 0, bytes = 0; next != requests_.end() && count < requests_per_tick &&
                                           bytes < Allowance::bytes_per_tick / 2;
         ++count, ++next) {
      // A long one waits for as many ticks as it is worth.
      if (next->first - requests_.begin()->first >= request_window || tick_ < quiet_until_) break;
      transport->send(connection, next->second, Delivery::reliable);
      bytes += next->second.size();
      quiet_until_ = tick_ + 2 * bytes / Allowance::bytes_per_tick;
      next_to_send_ = next->first + 1;
    }
    // A client that gives inputs sends its receipts with them.
    if (control_tick_ + 1 != tick_) send_receipt();
    oldest_packets_[(tick_ + 1) % repeats] = 0;
  }

  void send_receipt() {
    std::uint64_t oldest = newest_packet_ + 1;
    for (const std::uint64_t each : oldest_packets_)
      oldest = each != 0 ? std::min(oldest, each) : oldest;
    const auto count = static_cast<std::size_t>(
        std::min<std::uint64_t>(newest_packet_ + 1 - oldest, receipt_window));
    BitWriter receipt;
    receipt.put(static_cast<std::uint8_t>(Message::receipt), 8);
    receipt.put_number(newest_packet_);
    receipt.put_number(count);
    for (std::size_t i = 0; i < count; ++i) receipt.put_flag(received_[i]);

    const std::size_t first = inputs_.size() - std::min(inputs_.size(), repeats);
    receipt.put_small(inputs_.size() - first);
    if (!inputs_.empty()) receipt.put_number(inputs_[first].number);
    for (std::size_t i = first; i < inputs_.size(); ++i) receipt.put_text(inputs_[i].bytes);
    transport->send(connection, receipt.bytes(), Delivery::unreliable);
  }

  StorageRef storage_;
  ClientOptions options_;
  Result<void> outcome_;
  std::string secret_;
  std::uint32_t tries_ = 0;
  std::uint64_t tick_ = 0;
  std::uint64_t world_tick_ = 0;

  StateHeader latest_;
  std::uint64_t newest_packet_ = 0;
  /// Bit `i` is for the packet that is `i` before the newest.
  std::bitset<receipt_window> received_;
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
  std::deque<WaitingEvent> events_;
};

}  // namespace detail

Client::Client(World& world, const Protocol& protocol, std::unique_ptr<Transport> transport,
               ClientOptions options)
    : core_(std::make_unique<detail::ClientCore>(world, protocol, std::move(transport), options)) {}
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
Entity Client::on_server(Entity local) const noexcept { return core_->mirror.remote(local); }
ConnectionStats Client::stats() const { return core_->transport->stats(core_->connection); }
const World& Client::world() const { return core_->world(); }
EventId Client::send_request(const detail::TypeInfo& type, const void* value) {
  return core_->request(type, value);
}
void Client::send_input(const detail::TypeInfo& type, const void* value) {
  core_->control(type, value);
}

Entity Client::local(Entity on_server) const noexcept {
  const Entity copy = core_->mirror.local(on_server);
  return core_->mirror.remote(copy) ? copy : Entity{};
}

void Client::smooth(const detail::TypeInfo& type, Entity entity, float fraction,
                    void* value) const {
  const std::vector<detail::Declaration>& all = core_->agreement.components;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].interpolated || !same_type(all[i].held(), type) ||
        (entity == controlled() && core_->prediction))
      continue;
    core_->mirror.smooth(i, entity, core_->shown_tick + static_cast<double>(fraction), value);
  }
}

}  // namespace inlay
