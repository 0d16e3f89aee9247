#include <cstdio>
#include <inlay/inspect.hpp>

struct Position {
  float x, y;
};

int main() {
  inlay::Schema schema;
  schema.add<Position>();
  inlay::World world;
  const inlay::Entity walker = world.spawn(Position{0, 0});
  inlay::Schedule rules;
  rules.add("walk", [](inlay::Query<Position> all) { all.each([](Position& p) { ++p.x; }); });

  auto inspector = *inlay::Inspector::start(world, schema, {.schedule = &rules});
  while (world.get<Position>(walker).x < 100) {
    if (inspector.update()) rules.run(world, 1.F / 60);
  }
}

// Output:
// inspector at http://127.0.0.1:...
