// A server's connections: it admits clients, resumes their sessions when they reconnect, and
// removes them. It passes each message on to the part that reads it.
//
// A new connection is pending until it sends a hello. That either starts a ClientSession or, if it
// has the secret of an existing one, resumes that. A session whose connection is lost stays for the
// reconnection window. One whose client closes the connection, sends too much or sends a malformed
// message is removed at once.
#pragma once

#include "net/cipher.hpp"
#include "net/request_handler.hpp"

namespace inlay::detail {

class SessionManager {
 public:
  SessionManager(std::unique_ptr<Transport> own_transport, ServerOptions own_options,
                 ValueCache& cache, const ResourceCache& resources, RequestHandler& requests)
      : transport(std::move(own_transport)),
        options(std::move(own_options)),
        cache_(cache),
        resources_(resources),
        requests_(requests) {}

  ~SessionManager() {
    for (const auto& [connection, session] : by_connection_)
      transport->close(connection, "the server has stopped");
    transport->flush();
  }

  /// Handles what the transport has received, and the timeouts. If a rule throws, what had arrived
  /// is kept for the next call.
  Inputs receive() {
    poll(false);
    for (auto& [peer, session] : sessions) session.take_input(arrivals_);
    return std::exchange(arrivals_, {});
  }

  /// The same, but it discards inputs, and keeps all else for the next `receive`.
  void receive_while_paused() {
    poll(true);
    for (auto& [peer, session] : sessions) session.inputs.discard();
  }

  /// Removes a session at the next `receive`, so that a rule may call it.
  void kick(PeerId peer, std::string_view reason) { kicks_.emplace(peer, reason); }

  /// Null if the client has left.
  [[nodiscard]] ClientSession* find(PeerId peer) {
    const auto found = sessions.find(peer);
    return found != sessions.end() ? &found->second : nullptr;
  }

  std::unique_ptr<Transport> transport;
  ServerOptions options;
  std::map<PeerId, ClientSession> sessions;
  /// The server counts the ticks, and `receive` reads the clock.
  Timestamp now;

 private:
  void log(PeerId peer, const char* what, std::string_view reason = {}) const {
    if (options.log) options.log("client " + std::to_string(peer) + what + std::string(reason));
  }

  void poll(bool is_paused) {
    now.seconds = transport->clock_seconds();
    for (const auto& [peer, reason] : std::exchange(kicks_, {})) remove(peer, reason);
    for (auto& [peer, session] : sessions) session.rate_limiter.refill();
    if (!is_paused) {
      for (auto at = sessions.begin(); at != sessions.end();)
        read_deferred_requests((at++)->second);
    }
    for (std::size_t count = 0; const auto event = next_event(*transport, count);)
      handle(*event, is_paused);
    expire();
  }

  /// Removes the session if one is malformed.
  void read_deferred_requests(ClientSession& session) {
    while (!session.deferred_requests.empty()) {
      const std::string message = std::move(session.deferred_requests.front());
      session.deferred_requests.pop_front();
      BitReader in(std::string_view(message).substr(1));
      if (!requests_.read(session, in, arrivals_)) return remove(session.peer, sent_malformed);
    }
  }

  void disconnect(ClientSession& session, std::string_view reason) {
    if (session.connection != 0) transport->close(session.connection, reason);
    by_connection_.erase(std::exchange(session.connection, 0));
  }

  /// Starts the session's reconnection window.
  void lose_connection(ClientSession& session, std::string_view reason) {
    disconnect(session, reason);
    session.heard = now;
    log(session.peer, " lost its connection: ", reason);
  }

  void remove(PeerId peer, std::string_view reason) {
    if (!sessions.contains(peer)) return;
    disconnect(sessions.at(peer), reason);
    sessions.erase(peer);
    requests_.tracker.forget(peer);
    arrivals_.send(PeerLeft{peer});
    log(peer, " left: ", reason);
  }

  void reject(ConnectionId connection, std::string_view reason) {
    pending_.erase(connection);
    transport->close(connection, reason);
    if (options.log) options.log("a client was refused: " + std::string(reason));
  }

  void expire() {
    while (!pending_.empty() &&
           (pending_.size() > most_pending_connections ||
            now.ticks_since(pending_.begin()->second) > options.timeout_ticks)) {
      reject(pending_.begin()->first, said_no_hello);
    }
    for (auto at = sessions.begin(); at != sessions.end();) {
      ClientSession& session = (at++)->second;
      const double silence = now.ticks_since(session.heard);
      if (session.connection != 0 && silence > options.timeout_ticks) {
        lose_connection(session, stopped_answering);
      } else if (session.connection == 0 && silence > options.reconnect_ticks) {
        remove(session.peer, "it did not come back");
      }
    }
  }

  void handle(const TransportEvent& event, bool is_paused) {
    const auto known = by_connection_.find(event.connection);
    if (known == by_connection_.end()) {
      if (event.what == TransportEvent::connected) {
        pending_.emplace(event.connection, now);
      } else if (pending_.erase(event.connection) != 0 && event.what == TransportEvent::message) {
        if (const Outcome problem = admit(event)) reject(event.connection, problem->what);
      }
      return;
    }
    ClientSession& session = *known->second;
    if (event.what == TransportEvent::closed) return remove(session.peer, event.bytes);
    if (event.what == TransportEvent::lost) return lose_connection(session, event.bytes);
    if (!session.rate_limiter.spend(event.bytes.size()))
      return remove(session.peer, "it sent more than the limit");
    BitReader in(event.bytes);
    const auto kind = static_cast<Message>(in.get(8));
    const bool is_request = kind == Message::request && event.bytes.size() <= largest_request;
    if (kind == Message::ack && session.read_ack(in, now)) return;
    if (is_request &&
        (is_paused ? session.defer_request(event.bytes) : requests_.read(session, in, arrivals_)))
      return;
    remove(session.peer, sent_malformed);
  }

  /// The session that a hello resumes, or null. A client whose welcome was lost claims no PeerId.
  ClientSession* find_resumed(PeerId claimed, std::string_view secret) {
    for (auto& [peer, session] : sessions) {
      const bool may_match = claimed != 0 ? peer == claimed : !session.has_acked;
      if (may_match && same_secret(secret, session.secret)) return &session;
    }
    return nullptr;
  }

  /// Starts or resumes a session, and sends the welcome.
  Outcome admit(const TransportEvent& hello) {
    ByteReader in(hello.bytes);
    if (in.fixed<Message>() != Message::hello) return Problem{sent_malformed};
    if (Outcome difference = cache_.protocol.handshake.compare(in)) return difference;
    const PeerId claimed = in.varint32();
    const std::string_view secret = in.text();
    const std::uint32_t max_entities = in.varint32();
    if (!in.ok() || secret.size() != secret_size) return Problem{sent_malformed};

    ClientSession* session = find_resumed(claimed, secret);
    const bool is_back = session != nullptr;
    if (is_back) {
      disconnect(*session, "it has connected again");
      session->replica.restart();
      session->events.outbox.restart();
      // The client sends them again.
      session->deferred_requests.clear();
    } else {
      if (claimed != 0) return Problem{"its session has ended"};
      if (sessions.size() >= options.max_clients) return Problem{server_is_full};
      const PeerId peer = ++last_peer_;
      session = &sessions.try_emplace(peer, peer, cache_, resources_, max_entities).first->second;
      session->secret = secret;
      arrivals_.send(PeerJoined{peer});
    }
    session->connection = hello.connection;
    session->heard = now;
    by_connection_[hello.connection] = session;
    const auto welcome = make_message(Message::welcome, {session->peer, options.reconnect_ticks});
    transport->send(hello.connection, welcome, Delivery::reliable);
    log(session->peer, is_back ? " is back" : " joined");
    return {};
  }

  ValueCache& cache_;
  const ResourceCache& resources_;
  RequestHandler& requests_;
  Inputs arrivals_;
  PeerId last_peer_ = 0;
  /// The connections that have yet to send a hello, with the time at which each was made. If there
  /// are too many, the oldest are rejected.
  std::map<ConnectionId, Timestamp> pending_;
  std::map<ConnectionId, ClientSession*> by_connection_;
  std::map<PeerId, std::string> kicks_;
};

}  // namespace inlay::detail
