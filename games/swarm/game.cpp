#include "swarm/game.hpp"

#include <limits>

#include "swarm/math.hpp"
#include "swarm/systems.hpp"

namespace swarm {
namespace {

constexpr float chasm_x = arena_width / 2;
constexpr float chasm_half_width = 80;

void spawn_level(inlay::World& world) {
  constexpr float border = 48;
  constexpr Solid island{(chasm_x - chasm_half_width - border) / 2, arena_height / 2 - border};
  for (const float x : {border + island.half_width, arena_width - border - island.half_width}) {
    world.build("island")
        .with(Position{x, arena_height / 2})
        .with(island)
        .with(Sprite{Picture::island})
        .spawn();
  }

  // A bridge has no sprite. The posts at its corners are the only sign that it is there.
  constexpr Solid bridge{chasm_half_width, 44};
  for (const float y : {190.F, arena_height - 190}) {
    world.build("bridge").with(Position{chasm_x, y}).with(bridge).with<Bridge>().spawn();
    for (const float dx : {-bridge.half_width, bridge.half_width}) {
      for (const float dy : {-bridge.half_height, bridge.half_height}) {
        world.spawn(Position{chasm_x + dx, y + dy}, Sprite{Picture::post});
      }
    }
  }

  world.build("gem").with(Position{1000, 260}).with<Gem>().with(Sprite{Picture::gem}).spawn();
}

void spawn_hives(inlay::World& world) {
  constexpr float inset = 12;
  constexpr float speed = 1.5F;
  constexpr Sprite sprite{Picture::hive};
  world.spawn(Hive{0}, Position{inset, inset}, Velocity{speed, 0}, sprite);
  world.spawn(Hive{1}, Position{1000, inset}, Velocity{speed, 0}, sprite);
  world.spawn(Hive{2}, Position{arena_width - inset, arena_height - inset}, Velocity{-speed, 0},
              sprite);
  world.spawn(Hive{3}, Position{arena_width - 1000, arena_height - inset}, Velocity{-speed, 0},
              sprite);
}

/// Where to head next on the way to `goal`: straight there, or onto and over the best bridge.
Position waypoint(const inlay::World& world, Position from, Position goal) {
  const float onward = goal.x > chasm_x ? 1.F : -1.F;
  if ((from.x - chasm_x) * onward > chasm_half_width) return goal;

  Position next = goal;
  float shortest = std::numeric_limits<float>::max();
  for (auto [bridge, center, solid] :
       world.query<const Position, const Solid, inlay::With<Bridge>>()) {
    const float distance = length(center - from) + length(goal - center);
    if (covers(center, solid, from)) return {goal.x, center.y};
    if (distance >= shortest) continue;
    shortest = distance;
    next = center;
  }
  return next;
}

}  // namespace

inlay::World new_game(const Settings& settings) {
  inlay::World world;
  world.set_resource(Input{});
  world.set_resource(inlay::Time{});
  world.set_resource(Random{settings.seed});
  world.set_resource(Swarm{settings.baddies, {}});
  world.set_resource(Respawn{});
  world.set_resource(Score{});
  spawn_level(world);
  spawn_hives(world);
  respawn(world);
  release_swarm(world);
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});

  // All that sets a velocity comes before moving, so that it takes effect in this tick.
  rules.add("steer", steer);
  rules.add("keep footing", keep_footing);
  rules.add("patrol", patrol);
  rules.add("turn", turn);
  rules.add("repel", repel);
  rules.add("move", move);

  rules.add("reveal bridges", reveal_bridges);
  rules.add("collect gems", collect_gems);
  rules.add("bite", bite);
  rules.add("live or die", live_or_die);
  rules.add("age", age);
  rules.add("expire", expire);

  // New baddies take the slots that the dead have just left, so the swarm's blocks stay full.
  rules.add_stage("births");
  rules.add("respawn", respawn);
  rules.add("arrive", arrive);
  return rules;
}

void tick(inlay::Schedule& rules, inlay::World& world, Input input) {
  world.set_resource(input);
  rules.run(world, 1.F / ticks_per_second);
}

Input autopilot(const inlay::World& world) {
  const Position* const player = world.try_get<Position>(world.resource<Swarm>().prey);
  if (!player) return {};
  const Position gem = world.get<Position>(world.query<inlay::With<Gem>>().single());
  const Offset way = waypoint(world, *player, gem) - *player;
  const auto press = [](float distance) -> std::int8_t {
    if (std::abs(distance) < 2 * player_speed) return 0;
    return distance < 0 ? -1 : 1;
  };
  return {press(way.x), press(way.y)};
}

}  // namespace swarm
