#include <cstdio>
#include <inlay/dynamic.hpp>

struct Vec2 {
  float x = 0, y = 0;
};
struct Body {
  Vec2 position;
  bool asleep = false;
};

// An editor would draw a tree node or a widget here. Nothing in it names a type of the game.
void show(const inlay::Property& property) {
  if (property.size() == 0) {
    std::printf("%s = %s\n", property.path().c_str(), property.text()->c_str());
  }
  for (const inlay::Property& child : property.children()) show(child);
}

int main() {
  inlay::Schema schema;
  schema.add<Body>();                                      // a C++ type
  schema.define("Mana", {{"points", "i32", 10}}).value();  // a type made at run time

  inlay::World world;
  const inlay::Entity mage = world.spawn(Body{});

  // The user adds a component from a menu, and types in two boxes.
  inlay::add_component(world, schema, mage, "Mana").value();
  inlay::property(world, schema, mage, "Body.position.x")->set_text("2.5").value();
  const auto typed = inlay::property(world, schema, mage, "Mana.points")->set_text("2.5");
  if (!typed) std::puts(typed.error().what());

  for (const inlay::Type* type : inlay::components(world, schema, mage)) {
    show(*inlay::property(world, schema, mage, type->name()));
  }
}

// Output:
// Mana.points: expected a whole number from -2147483648 to 2147483647, not "2.5".
// Body.position.x = 2.5
// Body.position.y = 0
// Body.asleep = false
// Mana.points = 10
