#include <cstdint>
#include <cstdio>
#include <inlay/reflect.hpp>
#include <string>
#include <vector>

struct Vec2 {
  Vec2(float first = 0, float second = 0) : x(first), y(second) {}
  float x, y;
};

enum class Ore { ice, iron };

struct Body {
  Vec2 position;
  std::vector<Ore> cargo;
};
struct Health {
  std::uint8_t points;
};

int main() {
  inlay::Schema schema;
  schema.add<Body>();
  schema.add<Health>("Life").description("Dead at zero.");
  schema.add<Vec2>("vec2").field("x", &Vec2::x).field("y", &Vec2::y);

  inlay::World world;
  const inlay::Entity comet = world.build("comet").with(Body{{1, 2}, {Ore::ice}}).spawn();
  world.set(comet, Health{3});

  const inlay::Property body = *inlay::property(world, schema, comet, "Body");
  body.find("position.x")->set(2.5).value();
  body.find("cargo[0]")->set_text("iron").value();
  for (const inlay::Property& field : body.children()) {
    std::printf("%s = %s\n", field.name().c_str(), field.text()->c_str());
  }

  const inlay::Result<void> done = inlay::property(world, schema, comet, "Life.points")->set(300);
  if (!done) std::puts(done.error().what());

  schema.define("Mana", {{"points", "i32", 10}, {"spells", "vector<string>"}}).value();
  inlay::add_component(world, schema, comet, "Mana").value();
  const auto casters = inlay::NamedQuery::make(world, schema, {"Mana", "Body", "Life?"});
  std::printf("%zu can cast\n", casters->count());

  const inlay::Entity twin = inlay::clone(world, schema, comet);
  std::puts(inlay::to_string(world, schema, twin).c_str());
}

// Output:
// position = {x: 2.5, y: 2}
// cargo = [iron]
// Life.points: expected a whole number from 0 to 255, not 300.
// 1 can cast
// entity 1v1 "comet"
//   Body {position: {x: 2.5, y: 2}, cargo: [iron]}
//   Life {points: 3}
//   Mana {points: 10, spells: []}
