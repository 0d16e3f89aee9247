#include <inlay/net/server.hpp>

#include <set>

#include "core/internal/changes.hpp"
#include "history/internal/inputs.hpp"
#include "net/cipher.hpp"
#include "net/event_stream.hpp"
#include "net/request_tracker.hpp"
#include "net/timeouts.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {
namespace {

/// More would only add lag, so the oldest go.
constexpr std::size_t most_inputs_waiting = 6;
/// What a request or an input may take in memory.
constexpr std::uint64_t most_decoded_bytes = 1 << 20;
/// The origin of the replies that the server gives by itself.
constexpr std::uint32_t server_origin = UINT32_MAX;

/// A client, from its first welcome until it leaves, over any number of connections.
struct Guest {
  Guest(PeerId number, const Agreement& agreement, ValueCache& cache, const WireHandles& handles,
        std::uint32_t max_entities)
      : peer(number),
        replica(agreement, cache, handles, max_entities),
        events(agreement, replica) {}

  PeerId peer;
  std::string secret;
  /// Whether it has sent a receipt, and so knows its number.
  bool has_answered = false;
  /// Zero while it has none.
  ConnectionId connection = 0;
  /// Its last sign of life or, with no connection, when that was lost.
  Timestamp heard;
  Allowance allowance;
  Replica replica;
  /// Bytes that it may be sent now, or owes.
  std::ptrdiff_t credit = 0;

  EventSender events;
  /// How many of the server's waiting events it has been given, or came too late for.
  std::size_t events_taken = 0;

  std::uint64_t last_request = 0;
  /// The numbers of the requests that have no reply yet.
  std::set<std::uint64_t> unanswered;
  std::vector<EncodedEvent> replies;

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
        world_(world, "Server"),
        options_(std::move(options)),
        cache_(*world_, agreement),
        handles_(world),
        requests_(world, agreement) {
    if (!transport) fail("Server: it needs a transport.");
    for (const Declaration& event : std::span(agreement.events).subspan(1))
      taps_.push_back(event.tap(world));
  }

  ServerCore(const ServerCore&) = delete;
  ServerCore& operator=(const ServerCore&) = delete;

  ~ServerCore() {
    for (const auto& [connection, peer] : by_connection_)
      transport->close(connection, "the server has stopped");
    transport->flush();
  }

  Inputs receive() {
    now_.seconds = transport->clock_seconds();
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
    require_no_loop(*world_, "Server::send");
    cache_.begin(++now_.tick);
    // An event that is too large is reported once the others have gone.
    FirstFailure failure;
    gather_events(failure);
    if (!visibility && !guests.empty()) cache_.refresh();
    View view;
    for (auto& [peer, guest] : guests) {
      if (is_unborn(guest.controlled)) guest.controlled = {};
      if (visibility) {
        view.shown_.clear();
        visibility(world(), peer, view);
        guest.replica.look(now_.tick, *world_, view.shown_, guest.controlled);
      } else {
        guest.replica.look_at_all(now_.tick, guest.controlled);
      }
      serve(guest);
    }
    events_.clear();
    for (auto& [peer, guest] : guests) guest.events_taken = 0;
    transport->flush();
    failure.rethrow();
  }

  /// It may be called from a rule, so the client goes at the next receive.
  void kick(PeerId peer, std::string_view reason) { kicks_.emplace(peer, reason); }

  void remove(PeerId peer, std::string_view reason) {
    const auto found = guests.find(peer);
    if (found == guests.end()) return;
    disconnect(found->second, reason);
    guests.erase(found);
    requests_.forget(peer);
    arrivals_.send(PeerLeft{peer});
    log("client " + std::to_string(peer) + " left: " + std::string(reason));
  }

  Agreement agreement;
  std::vector<Rule> rules;
  std::function<void(const World&, PeerId, View&)> visibility;
  std::unique_ptr<Transport> transport;
  std::map<PeerId, Guest> guests;

 private:
  [[nodiscard]] World& world() const { return *world_; }

  /// Whether a restore or a load has gone back to before its spawn, so that a later spawn may take
  /// its handle.
  [[nodiscard]] bool is_unborn(Entity entity) const noexcept {
    return block_of(entity.index()) < block_count(*world_) &&
           entity_at(*world_, entity.index()).generation() < entity.generation();
  }

  void log(const std::string& sentence) const {
    if (options_.log) options_.log(sentence);
  }

  // Connections

  void disconnect(Guest& guest, std::string_view reason) {
    if (guest.connection != 0) transport->close(guest.connection, reason);
    by_connection_.erase(std::exchange(guest.connection, 0));
  }

  /// Its reconnection window begins.
  void lose_connection(Guest& guest, std::string_view reason) {
    disconnect(guest, reason);
    guest.heard = now_;
    log("client " + std::to_string(guest.peer) + " lost its connection: " + std::string(reason));
  }

  void turn_away(ConnectionId connection, std::string_view reason) {
    strangers_.erase(connection);
    transport->close(connection, reason);
    log("a client was refused: " + std::string(reason));
  }

  void expire() {
    while (!strangers_.empty() &&
           (strangers_.size() > most_strangers ||
            now_.ticks_since(strangers_.begin()->second) > options_.timeout_ticks)) {
      turn_away(strangers_.begin()->first, said_no_hello);
    }
    for (auto at = guests.begin(); at != guests.end();) {
      Guest& guest = (at++)->second;
      const double silence = now_.ticks_since(guest.heard);
      if (guest.connection != 0 && silence > options_.timeout_ticks) {
        lose_connection(guest, stopped_answering);
      } else if (guest.connection == 0 && silence > options_.reconnect_ticks) {
        remove(guest.peer, "it did not come back");
      }
    }
  }

  void handle(const TransportEvent& event) {
    const auto known = by_connection_.find(event.connection);
    if (known == by_connection_.end()) {
      if (event.what == TransportEvent::connected) {
        strangers_.emplace(event.connection, now_);
      } else if (strangers_.erase(event.connection) != 0 && event.what == TransportEvent::message) {
        greet(event.connection, event.bytes);
      }
      return;
    }
    Guest& guest = guests.at(known->second);
    if (event.what == TransportEvent::closed) return remove(guest.peer, event.bytes);
    if (event.what == TransportEvent::lost) return lose_connection(guest, event.bytes);
    if (!guest.allowance.spend(event.bytes.size())) return remove(guest.peer, sent_too_much);
    BitReader in(event.bytes);
    const auto kind = static_cast<Message>(in.get(8));
    const bool understood = kind == Message::receipt ? read_receipt(guest, in)
                                                     : kind == Message::request &&
                                                           event.bytes.size() <= largest_request &&
                                                           read_request(guest, in);
    if (!understood) remove(guest.peer, sent_nonsense);
  }

  /// The client that a hello comes from, if it has been here before. One whose welcome was lost
  /// does not know its number.
  Guest* find_guest(PeerId peer, std::string_view secret) {
    for (auto& [number, guest] : guests) {
      if ((peer != 0 ? number == peer : !guest.has_answered) && same_secret(secret, guest.secret))
        return &guest;
    }
    return nullptr;
  }

  void greet(ConnectionId connection, std::string_view hello) {
    ByteReader in(hello);
    if (in.fixed<Message>() != Message::hello) return turn_away(connection, sent_nonsense);
    if (const Outcome difference = agreement.terms.compare(in))
      return turn_away(connection, difference->what);
    const PeerId claimed = in.varint32();
    const std::string_view secret = in.text();
    const std::uint32_t max_entities = in.varint32();
    if (!in.ok() || secret.size() != secret_size) return turn_away(connection, sent_nonsense);

    Guest* guest = find_guest(claimed, secret);
    const bool is_back = guest != nullptr;
    if (is_back) {
      disconnect(*guest, "it has connected again");
      guest->replica.lose_all();
      guest->events.outbox.restart();
    } else {
      if (claimed != 0) return turn_away(connection, "its session has ended");
      if (guests.size() >= options_.max_clients) return turn_away(connection, server_is_full);
      const PeerId peer = ++last_peer_;
      guest =
          &guests.try_emplace(peer, peer, agreement, cache_, handles_, max_entities).first->second;
      guest->secret = secret;
      guest->events_taken = events_.size();
      arrivals_.send(PeerJoined{peer});
    }
    guest->connection = connection;
    guest->heard = now_;
    by_connection_[connection] = guest->peer;
    std::string welcome = start_message(Message::welcome);
    put_varint(welcome, guest->peer);
    put_varint(welcome, options_.reconnect_ticks);
    transport->send(connection, welcome, Delivery::reliable);
    log("client " + std::to_string(guest->peer) + (is_back ? " is back" : " joined"));
  }

  // What clients send

  /// Appends an input or a request. A handle that the client cannot know becomes null, or a
  /// placeholder if it is a key.
  static void* decode(const Guest& guest, const Declaration& type, BitReader& in, Inputs& to,
                      InputItem item) {
    void* const value = add_input(to, type.shape(), std::move(item));
    Budget budget(most_decoded_bytes);
    const auto known = [&](Entity handle) { return guest.replica.from_client(handle); };
    return type.codec.read(in, value, budget, known) ? value : nullptr;
  }

  bool read_receipt(Guest& guest, BitReader& in) const {
    guest.heard = now_;
    guest.has_answered = true;
    if (!guest.replica.take_receipt(in) || !guest.events.outbox.confirm(in.number())) return false;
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
    // It is sent again after a reconnection. Its reply is on its way, or is yet to be given.
    if (number <= guest.last_request) return true;
    if (!guest.unanswered.empty() && number - *guest.unanswered.begin() >= request_window)
      return false;

    Inputs one;
    const EventId id{guest.peer, request_ids + number};
    const InputItem item{.act = InputItem::event,
                         .value = {},
                         .sender = guest.peer,
                         .id = requests_.id_in_world(id)};
    const void* request = nullptr;
    // A type's own `from` function may refuse a null handle.
    Result<void> decoded =
        catching([&] { request = decode(guest, agreement.requests[type], in, one, item); });
    if (in.is_too_large()) decoded = Error("it takes more than the limit of 1 MiB in memory");
    if (decoded && request == nullptr) return false;
    guest.last_request = number;
    guest.unanswered.insert(number);

    const std::string name = agreement.requests[type].shape().name();
    Reply verdict = refuse(!decoded      ? decoded.error().what()
                           : rules[type] ? "the server's rule for " + name + " threw"
                                         : "the server allows no " + name);
    FirstFailure failure;
    if (decoded && rules[type])
      failure.attempt([&] { verdict = rules[type](world(), request, guest.peer); });
    if (verdict.granted) {
      requests_.track(id, type, one, request);
      arrivals_.add(one);
    } else {
      verdict.request = id;
      answer({std::move(verdict), std::nullopt});
    }
    failure.rethrow();
    return true;
  }

  // What they are sent

  void answer(RequestTracker::Answer given) {
    Reply& reply = given.reply;
    const auto found = guests.find(reply.request.origin);
    if (found == guests.end()) return;
    found->second.unanswered.erase(reply.request.counter - request_ids);
    reply.reason.resize(std::min(reply.reason.size(), largest_value));
    EncodedEvent& encoded = found->second.replies.emplace_back();
    encoded.envelope =
        given.envelope
            ? *given.envelope
            : Envelope{{server_origin, ++last_own_reply_}, reply.request, tick_of(world())};
    agreement.events[0].codec.encode(&reply, encoded.piece);
  }

  void gather_events(FirstFailure& failure) {
    for (RequestTracker::Answer& given : requests_.take_answers()) answer(std::move(given));
    for (std::size_t type = 1; type < agreement.events.size(); ++type) {
      taps_[type - 1]([&](const void* event, const Envelope& envelope) {
        if (!guests.empty()) failure.attempt([&] { gather_event(type, event, envelope); });
      });
    }
  }

  void gather_event(std::size_t type, const void* event, const Envelope& envelope) {
    Piece piece;
    agreement.events[type].codec.encode(event, piece);
    if (piece.bits.bytes().size() + 6 * piece.handles.size() > largest_value) {
      fail("send: a " + agreement.events[type].shape().name() +
           " event takes more than 60000 bytes.");
    }
    events_.push_back({type, envelope, std::move(piece)});
  }

  /// After its replica has looked at this tick. With no connection, its events are kept for it.
  void serve(Guest& guest) {
    guest.events.add(std::exchange(guest.replies, {}), false);
    guest.events.add(std::span(events_).subspan(std::exchange(guest.events_taken, events_.size())),
                     static_cast<bool>(visibility));
    if (guest.replica.visible() > guest.replica.max_entities()) {
      return kick(guest.peer, "it is shown " + std::to_string(guest.replica.visible()) +
                                  " entities, and its limit is " +
                                  std::to_string(guest.replica.max_entities()) + " (max_entities)");
    }
    if (guest.events.outbox.bytes() > options_.max_event_bytes) {
      return kick(guest.peer, "the events that wait for it take more than the limit of " +
                                  std::to_string(options_.max_event_bytes) +
                                  " bytes (max_event_bytes)");
    }
    if (guest.connection == 0) return;

    const std::size_t allowed = std::min<std::size_t>(options_.bytes_per_tick, 1 << 20);
    const auto share = static_cast<std::ptrdiff_t>(allowed);
    guest.credit = std::clamp(guest.credit + share, -60 * share, share);
    // Events may not starve the state, for which they may be waiting.
    guest.credit -= static_cast<std::ptrdiff_t>(
        std::min(guest.events.send(*transport, guest.connection), allowed / 2));
    const bool is_quiet = now_.tick - guest.heard.tick > quiet_ticks;
    guest.credit -= static_cast<std::ptrdiff_t>(guest.replica.write(
        guest.credit > 0 && !is_quiet ? static_cast<std::size_t>(guest.credit) : 0,
        guest.last_input_taken, *transport, guest.connection));
  }

  WorldRef world_;
  ServerOptions options_;
  ValueCache cache_;
  WireHandles handles_;
  RequestTracker requests_;
  /// For the protocol's events after Reply.
  std::vector<EventDrain> taps_;
  /// The clock is read once a tick.
  Timestamp now_;
  PeerId last_peer_ = 0;
  std::uint64_t last_own_reply_ = 0;
  /// When each connected.
  std::map<ConnectionId, Timestamp> strangers_;
  std::map<ConnectionId, PeerId> by_connection_;
  std::map<PeerId, std::string> kicks_;
  Inputs arrivals_;
  /// Those of this tick, and of earlier calls to `send` that threw.
  std::vector<EncodedEvent> events_;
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
