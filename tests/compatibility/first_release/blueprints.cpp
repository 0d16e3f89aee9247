#include <cstdio>
#include <fstream>
#include <inlay/io.hpp>

struct Position {
  float x = 0, y = 0;
};
struct Hull {
  int points = 10;
};
struct Gunner {
  inlay::Entity gun;
};

constexpr const char* ships = R"(
<Blueprints>
  <Blueprint Name="ship">
    <Components>
      <Component Type="Position"/>
      <Component Type="Hull">
        <Properties><Property Name="points" Value="100"/></Properties>
      </Component>
    </Components>
  </Blueprint>
  <Blueprint Name="frigate" Extends="ship">
    <Component Type="Gunner"><Property Name="gun" Value="turret"/></Component>
    <Children>
      <Blueprint Name="turret"><Component Type="Position" Value="0.5; 2"/></Blueprint>
    </Children>
  </Blueprint>
</Blueprints>
)";

int main() {
  std::ofstream("ships.xml") << ships;
  inlay::Schema schema;
  schema.add<Position, Hull, Gunner>();
  inlay::World world;

  inlay::Result<inlay::Blueprints> things = inlay::Blueprints::load(schema, "ships.xml");
  if (!things) return std::puts(things.error().what());
  const inlay::Entity frigate = things->spawn(world, "frigate", Position{3, 4});
  const std::string post(world.name(world.get<Gunner>(frigate).gun));
  std::printf("the gunner is at the %s\n", post.c_str());

  things->add(inlay::Blueprint("wreck").extends("ship").set("Hull.points", 1)).value();
  things->spawn_many(world, "wreck", 1000);
  std::printf("%zu entities\n", world.size());

  std::ofstream("ships.xml") << R"(<Blueprint Name="ship"><Component Type="Hul"/></Blueprint>)";
  const inlay::Result<bool> changed = things->reload();
  if (!changed) std::puts(changed.error().what());
}

// Output:
// the gunner is at the turret
// 1002 entities
// ships.xml:1: the schema has no type "Hul". Did you mean "Hull"?
