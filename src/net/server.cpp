#include <inlay/net/server.hpp>

#include <set>

#include "core/internal/changes.hpp"
#include "history/internal/inputs.hpp"
#include "net/cipher.hpp"
#include "net/event_stream.hpp"
#include "net/request_tracker.hpp"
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
struct ClientSession {
  ClientSession(PeerId number, const NegotiatedProtocol& protocol, ValueCache& cache,
                const WireHandles& handles, std::uint32_t max_entities)
      : peer(number), replica(protocol, cache, handles, max_entities), events(protocol, replica) {}

  PeerId peer;
  std::string secret;
  /// Whether it has sent a receipt, and so knows its number.
  bool has_answered = false;
  /// Zero while it has none.
  ConnectionId connection = 0;
  /// Its last sign of life or, with no connection, when that was lost.
  Timestamp heard;
  RateLimiter rate_limiter;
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

  ServerCore(World& world, const Protocol& declared, std::unique_ptr<Transport> own_transport,
             ServerOptions options)
      : protocol(declared),
        rules(protocol.requests.size()),
        transport(std::move(own_transport)),
        world_(world, "Server"),
        options_(std::move(options)),
        cache_(*world_, protocol),
        handles_(world),
        requests_(world, protocol) {
    if (!transport) fail("Server: it needs a transport.");
    for (const Declaration& event : std::span(protocol.events).subspan(1))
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
    for (auto& [peer, session] : sessions) session.rate_limiter.refill();
    for (std::size_t count = 0; count < most_messages_per_tick; ++count) {
      const std::optional<TransportEvent> event = next_event(*transport);
      if (!event) break;
      handle(*event);
    }
    expire();
    for (auto& [peer, session] : sessions) take_input(session);
    return std::exchange(arrivals_, {});
  }

  void send() {
    require_no_loop(*world_, "Server::send");
    cache_.begin(++now_.tick);
    // An event that is too large is reported once the others have gone.
    FirstFailure failure;
    gather_events(failure);
    if (!visibility && !sessions.empty()) cache_.refresh();
    View view;
    for (auto& [peer, session] : sessions) {
      if (is_rolled_back(session.controlled)) session.controlled = {};
      if (visibility) {
        view.shown_.clear();
        visibility(world(), peer, view);
        session.replica.update_view(now_.tick, *world_, view.shown_, session.controlled);
      } else {
        session.replica.update_full_view(now_.tick, session.controlled);
      }
      serve(session);
    }
    events_.clear();
    for (auto& [peer, session] : sessions) session.events_taken = 0;
    transport->flush();
    failure.rethrow();
  }

  /// It may be called from a rule, so the client goes at the next receive.
  void kick(PeerId peer, std::string_view reason) { kicks_.emplace(peer, reason); }

  void remove(PeerId peer, std::string_view reason) {
    const auto found = sessions.find(peer);
    if (found == sessions.end()) return;
    disconnect(found->second, reason);
    sessions.erase(found);
    requests_.forget(peer);
    arrivals_.send(PeerLeft{peer});
    log("client " + std::to_string(peer) + " left: " + std::string(reason));
  }

  NegotiatedProtocol protocol;
  std::vector<Rule> rules;
  std::function<void(const World&, PeerId, View&)> visibility;
  std::unique_ptr<Transport> transport;
  std::map<PeerId, ClientSession> sessions;

 private:
  [[nodiscard]] World& world() const { return *world_; }

  /// Whether a restore or a load has gone back to before its spawn, so that a later spawn may take
  /// its handle.
  [[nodiscard]] bool is_rolled_back(Entity entity) const noexcept {
    return block_of(entity.index()) < block_count(*world_) &&
           entity_at(*world_, entity.index()).generation() < entity.generation();
  }

  void log(const std::string& sentence) const {
    if (options_.log) options_.log(sentence);
  }

  // Connections

  void disconnect(ClientSession& session, std::string_view reason) {
    if (session.connection != 0) transport->close(session.connection, reason);
    by_connection_.erase(std::exchange(session.connection, 0));
  }

  /// Its reconnection window begins.
  void lose_connection(ClientSession& session, std::string_view reason) {
    disconnect(session, reason);
    session.heard = now_;
    log("client " + std::to_string(session.peer) + " lost its connection: " + std::string(reason));
  }

  void reject(ConnectionId connection, std::string_view reason) {
    pending_.erase(connection);
    transport->close(connection, reason);
    log("a client was refused: " + std::string(reason));
  }

  void expire() {
    while (!pending_.empty() &&
           (pending_.size() > most_pending_connections ||
            now_.ticks_since(pending_.begin()->second) > options_.timeout_ticks)) {
      reject(pending_.begin()->first, said_no_hello);
    }
    for (auto at = sessions.begin(); at != sessions.end();) {
      ClientSession& session = (at++)->second;
      const double silence = now_.ticks_since(session.heard);
      if (session.connection != 0 && silence > options_.timeout_ticks) {
        lose_connection(session, stopped_answering);
      } else if (session.connection == 0 && silence > options_.reconnect_ticks) {
        remove(session.peer, "it did not come back");
      }
    }
  }

  void handle(const TransportEvent& event) {
    const auto known = by_connection_.find(event.connection);
    if (known == by_connection_.end()) {
      if (event.what == TransportEvent::connected) {
        pending_.emplace(event.connection, now_);
      } else if (pending_.erase(event.connection) != 0 && event.what == TransportEvent::message) {
        greet(event.connection, event.bytes);
      }
      return;
    }
    ClientSession& session = sessions.at(known->second);
    if (event.what == TransportEvent::closed) return remove(session.peer, event.bytes);
    if (event.what == TransportEvent::lost) return lose_connection(session, event.bytes);
    if (!session.rate_limiter.spend(event.bytes.size()))
      return remove(session.peer, "it sent more than the limit");
    BitReader in(event.bytes);
    const auto kind = static_cast<Message>(in.get(8));
    const bool understood = kind == Message::ack ? read_ack(session, in)
                                                 : kind == Message::request &&
                                                       event.bytes.size() <= largest_request &&
                                                       read_request(session, in);
    if (!understood) remove(session.peer, sent_malformed);
  }

  /// The client that a hello comes from, if it has been here before. One whose welcome was lost
  /// does not know its number.
  ClientSession* find_session(PeerId peer, std::string_view secret) {
    for (auto& [number, session] : sessions) {
      if ((peer != 0 ? number == peer : !session.has_answered) &&
          same_secret(secret, session.secret))
        return &session;
    }
    return nullptr;
  }

  void greet(ConnectionId connection, std::string_view hello) {
    ByteReader in(hello);
    if (in.fixed<Message>() != Message::hello) return reject(connection, sent_malformed);
    if (const Outcome difference = protocol.handshake.compare(in))
      return reject(connection, difference->what);
    const PeerId claimed = in.varint32();
    const std::string_view secret = in.text();
    const std::uint32_t max_entities = in.varint32();
    if (!in.ok() || secret.size() != secret_size) return reject(connection, sent_malformed);

    ClientSession* session = find_session(claimed, secret);
    const bool is_back = session != nullptr;
    if (is_back) {
      disconnect(*session, "it has connected again");
      session->replica.restart();
      session->events.outbox.restart();
    } else {
      if (claimed != 0) return reject(connection, "its session has ended");
      if (sessions.size() >= options_.max_clients) return reject(connection, server_is_full);
      const PeerId peer = ++last_peer_;
      session =
          &sessions.try_emplace(peer, peer, protocol, cache_, handles_, max_entities).first->second;
      session->secret = secret;
      session->events_taken = events_.size();
      arrivals_.send(PeerJoined{peer});
    }
    session->connection = connection;
    session->heard = now_;
    by_connection_[connection] = session->peer;
    std::string welcome = make_message(Message::welcome);
    put_varint(welcome, session->peer);
    put_varint(welcome, options_.reconnect_ticks);
    transport->send(connection, welcome, Delivery::reliable);
    log("client " + std::to_string(session->peer) + (is_back ? " is back" : " joined"));
  }

  // What clients send

  /// Appends an input or a request. A handle that the client cannot know becomes null, or a
  /// placeholder if it is a key.
  static void* decode(const ClientSession& session, const Declaration& type, BitReader& in,
                      Inputs& to, InputItem item) {
    void* const value = add_input(to, type.shape(), std::move(item));
    Budget budget(most_decoded_bytes);
    const auto known = [&](Entity handle) { return session.replica.from_client(handle); };
    return type.codec.read(in, value, budget, known) ? value : nullptr;
  }

  bool read_ack(ClientSession& session, BitReader& in) const {
    session.heard = now_;
    session.has_answered = true;
    if (!session.replica.read_ack(in) || !session.events.outbox.acknowledge(in.number()))
      return false;
    const std::uint64_t count = in.small(protocol.inputs.empty() ? 0 : 64);
    const std::uint64_t first = count != 0 ? in.number(UINT64_MAX / 2) : 0;
    for (std::uint64_t number = first; number < first + count; ++number) {
      std::string bytes = in.text();
      if (bytes.size() > largest_input) return false;
      if (number <= session.last_input_received) continue;
      session.inputs.emplace_back(session.last_input_received = number, std::move(bytes));
      if (session.inputs.size() > most_inputs_waiting) session.inputs.pop_front();
    }
    return in.ok();
  }

  void take_input(ClientSession& session) {
    if (session.inputs.empty()) return;
    const auto [number, bytes] = std::move(session.inputs.front());
    session.inputs.pop_front();
    session.last_input_taken = number;
    Inputs one;
    BitReader in(bytes);
    const InputItem item{.act = InputItem::component, .value = {}, .entity = session.controlled};
    if (session.controlled && decode(session, protocol.inputs[0], in, one, item) != nullptr)
      arrivals_.add(one);
  }

  bool read_request(ClientSession& session, BitReader& in) {
    const std::uint64_t number = in.number(session.last_request + 1);
    const auto type = static_cast<std::size_t>(in.small(protocol.requests.size()));
    if (number == 0 || type == protocol.requests.size()) return false;
    // It is sent again after a reconnection. Its reply is on its way, or is yet to be given.
    if (number <= session.last_request) return true;
    if (!session.unanswered.empty() && number - *session.unanswered.begin() >= request_window)
      return false;

    Inputs one;
    const EventId id{session.peer, request_ids + number};
    const InputItem item{.act = InputItem::event,
                         .value = {},
                         .sender = session.peer,
                         .id = requests_.id_in_world(id)};
    const void* request = nullptr;
    // A type's own `from` function may refuse a null handle.
    Result<void> decoded =
        catching([&] { request = decode(session, protocol.requests[type], in, one, item); });
    if (in.is_too_large()) decoded = Error("it takes more than the limit of 1 MiB in memory");
    if (decoded && request == nullptr) return false;
    session.last_request = number;
    session.unanswered.insert(number);

    const std::string name = protocol.requests[type].shape().name();
    Reply verdict = refuse(!decoded      ? decoded.error().what()
                           : rules[type] ? "the server's rule for " + name + " threw"
                                         : "the server allows no " + name);
    FirstFailure failure;
    if (decoded && rules[type])
      failure.attempt([&] { verdict = rules[type](world(), request, session.peer); });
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

  void answer(RequestTracker::OutgoingReply given) {
    Reply& reply = given.reply;
    const auto found = sessions.find(reply.request.origin);
    if (found == sessions.end()) return;
    found->second.unanswered.erase(reply.request.counter - request_ids);
    reply.reason.resize(std::min(reply.reason.size(), largest_value));
    EncodedEvent& encoded = found->second.replies.emplace_back();
    encoded.envelope =
        given.envelope
            ? *given.envelope
            : Envelope{{server_origin, ++last_own_reply_}, reply.request, tick_of(world())};
    protocol.events[0].codec.encode(&reply, encoded.payload);
  }

  void gather_events(FirstFailure& failure) {
    for (RequestTracker::OutgoingReply& given : requests_.take_replies()) answer(std::move(given));
    for (std::size_t type = 1; type < protocol.events.size(); ++type) {
      taps_[type - 1]([&](const void* event, const Envelope& envelope) {
        if (!sessions.empty()) failure.attempt([&] { gather_event(type, event, envelope); });
      });
    }
  }

  void gather_event(std::size_t type, const void* event, const Envelope& envelope) {
    Piece payload;
    protocol.events[type].codec.encode(event, payload);
    if (payload.bits.bytes().size() + 6 * payload.handles.size() > largest_value) {
      fail("send: a " + protocol.events[type].shape().name() +
           " event takes more than 60000 bytes.");
    }
    events_.push_back({type, envelope, std::move(payload)});
  }

  /// After its replica has looked at this tick. With no connection, its events are kept for it.
  void serve(ClientSession& session) {
    session.events.add(std::exchange(session.replies, {}), false);
    session.events.add(
        std::span(events_).subspan(std::exchange(session.events_taken, events_.size())),
        static_cast<bool>(visibility));
    if (session.replica.visible() > session.replica.max_entities()) {
      return kick(session.peer, "it is shown " + std::to_string(session.replica.visible()) +
                                    " entities, and its limit is " +
                                    std::to_string(session.replica.max_entities()) +
                                    " (max_entities)");
    }
    if (session.events.outbox.bytes() > options_.max_event_bytes) {
      return kick(session.peer, "the events that wait for it take more than the limit of " +
                                    std::to_string(options_.max_event_bytes) +
                                    " bytes (max_event_bytes)");
    }
    if (session.connection == 0) return;

    const std::size_t allowed = std::min<std::size_t>(options_.bytes_per_tick, 1 << 20);
    const auto share = static_cast<std::ptrdiff_t>(allowed);
    session.credit = std::clamp(session.credit + share, -60 * share, share);
    // Events may not starve the state, for which they may be waiting.
    session.credit -= static_cast<std::ptrdiff_t>(
        std::min(session.events.send(*transport, session.connection), allowed / 2));
    const bool is_quiet = now_.tick - session.heard.tick > quiet_ticks;
    session.credit -= static_cast<std::ptrdiff_t>(session.replica.write(
        session.credit > 0 && !is_quiet ? static_cast<std::size_t>(session.credit) : 0,
        session.last_input_taken, *transport, session.connection));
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
  std::map<ConnectionId, Timestamp> pending_;
  std::map<ConnectionId, PeerId> by_connection_;
  std::map<PeerId, std::string> kicks_;
  Inputs arrivals_;
  /// Those of this tick, and of earlier calls to `send` that threw.
  std::vector<EncodedEvent> events_;
};

}  // namespace detail

Server::Server(World& world, const Protocol& declared, std::unique_ptr<Transport> transport,
               ServerOptions options)
    : core_(std::make_unique<detail::ServerCore>(world, declared, std::move(transport),
                                                 std::move(options))) {}
Server::Server(Server&& other) noexcept = default;
Server& Server::operator=(Server&& other) noexcept = default;
Server::~Server() = default;

void Server::set_rule(const detail::TypeInfo& type,
                      std::function<Reply(const World&, const void*, PeerId)> rule) {
  core_->rules[detail::NegotiatedProtocol::position_of(core_->protocol.requests, type, "allow")] =
      std::move(rule);
}

void Server::set_visibility(std::function<void(const World&, PeerId, View&)> rule) {
  core_->visibility = std::move(rule);
}

void Server::give_control(PeerId peer, Entity entity) {
  if (const auto found = core_->sessions.find(peer); found != core_->sessions.end())
    found->second.controlled = entity;
}

Inputs Server::receive() { return core_->receive(); }
void Server::send() { core_->send(); }
void Server::kick(PeerId peer, std::string_view reason) { core_->kick(peer, reason); }

std::vector<PeerId> Server::clients() const {
  std::vector<PeerId> peers;
  for (const auto& [peer, session] : core_->sessions) peers.push_back(peer);
  return peers;
}

ConnectionStats Server::stats(PeerId peer) const {
  const auto found = core_->sessions.find(peer);
  return found != core_->sessions.end() ? core_->transport->stats(found->second.connection)
                                        : ConnectionStats{};
}

}  // namespace inlay
