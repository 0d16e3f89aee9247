// The first example of docs/mpi.md: a rumour spreads among people who walk at random.

#include <inlay/mpi.hpp>

#include <cstdio>

using inlay::GlobalId, inlay::Query, inlay::Res, inlay::With, inlay::Without;

struct Position {
  double x = 0, y = 0;
};
struct Knows {};
using Town = inlay::Space<Position>;

void listen(inlay::Neighbours<Position, With<Knows>> tellers,
            Query<const Position, Without<Knows>> others, inlay::Commands& commands) {
  others.each([&](inlay::Entity person, const Position& place) {
    tellers.nearest(place, 1, 2.0, [&](const Position&) { commands.set(person, Knows{}); });
  });
}

void walk(Query<const GlobalId, Position> people, Res<const Town> town,
          Res<const inlay::Time> time) {
  people.each([&](GlobalId id, Position& place) {
    inlay::Random random = inlay::Random{7}.stream(id, time->tick);
    place = town->confine({place.x + random.normal(), place.y + random.normal()});
  });
}

int simulate() {
  inlay::Schema schema;
  schema.add<Position, Knows>();
  schema.add<Town>("Town");
  inlay::Schedule rules;
  rules.add("listen", listen);
  rules.add("walk", walk);

  inlay::World world;
  world.set_resource(Town{.reach = 2, .size = {100, 100}, .periodic = true});
  inlay::mpi::Domain domain(world, schema, MPI_COMM_WORLD, {.halo = 2});
  domain.place_by<Position>().share<Knows>();
  for (auto [n, end] = domain.slice(2000); n < end; ++n) {
    inlay::Random random{n};
    const Position place{100 * random.unit(), 100 * random.unit()};
    const inlay::Entity person = world.spawn(GlobalId{0, n + 1}, place);
    if (n == 0) world.set(person, Knows{});
  }
  domain.exchange();

  for (int tick = 0; tick < 20; ++tick) {
    rules.run(world, 1);
    domain.exchange();
  }
  const long long informed = domain.count(world.query<With<Knows>>());
  if (domain.rank() == 0) std::printf("%lld people know\n", informed);
  return 0;
}

int main() { return inlay::mpi::run("gossip", simulate); }

// Output:
// 271 people know
