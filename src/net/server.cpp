// The authoritative server. This file only runs its parts in order:
//
//     session_manager.hpp   admits clients, resumes their sessions, and times them out
//     client_session.hpp    one client's inputs and bandwidth
//     request_handler.hpp   checks requests, and queues their replies
//     value_cache.hpp       encodes the world's values, once for all clients
//     replica.hpp           chooses which of those one client is sent
//     resources.hpp         does both for resources
//     event_stream.hpp      passes the world's events on

#include <inlay/net/server.hpp>

#include "net/session_manager.hpp"

namespace inlay {
namespace detail {

struct ServerCore {
  ServerCore(World& served, const Protocol& declared, std::unique_ptr<Transport> transport,
             ServerOptions options)
      : world(served, "Server"),
        protocol(declared),
        manager(std::move(transport), std::move(options), cache, resources, requests) {
    cache.owner_of = [this](Entity entity) { return owner_of(entity); };
  }

  [[nodiscard]] PeerId owner_of(Entity entity) const {
    if (ownership) return ownership(*world, entity);
    const auto found = controllers.find(entity);
    return found != controllers.end() ? found->second->peer : 0;
  }

  /// Ends control that a restore or a load has undone, and lists the rest if owners depend on it.
  void update_control() {
    controllers.clear();
    for (auto& [peer, session] : manager.sessions) {
      if (is_rolled_back(session.controlled)) session.controlled = {};
      if (protocol.owner_only == 0 || ownership) continue;
      const ClientSession*& last = controllers[session.controlled];
      if (last == nullptr || last->control_order < session.control_order) last = &session;
    }
  }

  /// Whether a restore or a load has gone back to before the entity's spawn, so that a later spawn
  /// may take its handle.
  [[nodiscard]] bool is_rolled_back(Entity entity) const noexcept {
    return block_of(entity.index()) < block_count(*world) &&
           entity_at(*world, entity.index()).generation() < entity.generation();
  }

  void send() {
    require_no_loop(*world, "Server::send");
    const std::uint64_t tick = ++manager.now.tick;
    cache.begin(tick);
    update_control();
    for (RequestTracker::OutgoingReply& reply : requests.tracker.take_replies()) {
      if (auto* session = manager.find(reply.id.origin))
        requests.queue_reply(*session, std::move(reply));
    }
    // Events are left over if the last call threw. A client that joined since then must not get
    // them.
    for (auto& [peer, session] : manager.sessions)
      session.events_taken = session.events_taken.value_or(collector.events.size());
    // An event or a resource that is too large is reported once the others have been sent.
    FirstFailure failure;
    collector.collect(!manager.sessions.empty(), failure);
    if (!manager.sessions.empty()) resources.refresh(failure);
    if (!visibility && !manager.sessions.empty()) cache.refresh();
    View view;
    for (auto& [peer, session] : manager.sessions) {
      if (visibility) {
        view.shown_.clear();
        visibility(*world, peer, view);
        session.replica.update_view(tick, *world, view.shown_, session.controlled);
      } else {
        session.replica.update_full_view(tick, session.controlled);
      }
      const std::size_t taken = *std::exchange(session.events_taken, collector.events.size());
      session.events.add(std::exchange(session.replies, {}), false);
      session.events.add(std::span(collector.events).subspan(taken), static_cast<bool>(visibility));
      if (const Outcome over = session.send(*manager.transport, tick, manager.options))
        manager.kick(peer, over->what);
    }
    collector.events.clear();
    for (auto& [peer, session] : manager.sessions) session.events_taken = 0;
    manager.transport->flush();
    failure.rethrow();
  }

  WorldRef world;
  NegotiatedProtocol protocol;
  std::function<void(const World&, PeerId, View&)> visibility;
  std::function<PeerId(const World&, Entity)> ownership;
  /// During `send`: the last client to be given each controlled entity.
  std::unordered_map<Entity, const ClientSession*> controllers;
  std::uint64_t controls_given = 0;
  ValueCache cache{*world, protocol};
  ResourceCache resources{*world, protocol};
  RequestHandler requests{*world, protocol};
  EventCollector collector{*world, protocol};
  SessionManager manager;
};

}  // namespace detail

using namespace detail;

Server::Server(World& world, const Protocol& protocol, std::unique_ptr<Transport> transport,
               ServerOptions options) {
  if (!transport) fail("Server: it needs a transport.");
  core_ = std::make_unique<ServerCore>(world, protocol, std::move(transport), std::move(options));
}
Server::Server(Server&& other) noexcept = default;
Server& Server::operator=(Server&& other) noexcept = default;
Server::~Server() = default;

void Server::set_rule(const TypeInfo& type,
                      std::function<Reply(const World&, const void*, PeerId)> rule) {
  core_->requests.rules[position_of(core_->protocol.requests, type, "allow")] = std::move(rule);
}

void Server::set_visibility(std::function<void(const World&, PeerId, View&)> rule) {
  core_->visibility = std::move(rule);
}

void Server::set_ownership(std::function<PeerId(const World&, Entity)> rule) {
  core_->ownership = std::move(rule);
}

void Server::give_control(PeerId peer, Entity entity) {
  ClientSession* const session = core_->manager.find(peer);
  if (session == nullptr) return;
  session->controlled = entity;
  session->control_order = ++core_->controls_given;
}

Inputs Server::receive() { return core_->manager.receive(); }
void Server::receive_while_paused() { core_->manager.receive_while_paused(); }
void Server::send() { core_->send(); }
void Server::kick(PeerId peer, std::string_view reason) { core_->manager.kick(peer, reason); }

std::vector<PeerId> Server::clients() const {
  std::vector<PeerId> peers;
  for (const auto& [peer, session] : core_->manager.sessions) peers.push_back(peer);
  return peers;
}

ConnectionStats Server::stats(PeerId peer) const {
  const ClientSession* const session = core_->manager.find(peer);
  return session != nullptr ? core_->manager.transport->stats(session->connection)
                            : ConnectionStats{};
}

}  // namespace inlay
