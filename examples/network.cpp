#include <cmath>
#include <cstdio>
#include <inlay/net.hpp>
#include <inlay/schedule.hpp>
#include <utility>
#include <vector>

struct Position {
  float x = 0, y = 0;
};

struct Score {
  int points = 0;
};
struct Hand {
  std::vector<int> cards;
};
struct Holder {
  inlay::PeerId peer = 0;
};

void requests(const inlay::Schema& schema) {
  inlay::Protocol protocol(schema, "walk 1.0");
  protocol.component<Position>().quantise("x", -1000, 1000, 0.125).interpolate();
  protocol.request<inlay::Create>();

  inlay::UdpListener listener = *inlay::listen_udp({.token = "sesame"});
  auto transport = *inlay::connect_udp({"127.0.0.1", listener.port, listener.public_key, "sesame"});

  inlay::World world;
  inlay::Schedule rules;
  inlay::Server server(world, protocol, std::move(listener.transport));
  server.allow<inlay::Create>([](const inlay::World&, const inlay::Create& wish, inlay::PeerId) {
    return wish.what == "walker" ? inlay::grant() : inlay::refuse("only walkers");
  });
  const auto create = [](inlay::World& same, const inlay::Create&, const inlay::Envelope&) {
    return inlay::grant(same.spawn(Position{}));
  };
  rules.add("create", inlay::answer<inlay::Create>(create));

  inlay::World copy;
  inlay::Client client(copy, protocol, std::move(transport));
  inlay::EventTap<inlay::Reply> replies(copy);

  for (bool asked = false, answered = false; !answered;) {
    server.receive().apply(world);
    rules.run(world, 1.F / 30);
    server.send();

    client.update().value();
    if (client.connected() && !std::exchange(asked, true)) client.request(inlay::Create{"walker"});
    for (const inlay::Reply& reply : replies.take()) {
      std::puts(reply.granted ? "granted" : reply.reason.c_str());
      answered = true;
    }
  }
}

void secrets(const inlay::Schema& schema) {
  inlay::Protocol protocol(schema, "cards 1.0");
  protocol.resource<Score>();
  protocol.component<Position>();
  protocol.component<Hand>().owner_only();

  inlay::MemoryNetwork network;
  inlay::World world;
  world.set_resource(Score{21});
  for (const inlay::PeerId peer : {1U, 2U}) world.spawn(Position{}, Hand{{10, 11}}, Holder{peer});
  world.spawn(Position{500, 0});

  inlay::Server server(world, protocol, network.listen());
  server.set_visibility([](const inlay::World& w, inlay::PeerId, inlay::View& view) {
    w.each([&](inlay::Entity entity, const Position& p) {
      if (std::abs(p.x) < 100) view.show(entity);
    });
  });
  server.set_ownership(
      [](const inlay::World& w, inlay::Entity entity) { return w.get<Holder>(entity).peer; });

  inlay::World copy;
  inlay::Client client(copy, protocol, network.connect());
  for (int tick = 0; tick < 5; ++tick) {
    server.receive().apply(world);
    server.send();
    client.update().value();
  }
  std::printf("%d points, %zu seats, %zu hand\n", copy.resource<Score>().points, copy.size(),
              copy.query<const Hand>().count());
}

int main() {
  inlay::Schema schema;
  schema.add<Position, Score, Hand, Holder>();
  requests(schema);
  secrets(schema);
}

// Output:
// granted
// 21 points, 2 seats, 1 hand
