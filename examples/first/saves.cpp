#include <cstdio>
#include <inlay/io.hpp>

struct Health {
  int points = 10;
};
struct Chases {
  inlay::Entity prey;
};

int main() {
  inlay::Schema schema;
  schema.add<Health, Chases>();

  inlay::World world;
  const inlay::Entity hero = world.build("hero").with(Health{3}).spawn();
  world.build("wolf").with(Chases{hero}).spawn();
  const inlay::Result<void> saved = inlay::save(world, schema, "slot1.inlay");
  if (!saved) std::puts(saved.error().what());

  inlay::World loaded;
  inlay::load(loaded, schema, "slot1.inlay").value();  // value() throws if the load failed
  const inlay::Entity prey = loaded.get<Chases>(loaded.find("wolf")).prey;
  std::printf("the wolf's prey has %d points\n", loaded.get<Health>(prey).points);
}

// Output:
// the wolf's prey has 3 points
