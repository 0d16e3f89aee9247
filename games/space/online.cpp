#include "space/online.hpp"

#include <algorithm>
#include <numbers>

namespace space {
namespace {

constexpr float sensor_range = 900;

inlay::Protocol make_protocol() {
  constexpr double pi = std::numbers::pi;
  inlay::Protocol protocol(schema(), "space 1");
  protocol.component<Body>()
      .quantise("x", -2000, 2000, 1.0 / 16)
      .quantise("y", -2000, 2000, 1.0 / 16)
      .quantise("angle", -pi, pi, pi / 1000)
      .wrap("angle", 2 * pi);
  protocol.component<Hull>().quantise("points", 0, 1000, 1);
  protocol.component<Shield>().quantise("points", 0, 250, 1);
  protocol.component<Velocity>();
  protocol.component<Look>();
  protocol.component<Engine>();
  protocol.component<Helm>();
  protocol.component<Pilot>();
  protocol.component<Turret>();
  protocol.component<Dock>();
  protocol.component<Habitat>();
  protocol.component<DockedAt>();
  protocol.names();

  protocol.event<TakeDamage>();
  protocol.request<inlay::Create>();
  protocol.request<inlay::Kill>();
  protocol.input<Helm>();
  return protocol;
}

/// Docks are on every chart. The rest shows within sensor range, and what is near matters most.
void show_surroundings(const inlay::World& world, inlay::PeerId peer, inlay::View& view) {
  const Body* const ship = world.try_get<Body>(ship_of(world, peer));
  const Body eye = ship ? *ship : Body{};
  world.each([&](Entity entity, const Body& body, const Dock* dock) {
    const float away = distance(eye, body);
    if (dock || away < sensor_range) view.show(entity, sensor_range / (100 + away));
  });
}

}  // namespace

inlay::Server make_server(inlay::World& world, std::unique_ptr<inlay::Transport> transport,
                          inlay::ServerOptions options) {
  inlay::Server server(world, make_protocol(), std::move(transport), std::move(options));
  server.set_visibility(show_surroundings);
  server.allow<inlay::Create>([](const inlay::World&, const inlay::Create& request, inlay::PeerId) {
    return request.what == "ship" ? inlay::grant() : inlay::refuse("only a ship can be created");
  });
  server.allow<inlay::Kill>(
      [](const inlay::World& now, const inlay::Kill& request, inlay::PeerId peer) {
        return request.target && request.target == ship_of(now, peer)
                   ? inlay::grant()
                   : inlay::refuse("it is not yours");
      });
  return server;
}

inlay::Inputs receive_inputs(inlay::Server& server, const inlay::World& world) {
  // Before anyone new is admitted, since a newcomer may get the number of a save's pilot.
  const std::vector<inlay::PeerId> clients = server.clients();
  inlay::Inputs inputs = server.receive();
  world.each([&](const Pilot& pilot) {
    if (pilot.peer != 0 && !std::ranges::binary_search(clients, pilot.peer))
      inputs.send(inlay::PeerLeft{pilot.peer});
  });
  return inputs;
}

void send_changes(inlay::Server& server, const inlay::World& world) {
  world.each([&](Entity ship, const Pilot& pilot) { server.give_control(pilot.peer, ship); });
  server.send();
}

inlay::Client make_client(inlay::World& world, std::unique_ptr<inlay::Transport> transport) {
  inlay::Client client(world, make_protocol(), std::move(transport));
  client.set_prediction(fly);
  return client;
}

}  // namespace space
