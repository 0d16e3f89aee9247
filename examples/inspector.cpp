#include <chrono>
#include <inlay/inspect.hpp>
#include <thread>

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
  while (world.get<Position>(walker).x < 10) {  // raise the 10, to have time to look
    if (inspector.update()) inspector.pause_on_error([&] { rules.run(world, 1.F / 60); });
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
  }
}

// Output:
// inspector at http://127.0.0.1:...
