#include <cstdio>
#include <inlay/net.hpp>
#include <inlay/schedule.hpp>

struct Pull {
  int strength = 0;
};
struct Rope {
  int x = 0;
};

// Each tick has one Pull event for each player. The host is player 1.
void tug(inlay::EventReader<Pull> pulls, inlay::Res<Rope> rope) {
  for (const auto& [pull, envelope] : pulls.with_envelopes()) {
    rope->x += envelope.sender == 1 ? pull.strength : -pull.strength;
  }
}

int main() {
  inlay::Schema schema;
  schema.add<Pull, Rope>();
  inlay::Schedule rules;
  rules.add("tug", tug);
  const inlay::Step step = [&](inlay::World& running) { rules.run(running, 1.F / 60); };

  inlay::World world;
  world.set_resource(Rope{});
  inlay::World other;  // it is replaced by the host's world on joining

  inlay::MemoryNetwork network({.loss = 0.1, .delay = 0.05});
  using Session = inlay::RollbackSession<Pull>;
  const inlay::RollbackOptions options{.name = "tug 1.0", .ticks = 60};
  Session host = Session::host(world, schema, step, network.listen(), options);
  Session joiner = Session::join(other, schema, step, network.connect(), options);

  while (!host.ended() || !joiner.ended()) {
    network.advance(1.0 / 60);
    host.advance(Pull{3}).value();
    joiner.advance(Pull{2}).value();
  }
  std::printf("%d and %d\n", world.resource<Rope>().x, other.resource<Rope>().x);
}

// Output:
// 60 and 60
