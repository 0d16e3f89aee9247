#include <inlay/net/server.hpp>

#include <set>

#include "core/messages.hpp"
#include "history/inputs.hpp"
#include "net/cipher.hpp"
#include "net/replica.hpp"
#include "reflect/companions.hpp"

namespace inlay {
namespace detail {
namespace {

/// More would only add lag, so the oldest go.
constexpr std::size_t most_inputs_waiting = 6;
/// What a request or an input may take in memory.
constexpr std::uint64_t most_decoded_bytes = 1 << 20;
/// After this much silence, a client is sent little until it answers.
constexpr std::uint64_t quiet_ticks = 45;
/// The origin of the replies that the server gives by itself.
constexpr std::uint32_t server_origin = UINT32_MAX;

struct Dispatch {
  std::size_t type = 0;
  Envelope envelope;
  Piece piece;
};

/// A client, from its first welcome until it leaves, over any number of connections.
struct Guest {
  Guest(PeerId number, const Agreement& agreement) : peer(number), replica(agreement) {}

  PeerId peer;
  std::string secret = secret_bytes(16);
  /// Zero while it has none.
  ConnectionId connection = 0;
  std::uint64_t heard = 0;
  Allowance allowance;
  Replica replica;
  /// Bytes that it may be sent now, or owes.
  std::ptrdiff_t credit = 0;

  std::uint64_t last_request = 0;
  /// By number: the type of each request that the game has yet to answer, and the latest answers.
  std::map<std::uint64_t, std::size_t> unanswered;
  std::map<std::uint64_t, Dispatch> answers;
  std::vector<std::uint64_t> answers_due;

  Entity controlled;
  std::deque<std::pair<std::uint64_t, std::string>> inputs;
  std::uint64_t last_input_received = 0;
  std::uint64_t last_input_taken = 0;
};

}  // namespace

class ServerCore {
 public:
  using Rule = std::function<Reply(const World&, const void*, PeerId)>;

  ServerCore(World& world, const Protocol& protocol, std::unique_ptr<Transport> own_transport,
             ServerOptions options)
      : agreement(protocol),
        rules(agreement.requests.size()),
        transport(std::move(own_transport)),
        storage_(Internals::storage(world)),
        options_(std::move(options)),
        cache_(*storage_, agreement) {
    if (!transport) fail("Server: it needs a transport.");
    for (const Declaration& event : agreement.events) taps_.push_back(event.tap(world));
  }

  ServerCore(const ServerCore&) = delete;
  ServerCore& operator=(const ServerCore&) = delete;

  ~ServerCore() {
    for (const auto& [connection, peer] : by_connection_)
      transport->close(connection, "the server has stopped");
    transport->flush();
  }

  Inputs receive() {
    for (const auto& [peer, reason] : std::exchange(kicks_, {})) remove(peer, reason);
    for (auto& [peer, guest] : guests) guest.allowance.refill();
    for (std::size_t count = 0; count < most_messages_per_tick; ++count) {
      const std::optional<TransportEvent> event = next_event(*transport);
      if (!event) break;
      handle(*event);
    }
    expire();
    for (auto& [peer, guest] : guests) take_input(guest);
    return std::exchange(arrivals_, {});
  }

  void send() {
    require_no_loop(*storage_, "Server::send");
    cache_.begin(++tick_);
    gather_events();
    View view;
    if (!visibility && !guests.empty()) {
      for (const Entity entity : cache_.holders()) view.show(entity);
    }
    for (auto& [peer, guest] : guests) {
      if (guest.connection == 0) continue;
      if (visibility) {
        view.shown_.clear();
        visibility(world(), peer, view);
      }
      guest.replica.look(tick_, *storage_, cache_, view.shown_, guest.controlled);
      const auto allowed =
          static_cast<std::ptrdiff_t>(std::min<std::size_t>(options_.bytes_per_tick, 1 << 20));
      guest.credit = std::clamp(guest.credit + allowed, -60 * allowed, allowed);
      send_events(guest);
      const bool is_quiet = tick_ - guest.heard > quiet_ticks;
      guest.replica.write(
          guest.credit > 0 && !is_quiet ? static_cast<std::size_t>(guest.credit) : 0,
          guest.last_input_taken,
          Function<void(std::string_view)>([&, &to = guest](std::string_view packet) {
            post(to, packet,
                 packet.size() > largest_datagram ? Delivery::reliable : Delivery::unreliable);
          }));
    }
    transport->flush();
  }

  /// It may be called from a rule, so the client goes at the next receive.
  void kick(PeerId peer, std::string_view reason) { kicks_.emplace(peer, reason); }

  void remove(PeerId peer, std::string_view reason) {
    const auto found = guests.find(peer);
    if (found == guests.end()) return;
    disconnect(found->second, reason);
    guests.erase(found);
    arrivals_.send(PeerLeft{peer});
    log("client " + std::to_string(peer) + " left: " + std::string(reason));
  }

  Agreement agreement;
  std::vector<Rule> rules;
  std::function<void(const World&, PeerId, View&)> visibility;
  std::unique_ptr<Transport> transport;
  std::map<PeerId, Guest> guests;

 private:
  [[nodiscard]] World& world() const { return world_of(storage_, "Server"); }

  void log(const std::string& sentence) const {
    if (options_.log) options_.log(sentence);
  }

  void post(Guest& guest, std::string_view bytes, Delivery delivery) const {
    guest.credit -= std::ssize(bytes);
    transport->send(guest.connection, bytes, delivery);
  }

  // Connections

  void disconnect(Guest& guest, std::string_view reason) {
    if (guest.connection != 0) transport->close(guest.connection, reason);
    by_connection_.erase(std::exchange(guest.connection, 0));
  }

  void turn_away(ConnectionId connection, const std::string& reason) {
    strangers_.erase(connection);
    transport->close(connection, reason);
    log("a client was refused: " + reason);
  }

  void expire() {
    while (!strangers_.empty() && (strangers_.size() > most_strangers ||
                                   tick_ - strangers_.begin()->second > options_.timeout_ticks)) {
      turn_away(strangers_.begin()->first, "it did not say hello");
    }
    for (auto at = guests.begin(); at != guests.end();) {
      const Guest& guest = (at++)->second;
      const std::uint64_t patience =
          guest.connection != 0 ? options_.timeout_ticks : options_.reconnect_ticks;
      if (tick_ - guest.heard > patience)
        remove(guest.peer,
               guest.connection != 0 ? "it has stopped answering" : "it did not come back");
    }
  }

  void handle(const TransportEvent& event) {
    const auto known = by_connection_.find(event.connection);
    if (known == by_connection_.end()) {
      if (event.what == TransportEvent::connected) {
        strangers_.emplace(event.connection, tick_);
      } else if (strangers_.erase(event.connection) != 0 && event.what == TransportEvent::message) {
        greet(event.connection, event.bytes);
      }
      return;
    }
    Guest& guest = guests.at(known->second);
    if (event.what == TransportEvent::closed) return remove(guest.peer, event.bytes);
    if (event.what == TransportEvent::lost) {
      disconnect(guest, event.bytes);
      guest.heard = tick_;
      return log("client " + std::to_string(guest.peer) + " lost its connection: " + event.bytes);
    }
    if (!guest.allowance.spend(event.bytes.size())) return remove(guest.peer, sent_too_much);
    BitReader in(event.bytes);
    const auto kind = static_cast<Message>(in.get(8));
    const bool understood = kind == Message::receipt ? read_receipt(guest, in)
                                                     : kind == Message::request &&
                                                           event.bytes.size() <= largest_request &&
                                                           read_request(guest, in);
    if (!understood) remove(guest.peer, sent_nonsense);
  }

  void greet(ConnectionId connection, std::string_view hello) {
    ByteReader in(hello);
    if (in.fixed<Message>() != Message::hello)
      return turn_away(connection, std::string(sent_nonsense));
    if (const std::string difference = agreement.terms.compare(in); !difference.empty())
      return turn_away(connection, difference);
    PeerId peer = in.count32();
    const std::string_view secret = in.text();
    if (peer != 0) {
      const auto found = guests.find(peer);
      if (found == guests.end() || !same_secret(secret, found->second.secret))
        return turn_away(connection, "its session has ended");
      disconnect(found->second, "it has connected again");
      found->second.replica.lose_all();
      log("client " + std::to_string(peer) + " is back");
    } else {
      if (guests.size() >= options_.max_clients) return turn_away(connection, "the server is full");
      peer = ++last_peer_;
      guests.try_emplace(peer, peer, agreement);
      arrivals_.send(PeerJoined{peer});
      log("client " + std::to_string(peer) + " joined");
    }
    Guest& guest = guests.at(peer);
    guest.connection = connection;
    guest.heard = tick_;
    by_connection_[connection] = peer;
    std::string welcome = start_message(Message::welcome);
    put_count(welcome, peer);
    put_text(welcome, guest.secret);
    post(guest, welcome, Delivery::reliable);
  }

  // What clients send

  /// Appends an input or a request. A handle that the client cannot know becomes null.
  static void* decode(const Guest& guest, const Declaration& type, BitReader& in, Inputs& to,
                      InputItem item) {
    void* const value = add_input(to, type.shape(), std::move(item));
    Budget budget(most_decoded_bytes);
    const auto known = [&](Entity handle) {
      return guest.replica.knows(handle) ? handle : Entity{};
    };
    return type.codec.read(in, value, budget, known) ? value : nullptr;
  }

  bool read_receipt(Guest& guest, BitReader& in) const {
    guest.heard = tick_;
    if (!guest.replica.take_receipt(in)) return false;
    const std::uint64_t count = in.small(agreement.inputs.empty() ? 0 : 64);
    const std::uint64_t first = count != 0 ? in.number(UINT64_MAX / 2) : 0;
    for (std::uint64_t number = first; number < first + count; ++number) {
      std::string bytes = in.text();
      if (bytes.size() > largest_input) return false;
      if (number <= guest.last_input_received) continue;
      guest.inputs.emplace_back(guest.last_input_received = number, std::move(bytes));
      if (guest.inputs.size() > most_inputs_waiting) guest.inputs.pop_front();
    }
    return in.ok();
  }

  void take_input(Guest& guest) {
    if (guest.inputs.empty()) return;
    const auto [number, bytes] = std::move(guest.inputs.front());
    guest.inputs.pop_front();
    guest.last_input_taken = number;
    Inputs one;
    BitReader in(bytes);
    const InputItem item{.act = InputItem::component, .value = {}, .entity = guest.controlled};
    if (guest.controlled && decode(guest, agreement.inputs[0], in, one, item) != nullptr)
      arrivals_.add(one);
  }

  bool read_request(Guest& guest, BitReader& in) {
    const std::uint64_t number = in.number(guest.last_request + 1);
    const auto type = static_cast<std::size_t>(in.small(agreement.requests.size()));
    if (number == 0 || type == agreement.requests.size()) return false;
    if (number <= guest.last_request) {
      if (guest.answers.contains(number)) guest.answers_due.push_back(number);
      return true;
    }
    if (!guest.unanswered.empty() && number - guest.unanswered.begin()->first >= request_window)
      return false;

    Inputs one;
    const Declaration& declaration = agreement.requests[type];
    const InputItem item{.act = InputItem::event,
                         .value = {},
                         .sender = guest.peer,
                         .id = {guest.peer, request_ids + number}};
    const void* const request = decode(guest, declaration, in, one, item);
    if (request == nullptr) return false;
    guest.last_request = number;
    guest.unanswered[number] = type;
    const Reply verdict = rules[type]
                              ? rules[type](world(), request, guest.peer)
                              : refuse("the server allows no " + declaration.shape().name());
    verdict.granted ? void(arrivals_.add(one)) : answer(guest, number, verdict);
    return true;
  }

  // What they are sent

  void answer(Guest& guest, std::uint64_t number, Reply reply,
              std::optional<Envelope> envelope = {}) {
    if (guest.unanswered.erase(number) == 0) return;
    reply.request = {guest.peer, request_ids + number};
    reply.reason.resize(std::min<std::size_t>(reply.reason.size(), 1000));
    Dispatch& kept = guest.answers[number];
    kept.envelope =
        envelope ? *envelope
                 : Envelope{{server_origin, ++last_own_reply_}, reply.request, tick_of(world())};
    agreement.events[0].codec.encode(&reply, kept.piece);
    guest.answers_due.push_back(number);
    while (guest.answers.begin()->first + 2 * request_window < guest.last_request)
      guest.answers.erase(guest.answers.begin());
  }

  /// Answers the requests that every reader has passed.
  void answer_the_rest() {
    std::set<EventId> waiting;
    std::vector<bool> has_readers;
    for (const Declaration& type : agreement.requests) {
      const Shape& queue = *companion_of(type.shape(), Keeping::events);
      const void* const events = find_column(*storage_, *queue.info).resource;
      has_readers.push_back(events != nullptr && !log_in(queue, events).cursors.empty());
      if (!has_readers.back()) continue;
      const EventLog& kept = log_in(queue, events);
      const std::size_t count =
          length_of(shape_of(*events_field(queue).type), field_of(events_field(queue), events));
      for (std::size_t i = 0; i < count; ++i) waiting.insert(envelope_at(kept, kept.first + i).id);
    }
    for (auto& [peer, guest] : guests) {
      for (const auto& [number, type] : std::map(guest.unanswered)) {
        if (waiting.contains({peer, request_ids + number})) continue;
        answer(guest, number,
               has_readers[type]
                   ? grant()
                   : refuse("no system reads " + agreement.requests[type].shape().name()));
      }
    }
  }

  void gather_events() {
    taps_[0]([&](const void* event, const Envelope& envelope) {
      const Reply& reply = as<Reply>(event);
      const auto guest = guests.find(reply.request.origin);
      if (guest != guests.end())
        answer(guest->second, reply.request.counter - request_ids, reply, envelope);
    });
    answer_the_rest();
    events_.clear();
    for (std::size_t type = 1; type < taps_.size(); ++type) {
      taps_[type]([&](const void* event, const Envelope& envelope) {
        if (guests.empty()) return;
        Piece& piece = events_.emplace_back(Dispatch{type, envelope, {}}).piece;
        agreement.events[type].codec.encode(event, piece);
        if (piece.bits.bytes().size() + 6 * piece.handles.size() <= largest_value) return;
        fail("send: a " + agreement.events[type].shape().name() +
             " event takes more than 60000 bytes.");
      });
    }
  }

  void send_events(Guest& guest) const {
    BitWriter message;
    BitWriter one;
    const auto finish = [&] {
      if (message.bits() != 0) post(guest, message.bytes(), Delivery::reliable);
      message.clear();
    };
    const auto add = [&](const Dispatch& event) {
      one.clear();
      one.put_flag(true);
      one.put_small(event.type);
      for (const EventId id : {event.envelope.id, event.envelope.cause}) {
        one.put_number(id.origin);
        one.put_number(id.counter);
      }
      one.put_number(event.envelope.tick);
      one.put_number(event.envelope.sender);
      agreement.events[event.type].codec.write(event.piece, 0, one, [&](Entity handle) {
        return guest.replica.knows(handle) ? handle : Entity{};
      });
      if (message.bytes().size() + one.bytes().size() > largest_value) finish();
      if (message.bits() == 0) message.put(static_cast<std::uint8_t>(Message::events), 8);
      message.append(one);
    };
    for (const std::uint64_t number : std::exchange(guest.answers_due, {})) {
      if (const auto found = guest.answers.find(number); found != guest.answers.end())
        add(found->second);
    }
    for (const Dispatch& event : events_) {
      const std::vector<Entity>& handles = event.piece.handles;
      if (handles.empty() || !handles[0] || guest.replica.knows(handles[0])) add(event);
    }
    finish();
  }

  StorageRef storage_;
  ServerOptions options_;
  ValueCache cache_;
  std::vector<EventDrain> taps_;
  std::uint64_t tick_ = 0;
  PeerId last_peer_ = 0;
  std::uint64_t last_own_reply_ = 0;
  /// When each connected.
  std::map<ConnectionId, std::uint64_t> strangers_;
  std::map<ConnectionId, PeerId> by_connection_;
  std::map<PeerId, std::string> kicks_;
  Inputs arrivals_;
  std::vector<Dispatch> events_;
};

}  // namespace detail

Server::Server(World& world, const Protocol& protocol, std::unique_ptr<Transport> transport,
               ServerOptions options)
    : core_(std::make_unique<detail::ServerCore>(world, protocol, std::move(transport),
                                                 std::move(options))) {}
Server::Server(Server&& other) noexcept = default;
Server& Server::operator=(Server&& other) noexcept = default;
Server::~Server() = default;

void Server::set_rule(const detail::TypeInfo& type,
                      std::function<Reply(const World&, const void*, PeerId)> rule) {
  core_->rules[detail::Agreement::position_of(core_->agreement.requests, type, "allow")] =
      std::move(rule);
}

void Server::set_visibility(std::function<void(const World&, PeerId, View&)> rule) {
  core_->visibility = std::move(rule);
}

void Server::give_control(PeerId peer, Entity entity) {
  if (const auto found = core_->guests.find(peer); found != core_->guests.end())
    found->second.controlled = entity;
}

Inputs Server::receive() { return core_->receive(); }
void Server::send() { core_->send(); }
void Server::kick(PeerId peer, std::string_view reason) { core_->kick(peer, reason); }

std::vector<PeerId> Server::clients() const {
  std::vector<PeerId> peers;
  for (const auto& [peer, guest] : core_->guests) peers.push_back(peer);
  return peers;
}

ConnectionStats Server::stats(PeerId peer) const {
  const auto found = core_->guests.find(peer);
  return found != core_->guests.end() ? core_->transport->stats(found->second.connection)
                                      : ConnectionStats{};
}

}  // namespace inlay
