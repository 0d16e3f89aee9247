// A ship flies and turns at 10 ticks a second, with a turret on its nose.

#include <cstdint>
#include <cstdio>
#include <inlay/history.hpp>
#include <inlay/inlay.hpp>

#include "transforms.hpp"

using inlay::Entity;
using scene::Transform;

struct Flight {
  glm::vec3 velocity;
  /// How far it turns in one tick.
  glm::quat turn;
};

void fly(inlay::Query<Transform, const Flight> ships, inlay::Res<const inlay::Time> time) {
  ships.each([&](Transform& transform, const Flight& flight) {
    transform.position += flight.velocity * time->dt;
    transform.rotation = glm::normalize(flight.turn * transform.rotation);
  });
}

struct Game {
  Game() {
    scene::add_types(schema);
    schema.add<Flight>();
    schema.check().value();

    ticks.add("remember", scene::remember_transforms);
    ticks.add("fly", fly);
    frames.add("attach", scene::attach_matrices);
    frames.add("place",
               [this](const scene::Nodes& nodes) { scene::place_nodes(nodes, step.fraction()); });

    const glm::quat quarter_turn = glm::angleAxis(glm::radians(90.0F), glm::vec3(0, 0, 1));
    const Entity ship = world.spawn(Transform{}, Flight{{30, 0, 0}, quarter_turn});
    turret = world.spawn(Transform{.position = {2, 0, 0}});
    const Entity mount = world.spawn(Transform{});
    inlay::set_parent(world, mount, ship);
    inlay::set_parent(world, turret, mount);
    world.disable(mount);  // it is hidden, and still carries the turret
  }

  void run_frame(float seconds) {
    step.run(ticks, world, seconds);
    frames.run(world, seconds);
  }

  inlay::Schema schema;
  inlay::World world;
  inlay::FixedStep step{0.1F};
  inlay::Schedule ticks;
  inlay::Schedule frames{{.name = "frame", .counts_ticks = false}};
  Entity turret;
};

/// After 2.06 seconds, which is well between two ticks.
std::uint64_t hash_after(int frames) {
  Game game;
  for (int i = 0; i < frames; ++i) game.run_frame(2.06F / static_cast<float>(frames));
  return inlay::hash(game.world, game.schema);
}

int main() {
  Game game;
  game.run_frame(0.1F);
  for (int i = 0; i < 3; ++i) {
    const glm::vec3 drawn = game.world.get<scene::WorldMatrix>(game.turret).matrix[3];
    std::printf("turret drawn at %.2f, %.2f\n", drawn.x, drawn.y);
    game.run_frame(0.1F / 3);
  }

  const bool same = hash_after(7) == hash_after(60) && hash_after(60) == hash_after(297);
  std::printf("7, 60 and 297 frames give %s\n", same ? "one hash" : "different hashes");
}

// Output:
// turret drawn at 2.00, 0.00
// turret drawn at 2.73, 1.00
// turret drawn at 3.00, 1.73
// 7, 60 and 297 frames give one hash
