// A stack of crates is saved just after a ball has hit it.

#include <cstdint>
#include <cstdio>
#include <inlay/history.hpp>
#include <inlay/inlay.hpp>
#include <inlay/io.hpp>
#include <string>

#include "physics.hpp"

using physics::Collider;
using physics::Motion;

struct Game {
  Game() {
    physics::add_types(schema);
    schema.check().value();
    schedule.add("physics",
                 [this](inlay::World& same) { bodies.step(same.resource<inlay::Time>().dt); });
  }

  /// Returns the world's hash afterwards.
  std::uint64_t play(int ticks) {
    for (int i = 0; i < ticks; ++i) schedule.run(world, 1.0F / 60);
    return inlay::hash(world, schema);
  }

  inlay::Schema schema;
  inlay::World world;
  physics::Physics bodies{world, {0, -10}};
  inlay::Schedule schedule;
};

void build_level(inlay::World& world) {
  world.spawn(Motion{.position = {0, -1}}, Collider{.type = b2_staticBody, .half_size = {50, 1}});
  for (const float height : {0.5F, 1.5F, 2.5F, 3.5F}) {
    world.spawn(Motion{.position = {0, height}}, Collider{});
  }
  world.spawn(Motion{.position = {-3, 3}, .velocity = {8, 0}},
              Collider{.shape = Collider::Shape::circle});
}

const char* compare(std::uint64_t left, std::uint64_t right) {
  return left == right ? "the same" : "different";
}

int main() {
  Game game;
  build_level(game.world);
  const std::uint64_t at_save = game.play(20);
  const std::string save = *inlay::save_bytes(game.world, game.schema);
  const std::uint64_t played_on = game.play(60);

  game.world.spawn(Motion{.position = {0, 9}}, Collider{});
  game.play(1);
  std::printf("%d bodies before the load\n", game.bodies.box2d().GetBodyCount());
  inlay::load_bytes(game.world, game.schema, save).value();
  std::printf("the loaded state and the saved one: %s\n", compare(game.play(0), at_save));
  const std::uint64_t reloaded = game.play(60);
  std::printf("%d bodies after it\n", game.bodies.box2d().GetBodyCount());

  Game fresh;
  inlay::load_bytes(fresh.world, fresh.schema, save).value();
  std::printf("a second later, two loads of it: %s\n", compare(fresh.play(60), reloaded));
  std::printf("a load, and the game that played on: %s\n", compare(reloaded, played_on));
}

// Output:
// 7 bodies before the load
// the loaded state and the saved one: the same
// 6 bodies after it
// a second later, two loads of it: the same
// a load, and the game that played on: different
