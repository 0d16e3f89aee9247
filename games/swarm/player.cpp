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

bool on_ground(const inlay::World& world, Position point) {
  bool found = false;
  world.each([&](const Position& center, const Solid& solid) {
    found = found || covers(center, solid, point);
  });
  return found;
}

void set_off_shockwave(inlay::World& world, Position center) {
  world.spawn(Shockwave{}, center, Lifetime{shockwave_ticks});
}

/// A random spot on an island that `here` is not on, or `here` if there is no such island.
Position across_the_chasm(inlay::World& world, Position here) {
  constexpr float margin = 50;
  Dice& dice = world.edit_resource<Dice>();
  for (auto [island, center, solid] :
       world.query<const Position, const Solid, inlay::Without<Bridge>>()) {
    if (covers(center, solid, here)) continue;
    return {center.x + (solid.half_width - margin) * roll(dice, -1, 1),
            center.y + (solid.half_height - margin) * roll(dice, -1, 1)};
  }
  return here;
}

}  // namespace

void steer(inlay::World& world) {
  const Input input = world.resource<Input>();
  const Offset direction{static_cast<float>(input.x), static_cast<float>(input.y)};
  const float scale = player_speed / std::max(length(direction), 1.F);
  world.query<Velocity, inlay::With<Player>>().each([&](Velocity& v) {
    v.x += (direction.x * scale - v.x) * grip;
    v.y += (direction.y * scale - v.y) * grip;
    if (length(v) < 0.01F) v = {};
  });
}

void keep_footing(inlay::World& world) {
  world.query<Velocity, const Position, inlay::With<Player>>().each(
      [&](Velocity& v, const Position& p) {
        if (!on_ground(world, {p.x + v.x, p.y})) v.x = 0;
        if (!on_ground(world, {p.x + v.x, p.y + v.y})) v.y = 0;
      });
}

void reveal_bridges(inlay::World& world) {
  auto hidden =
      world.query<const Position, const Solid, inlay::With<Bridge>, inlay::Without<Sprite>>();
  for (auto [player, feet] : world.query<const Position, inlay::With<Player>>()) {
    for (auto [bridge, center, solid] : hidden) {
      if (covers(center, solid, feet)) world.set(bridge, Sprite{Picture::bridge});
    }
  }
}

void collect_gems(inlay::World& world) {
  world.each([&](Player& player, const Position& hands) {
    world.query<Position, inlay::With<Gem>>().each([&](Position& gem) {
      if (!within(gem, hands, gem_reach)) return;
      Score& score = world.edit_resource<Score>();
      ++score.gems;
      score.best = std::max(score.best, score.gems);
      player.health = std::min(player.health + gem_healing, 1.F);
      set_off_shockwave(world, gem);
      gem = across_the_chasm(world, gem);
    });
  });
}

void live_or_die(inlay::World& world) {
  world.each([&](inlay::Entity entity, Player& player, const Position& p) {
    if (player.health > 0) {
      ++player.ticks_alive;
      player.health = std::min(player.health + healing_per_tick, 1.F);
      player.pain = std::max(player.pain * 0.9F - pain_relief_per_tick, 0.F);
      return;
    }
    ++world.edit_resource<Score>().deaths;
    world.set_resource(Respawn{respawn_ticks});
    set_off_shockwave(world, p);
    world.destroy(entity);
  });
}

void respawn(inlay::World& world) {
  if (world.alive(world.resource<Swarm>().prey)) return;
  if (--world.edit_resource<Respawn>().ticks > 0) return;
  const inlay::Entity player = world.build("player")
                                   .with(Player{})
                                   .with(player_start)
                                   .with(Velocity{})
                                   .with(Sprite{Picture::player})
                                   .spawn();
  world.edit_resource<Swarm>().prey = player;
  world.edit_resource<Score>().gems = 0;
  set_off_shockwave(world, player_start);
}

}  // namespace swarm
