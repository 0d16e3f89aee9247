#pragma once

#include <inlay/history/inputs.hpp>
#include <inlay/net/protocol.hpp>
#include <inlay/net/transport.hpp>
#include <inlay/schedule/peers.hpp>
#include <inlay/schedule/requests.hpp>

namespace inlay {

namespace detail {
struct ServerCore;

struct ShownEntity {
  Entity entity;
  float priority;
};
}  // namespace detail

/// Times are in ticks, which are calls to Server::send. A timeout counts at most 60 of them in a
/// second, so a faster server is no less patient: see Transport::clock_seconds.
struct ServerOptions {
  std::size_t max_clients = 64;
  /// For each client, and taken as 1 MiB if it is more. An update that does not fit is sent in a
  /// later tick, and its priority rises until it is.
  std::size_t bytes_per_tick = 16'384;
  /// How long a connection may go without a sign of life before it counts as lost.
  std::uint32_t timeout_ticks = 300;
  /// The reconnection window: how long a client that lost its connection may take to come back as
  /// the same peer. The default is 15 seconds at 60 ticks a second or more.
  std::uint32_t reconnect_ticks = 900;
  /// Is told, in a sentence, of each client that comes or goes, and why.
  std::function<void(std::string_view)> log = {};
  /// The most bytes of events and replies that are kept for a client until it has them. Past that
  /// it is dropped, and told why.
  std::size_t max_event_bytes = std::size_t{64} << 20;
};

/// What one client may see in this tick. Nothing of any other entity is sent to it, not even in a
/// handle or a link.
class View {
 public:
  /// A dead entity is ignored, and so is one with no component of the protocol.
  void show(Entity entity, float priority = 1) { shown_.push_back({entity, priority}); }

 private:
  friend struct detail::ServerCore;
  std::vector<detail::ShownEntity> shown_;
};

/// An authoritative server. It keeps its clients' copies of the world up to date, and takes in
/// their inputs and requests.
///
///     inlay::UdpListener listener = *inlay::listen_udp({.port = 7777});
///     inlay::Server server(world, protocol, std::move(listener.transport));
///     while (running) {
///       server.receive().apply(world);
///       schedule.run(world, dt);
///       server.send();
///     }
///
/// The server itself never changes the world, so recording what `receive` returns records the game.
/// It follows a world that is moved. Destroying it closes its connections.
class Server {
 public:
  Server(World& world, const Protocol& protocol, std::unique_ptr<Transport> transport,
         ServerOptions options = {});
  /// `other` may only be assigned to or destroyed.
  Server(Server&& other) noexcept;
  Server& operator=(Server&& other) noexcept;
  ~Server();

  /// Sets the rule for a type of request. Without one, all are refused. `rule(world, request,
  /// peer)` sees the world as it was before this tick, and returns grant() or refuse(reason).
  ///
  /// One that is granted becomes an event, with the client's id for it and the client as its
  /// sender. The client gets the Reply that a system gives, as with inlay::answer. If every reader
  /// has read it and none replied in that tick, it is granted. It is refused if the rule throws, if
  /// its type has no reader, if the Inputs that hold it are destroyed without being applied, if a
  /// restore or a load removes it before it is read, or if a system throws in a tick that reads it
  /// and there is no Reply.
  template <class Request, class F>
  void allow(F rule) {
    constexpr bool fits = std::is_invocable_r_v<Reply, F&, const World&, const Request&, PeerId>;
    static_assert(
        fits,
        "inlay: a permission rule takes (const inlay::World&, const Request&, inlay::PeerId), "
        "and returns inlay::grant() or inlay::refuse().");
    if constexpr (fits) {
      set_rule(detail::type_info<Request>,
               [rule](const World& world, const void* request, PeerId peer) mutable {
                 return rule(world, *static_cast<const Request*>(request), peer);
               });
    }
  }

  /// `rule(world, peer, view)` is called for each client in each tick. Without one, every client
  /// sees every entity.
  ///
  ///     server.set_visibility([&](const inlay::World&, inlay::PeerId peer, inlay::View& view) {
  ///       for (const inlay::Entity entity : entities_near(peer)) view.show(entity);
  ///     });
  void set_visibility(std::function<void(const World&, PeerId, View&)> rule);

  /// `rule(world, entity)` gives the client that is sent an entity's `owner_only` components, or
  /// zero for none. It is called at most once a tick for each entity that has one. Without a rule,
  /// the owner is the client that controls the entity or, of several, the last to be given it.
  ///
  ///     server.set_ownership([](const inlay::World& world, inlay::Entity card) {
  ///       return world.get<Holder>(card).peer;
  ///     });
  void set_ownership(std::function<PeerId(const World&, Entity)> rule);

  /// The entity that gets the client's input, and that it predicts. It is always visible to it.
  /// Null takes control away. It does nothing if the client has left.
  void give_control(PeerId peer, Entity entity);

  /// Takes in what has arrived, and returns it as events and inputs for the next tick: PeerJoined,
  /// PeerLeft, the requests that are allowed, and each client's input. What a rule throws passes
  /// through, and the next call then returns what had arrived.
  [[nodiscard]] Inputs receive();

  /// Takes the place of `receive` while the game is paused, so that clients stay connected for any
  /// length of time. Go on calling `send`. Clients may join and leave, and their inputs are
  /// discarded. PeerJoined, PeerLeft and requests wait for the next `receive`, and no rule sees a
  /// request until then.
  ///
  ///     if (inspector.update()) {
  ///       server.receive().apply(world);
  ///       schedule.run(world, dt);
  ///     } else {
  ///       server.receive_while_paused();
  ///     }
  ///     server.send();
  void receive_while_paused();

  /// Sends each client what has changed for it. With no visibility rule, the cost follows what has
  /// changed. Throws inside a loop, and on a single value or event that takes more than 60,000
  /// bytes, or a resource that takes more than 8 MiB.
  void send();

  /// The client leaves at the next `receive`, and cannot reconnect as the same peer.
  void kick(PeerId peer, std::string_view reason);

  /// Those that have joined and not left, in order.
  [[nodiscard]] std::vector<PeerId> clients() const;

  /// All zero while the client has no connection.
  [[nodiscard]] ConnectionStats stats(PeerId peer) const;

 private:
  void set_rule(const detail::TypeInfo& type,
                std::function<Reply(const World&, const void*, PeerId)> rule);

  std::unique_ptr<detail::ServerCore> core_;
};

}  // namespace inlay
