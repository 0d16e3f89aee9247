#include <cstdio>
#include <inlay/net.hpp>
#include <inlay/schedule.hpp>

struct Position {
  float x = 0;
};
struct Target {
  float x = 0;
};

void walk(inlay::Query<Position, const Target> walkers) {
  walkers.each([](Position& p, const Target& target) { p.x += p.x < target.x ? 1.F : 0.F; });
}

int main() {
  // Both programs declare what is sent.
  inlay::Schema schema;
  schema.add<Position, Target>();
  inlay::Protocol protocol(schema, "walk 1.0");
  protocol.component<Position>().interpolate();  // from the server to clients
  protocol.input<Target>();                      // from a client to the server
  inlay::MemoryNetwork network({.loss = 0.2, .delay = 0.1});

  // The server runs the game, and gives each player who joins an entity.
  inlay::World world;
  inlay::Server server(world, protocol, network.listen());
  inlay::Schedule rules;
  rules.add("welcome", [&](inlay::World& same, inlay::EventReader<inlay::PeerJoined> joined) {
    for (const inlay::PeerJoined& player : joined) {
      server.give_control(player.peer, same.spawn(Position{}, Target{}));
    }
  });
  rules.add("walk", walk);

  // The client has a world of its own, which the server fills.
  inlay::World copy;
  inlay::Client client(copy, protocol, network.connect());

  const float dt = 1.F / 30;
  for (int tick = 0; tick < 120; ++tick) {
    network.advance(dt);

    server.receive().apply(world);
    rules.run(world, dt);
    server.send();

    client.update().value();
    client.control(Target{5});
  }
  std::printf("the client draws x = %g\n", client.smoothed<Position>(client.controlled()).x);
}

// Output:
// the client draws x = 5
