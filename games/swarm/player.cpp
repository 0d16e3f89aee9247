#include <algorithm>

#include "swarm/math.hpp"
#include "swarm/systems.hpp"

namespace swarm {
namespace {

constexpr float grip = 0.25F;  // The share of the gap to the wanted velocity closed in a tick.
constexpr float gem_reach = 26;
constexpr float gem_healing = 0.15F;
constexpr float healing_per_tick = 0.02F / ticks_per_second;
constexpr float pain_relief_per_tick = 0.002F;

/// A random spot on an island that `here` is not on, or `here` if there is no such island.
Position across_the_chasm(Query<const Position, const Solid, Without<Bridge>> islands,
                          Position here, Random& random) {
  constexpr float margin = 50;
  for (auto [island, center, solid] : islands) {
    if (covers(center, solid, here)) continue;
    return {center.x + (solid.half_width - margin) * random.between(-1.F, 1.F),
            center.y + (solid.half_height - margin) * random.between(-1.F, 1.F)};
  }
  return here;
}

}  // namespace

void steer(Query<Velocity, With<Player>> players, Res<const Input> input) {
  const Offset direction{static_cast<float>(input->x), static_cast<float>(input->y)};
  const float scale = player_speed / std::max(length(direction), 1.F);
  for (auto [player, v] : players) {
    v.x += (direction.x * scale - v.x) * grip;
    v.y += (direction.y * scale - v.y) * grip;
    if (length(v) < 0.01F) v = {};
  }
}

void keep_footing(Query<Velocity, const Position, With<Player>> players,
                  Query<const Position, const Solid> ground) {
  const auto on_ground = [&](Position point) {
    for (auto [piece, center, solid] : ground) {
      if (covers(center, solid, point)) return true;
    }
    return false;
  };
  for (auto [player, v, p] : players) {
    if (!on_ground({p.x + v.x, p.y})) v.x = 0;
    if (!on_ground({p.x + v.x, p.y + v.y})) v.y = 0;
  }
}

void reveal_bridges(Query<const Position, With<Player>> players,
                    Query<const Position, const Solid, With<Bridge>, Without<Sprite>> hidden,
                    Commands& commands) {
  for (auto [player, feet] : players) {
    for (auto [bridge, center, solid] : hidden) {
      if (covers(center, solid, feet)) commands.set(bridge, Sprite{Picture::bridge});
    }
  }
}

void collect_gems(Query<Player, const Position> players, Query<Position, With<Gem>> gems,
                  Query<const Position, const Solid, Without<Bridge>> islands, Res<Score> score,
                  Res<Random> random, Commands& commands) {
  for (auto [entity, player, hands] : players) {
    for (auto [gem, place] : gems) {
      if (!within(place, hands, gem_reach)) continue;
      ++score->gems;
      score->best = std::max(score->best, score->gems);
      player.health = std::min(player.health + gem_healing, 1.F);
      demo::spawn(commands, "shockwave", place);
      place = across_the_chasm(islands, place, *random);
    }
  }
}

void live_or_die(Query<Player, const Position> players, Res<Score> score, Res<Respawn> countdown,
                 Commands& commands) {
  for (auto [entity, player, place] : players) {
    if (player.health > 0) {
      ++player.ticks_alive;
      player.health = std::min(player.health + healing_per_tick, 1.F);
      player.pain = std::max(player.pain * 0.9F - pain_relief_per_tick, 0.F);
    } else {
      ++score->deaths;
      countdown->ticks = respawn_ticks;
      demo::spawn(commands, "shockwave", place);
      commands.destroy(entity);
    }
  }
}

void respawn(inlay::World& world) {
  if (world.alive(world.resource<Swarm>().prey)) return;
  if (world.edit_resource<Respawn>().ticks-- > 0) return;
  const inlay::Entity player = demo::spawn(world, "player");
  world.edit_resource<Swarm>().prey = player;
  world.edit_resource<Score>().gems = 0;
  demo::spawn(world, "shockwave", world.get<Position>(player));
}

}  // namespace swarm
