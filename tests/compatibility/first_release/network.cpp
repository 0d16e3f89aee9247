#include <cstdio>
#include <inlay/net.hpp>
#include <inlay/schedule.hpp>

struct Position {
  float x = 0, y = 0;
};
struct Stick {
  int x = 0;
};

constexpr float dt = 1.F / 30;

void client_and_server(const inlay::Schema& schema) {
  inlay::Protocol protocol(schema, "walk 1.0");
  protocol.component<Position>().quantise("x", -1000, 1000, 0.125).interpolate();
  protocol.request<inlay::Create>();
  protocol.input<Stick>();

  inlay::MemoryNetwork network({.loss = 0.2, .delay = 0.1});
  inlay::World world;
  inlay::Schedule rules;

  inlay::Server server(world, protocol, network.listen());
  server.allow<inlay::Create>([](const inlay::World&, const inlay::Create& wish, inlay::PeerId) {
    return wish.what == "walker" ? inlay::grant() : inlay::refuse("only walkers");
  });
  rules.add("create", inlay::answer<inlay::Create>([&](inlay::World& w, auto&, auto& envelope) {
              const inlay::Entity walker = w.spawn(Position{}, Stick{});
              server.give_control(envelope.sender, walker);
              return inlay::grant(walker);
            }));
  rules.add("walk", [](inlay::Query<Position, const Stick> walkers) {
    walkers.each([](Position& p, const Stick& stick) { p.x = stick.x > 0 ? 5 : p.x; });
  });

  inlay::World copy;
  inlay::Client client(copy, protocol, network.connect());
  inlay::EventTap<inlay::Reply> replies(copy);
  bool asked = false;

  for (int tick = 0; tick < 120; ++tick) {
    network.advance(dt);

    server.receive().apply(world);
    rules.run(world, dt);
    server.send();

    client.update().value();
    if (client.connected() && !std::exchange(asked, true)) client.request(inlay::Create{"walker"});
    for (const inlay::Reply& reply : replies.take())
      std::puts(reply.granted ? "granted" : "refused");
    client.control(Stick{1});
  }
  std::printf("x = %g\n", client.smoothed<Position>(client.controlled()).x);
}

void rollback(const inlay::Schema& schema) {
  inlay::Schedule rules;
  rules.add("pull", [](inlay::EventReader<Stick> sticks, inlay::Res<Position> rope) {
    for (const auto& [stick, envelope] : sticks.with_envelopes()) {
      rope->x += static_cast<float>(envelope.sender == 1 ? stick.x : -stick.x);
    }
  });
  const inlay::Step step = [&](inlay::World& running) { rules.run(running, dt); };
  inlay::World world;
  inlay::World other;
  world.set_resource(Position{});

  inlay::UdpListener listener = *inlay::listen_udp({.token = "sesame"});
  auto line = *inlay::connect_udp({"127.0.0.1", listener.port, listener.public_key, "sesame"});

  using Session = inlay::RollbackSession<Stick>;
  const inlay::RollbackOptions options{.timeout_ticks = 1'000'000, .ticks = 60};
  Session host = Session::host(world, schema, step, std::move(listener.transport), options);
  Session guest = Session::join(other, schema, step, std::move(line), options);
  while (!host.ended() || !guest.ended()) {
    host.advance(Stick{3}).value();
    guest.advance(Stick{2}).value();
  }
  std::printf("%g and %g\n", world.resource<Position>().x, other.resource<Position>().x);
}

int main() {
  inlay::Schema schema;
  schema.add<Position, Stick>();
  client_and_server(schema);
  rollback(schema);
}

// Output:
// granted
// x = 5
// 60 and 60
