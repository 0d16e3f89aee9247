#include <cstdio>
#include <inlay/reflect.hpp>
#include <vector>

enum class Ore { ice, iron };

struct Position {
  float x = 0, y = 0;
};
struct Cargo {
  int capacity = 10;
  std::vector<Ore> hold;
};

int main() {
  inlay::Schema schema;
  schema.add<Position, Cargo>();  // finds the fields, and the names of Ore
  schema.check().value();         // throws if some field could not be described

  for (const inlay::Field& field : schema.type<Cargo>().fields()) {
    std::printf("Cargo.%s is of type %s\n", field.name.c_str(), field.type->name().c_str());
  }

  inlay::World world;
  const inlay::Entity ship = world.spawn(Position{1, 2}, Cargo{.hold = {Ore::ice}});
  inlay::property(world, schema, ship, "Cargo.hold[0]")->set_text("iron").value();
  std::puts(inlay::to_string(world, schema, ship).c_str());
}

// Output:
// Cargo.capacity is of type i32
// Cargo.hold is of type vector<Ore>
// entity 0v1
//   Cargo {capacity: 10, hold: [iron]}
//   Position {x: 1, y: 2}
