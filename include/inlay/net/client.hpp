#pragma once

#include <inlay/core/result.hpp>
#include <inlay/net/protocol.hpp>
#include <inlay/net/transport.hpp>
#include <inlay/schedule/peers.hpp>
#include <inlay/schedule/requests.hpp>

namespace inlay {

namespace detail {
class ClientCore;
}

/// Times are in ticks, which are calls to Client::update, at the server's rate.
struct ClientOptions {
  /// How far `smoothed` stays behind the latest that has arrived, to ride out loss. At most 16.
  std::uint32_t smoothing_ticks = 3;
  /// How many times in a row it tries to connect again. Once it has joined, five tries go on for at
  /// least the server's reconnection window, and fewer for their share of it.
  std::uint32_t reconnect_tries = 5;
  /// The most entities that it takes from the server. If it is shown more at once, `update` fails.
  std::uint32_t max_entities = std::uint32_t{1} << 20;
};

/// Keeps a copy, in its own world, of what a server lets it see.
///
///     inlay::Client client(world, protocol, *inlay::connect_udp({.port = 7777}));
///     while (client.update()) {
///       client.control(read_stick());
///       for (const inlay::Entity ship : world.query<const Position>().entities())
///         draw(client.smoothed<Position>(ship));
///     }
///
/// The copies have handles of their own, and the world may hold other entities too. It follows a
/// world that is moved. Destroying it leaves the server. Its copies then stay in the world, until
/// another Client joins a server there and destroys them. Replicated resources stay too, until
/// that server replaces or removes them.
class Client {
 public:
  Client(World& world, const Protocol& protocol, std::unique_ptr<Transport> transport,
         ClientOptions options = {});
  /// `other` may only be assigned to or destroyed.
  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;
  ~Client();

  /// Call it once a tick. It brings the world up to date, which runs observers, and sends events
  /// and replies into it. If no schedule has run on the world since the last call, it also ends a
  /// tick there. It fails, now and ever after, once the server has refused or closed the
  /// connection, cannot be reached, or has sent a value that its type refuses here.
  Result<void> update();

  /// Whether it has a connection that the server has welcomed.
  [[nodiscard]] bool connected() const noexcept;

  /// What the server calls it. Zero until it has first connected.
  [[nodiscard]] PeerId peer() const noexcept;

  /// Sends a request, and returns the id that its Reply will carry. It is carried out at most once,
  /// even across a reconnection. Throws while `peer` is zero, and if 4,096 are unanswered.
  template <class Request>
  EventId request(const Request& value) {
    return send_request(detail::type_info<Request>, &value);
  }

  /// The entity that the server has given it control of, or null.
  [[nodiscard]] Entity controlled() const noexcept;

  /// Has `move(world, entity)` do to the controlled entity what one of the server's ticks does,
  /// given its input. It runs at once for each input, and again for those still on their way
  /// whenever the server's own state arrives. So it should change only that entity's replicated
  /// components.
  void set_prediction(std::function<void(World&, Entity)> move);

  /// Gives the input of this tick. It does nothing while there is no controlled entity. Throws if
  /// a type within it refuses the value: see TypeBuilder::as.
  template <class Input>
  void control(const Input& input) {
    send_input(detail::type_info<Input>, &input);
  }

  /// The component as it should be drawn, `fraction` of a tick after the last update: its
  /// floating-point numbers, at any depth, are interpolated between the values that have arrived. A
  /// quaternion turns the short way, at unit length. For a predicted entity, and for a type that is
  /// not interpolated, it is the present value. Throws as World::get does.
  template <class T>
  [[nodiscard]] T smoothed(Entity entity, float fraction = 0) const {
    T value = world().get<T>(entity);
    smooth(detail::type_info<T>, entity, fraction, &value);
    return value;
  }

  /// From the server's handle to the copy's, and back. Null if there is none.
  [[nodiscard]] Entity local(Entity on_server) const noexcept;
  [[nodiscard]] Entity on_server(Entity local) const noexcept;

  [[nodiscard]] ConnectionStats stats() const;

 private:
  [[nodiscard]] const World& world() const;
  EventId send_request(const detail::TypeInfo& type, const void* value);
  void send_input(const detail::TypeInfo& type, const void* value);
  void smooth(const detail::TypeInfo& type, Entity entity, float fraction, void* value) const;

  std::unique_ptr<detail::ClientCore> core_;
};

}  // namespace inlay
