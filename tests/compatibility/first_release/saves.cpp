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
}  // namespace sequel

void open_in_the_sequel(const char* path) {
  using sequel::Life;
  inlay::Schema schema;
  schema.add<Life>();
  inlay::Upgrades(schema)
      .rename("Health", "Life")
      .rename("Life.points", "left")
      .drop("Position")
      .migrate(1, [](inlay::Migration& save) {
        save.each("Health",
                  [](inlay::Value& old) { old["points"] = 10 * old["points"].as<int>(); });
      });

  inlay::World world;
  inlay::load(world, schema, path).value();
  const Life life = world.get<Life>(world.find("hero"));
  std::printf("life %lld, armour %d\n", life.left, life.armour);
}

int main() {
  inlay::World world;
  const inlay::Entity hero = world.build("hero").with(Position{1, 2}).with(Health{3}).spawn();

  inlay::Schema schema;
  schema.add<Position, Health>();
  inlay::Result<void> saved = inlay::save(world, schema, "slot1.inlay");
  if (!saved) std::puts(saved.error().what());

  world.destroy(hero);
  inlay::load(world, schema, "slot1.inlay").value();
  std::printf("health %d\n", world.get<Health>(hero).points);

  auto autosave = inlay::save_in_background(world, schema, "auto.json");
  world.edit<Health>(hero).points = 1;
  autosave.get().value();
  open_in_the_sequel("auto.json");

  inlay::save(world, schema, "hero.json", {.only = inlay::subtree(world, hero)}).value();
  const inlay::Entity twin = inlay::merge(world, schema, "hero.json")->at(hero);
  std::printf("%s is a copy of %s\n", to_string(twin).c_str(), to_string(hero).c_str());
}

// Output:
// health 3
// life 30, armour 5
// 1v1 is a copy of 0v1
