#include <inlay/reflect.hpp>

#include "game_types.hpp"
#include "user_files.hpp"

namespace bench::game {

float make_schema() {
  inlay::Schema schema;
  schema
      .add<Transform, Velocity, Collider, Sprite, Animation, Health, Armour, Side, Brain, Route>();
  schema.add<Weapon, Bullet, Lifetime, Burning, Inventory, Pickup, Spawner, Light>();
  schema.add<Player, Boss, Solid, Camera, Level, Scores, Controls>();
  schema.add<Hit, Died, PickedUp, Sound, LevelEnded>();
  return static_cast<float>(schema.types().size());
}

}  // namespace bench::game
