#include <cstdio>
#include <inlay/io.hpp>

struct Position {
  float x, y;
};
struct Health {
  int points;
};

namespace sequel {
struct Life {
  long long left = 0;
  int armour = 5;
};
struct Weather {
  float wind = 0;
};
}  // namespace sequel

void open_in_the_sequel(const char* path) {
  using sequel::Life;
  inlay::Schema schema;
  schema.add<Life, sequel::Weather>();
  inlay::Upgrades(schema)
      .rename("Health", "Life")
      .rename("Life.points", "left")
      .drop("Position")
      .migrate(1, [](inlay::Migration& save) {
        save.each("Health",
                  [](inlay::Value& old) { old["points"] = 10 * old["points"].as<int>(); });
        inlay::Value weather;
        weather["wind"] = 2;
        save.set_resource("Weather", weather);
      });

  inlay::World world;
  inlay::load(world, schema, path).value();
  const Life life = world.get<Life>(world.find("hero"));
  std::printf("life %lld, armour %d, wind %g\n", life.left, life.armour,
              world.resource<sequel::Weather>().wind);
}

int main() {
  inlay::World world;
  const inlay::Entity hero = world.build("hero").with(Position{1, 2}).with(Health{3}).spawn();

  inlay::Schema schema;
  schema.add<Position, Health>();

  auto autosave = inlay::save_in_background(world, schema, "auto.json");
  world.edit<Health>(hero).points = 1;  // the game goes on, and this is not in the save
  autosave.get().value();
  open_in_the_sequel("auto.json");

  inlay::save(world, schema, "hero.json", {.only = inlay::subtree(world, hero)}).value();
  const inlay::Entity twin = inlay::merge(world, schema, "hero.json")->at(hero);
  std::printf("%s is a copy of %s\n", to_string(twin).c_str(), to_string(hero).c_str());
}

// Output:
// life 30, armour 5, wind 2
// 1v1 is a copy of 0v1
