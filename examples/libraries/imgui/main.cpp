// The entity panel on a small world. A scripted user stands in for the window and the mouse.

#include <cstdio>
#include <inlay/inlay.hpp>
#include <string>
#include <vector>

#include "entity_panel.hpp"
#include "headless.hpp"

struct Ship {
  float speed = 2.5F;
  int serial = 417;
  std::vector<std::string> cargo = {"ore", "ice"};
};
struct Shield {
  int charge = 100;
};
struct Weather {
  float wind = 0;
};

int main() {
  inlay::Schema schema;
  schema.add<Ship>().range("speed", 0, 10).description("speed", "In knots.").read_only("serial");
  schema.add<Shield>().usage(inlay::Usage::component);
  schema.add<Weather>().usage(inlay::Usage::resource);

  inlay::World world;
  const inlay::Entity ship = world.build("Argo").with(Ship{}).spawn();

  editor::EntityPanel panel(world, schema);
  editor::Headless user([&] { panel.draw(); });

  user.click(user.find({"Argo"}));
  user.type(user.find({"speed", "2.5"}), "7.25");
  user.click(user.find({"cargo"}));
  user.click(user.find({"ice", "+"}));
  user.click(user.find({"Add"}));
  user.click(user.find({"Shield"}));
  std::puts(inlay::to_string(world, schema, ship).c_str());
}

// Output:
// entity 0v1 "Argo"
//   Shield {charge: 100}
//   Ship {speed: 7.25, serial: 417, cargo: ["ore", "", "ice"]}
