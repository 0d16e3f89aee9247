// The loops here cover the whole swarm. Their bodies choose between values instead of branching,
// and capture by value, which is what lets the compiler vectorise them.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "swarm/math.hpp"
#include "swarm/systems.hpp"

namespace swarm {
namespace {

constexpr float shockwave_speed = 8;
constexpr float shockwave_rim = 14;  // Wide enough that no baddie crosses it within one tick.

// Bites hurt in proportion to the population, so the game is as hard with a million baddies as
// with a thousand.
constexpr float lethal_share_of_swarm = 0.2F;
constexpr float worst_bite = 0.2F;

// New baddies fly faster the longer their prey has lived.
constexpr float ticks_to_double_speed = 90 * ticks_per_second;

Velocity turned_toward(Velocity v, Offset goal, Agility agility) {
  const float ahead = v.x * goal.x + v.y * goal.y;
  const float aside = v.x * goal.y - v.y * goal.x;
  const float sharpest = aside < 0 ? -agility.turn : agility.turn;
  const bool nearly_ahead = std::abs(aside) < ahead * agility.turn;
  const float exact = aside / ahead;
  return rotated(v, nearly_ahead ? exact : sharpest);
}

void chase(inlay::World& world, Position prey) {
  world.each([prey](Velocity& v, const Position& p, const Agility& agility) {
    v = turned_toward(v, prey - p, agility);
  });
}

/// With nothing to chase, baddies follow a slowly drifting field of eddies.
void wander(inlay::World& world) {
  constexpr std::uint64_t drift_period = 1200;
  constexpr float eddies_per_pixel = 1.F / 400;
  const float drift =
      static_cast<float>(world.resource<Clock>().tick % drift_period) / drift_period;
  world.each([drift](Velocity& v, const Position& p, const Agility& agility) {
    const Offset current{wave(p.y * eddies_per_pixel + drift),
                         wave(p.x * eddies_per_pixel - drift)};
    v = turned_toward(v, current, agility);
  });
}

void throw_back(inlay::World& world, Position center, float radius) {
  world.query<Velocity, const Position, inlay::With<Baddie>>().each(
      [center, radius](Velocity& v, const Position& p) {
        const Offset away = p - center;
        const float distance = std::max(length(away), 0.001F);
        const float scale = length(v) / distance;
        const Velocity thrown{away.x * scale, away.y * scale};
        const bool hit = std::abs(distance - radius) < shockwave_rim;
        v = {hit ? thrown.x : v.x, hit ? thrown.y : v.y};
      });
}

/// Ends the lives of the baddies that touch `prey`, and counts them.
std::size_t spend_biters(inlay::World& world, Position prey) {
  std::size_t count = 0;  // An int could alias a Lifetime, which would keep the loop scalar.
  world.query<Lifetime, const Position, inlay::With<Baddie>>().each(
      [&count, prey](Lifetime& life, const Position& p) {
        const bool touching = within(p, prey, player_radius);
        life.ticks *= touching ? 0 : 1;
        count += touching ? 1 : 0;
      });
  return count;
}

/// Spawns baddies up to the population, each with up to `head_start` of its life already flown.
void hatch(inlay::World& world, float head_start) {
  const std::vector<inlay::Entity> hives = world.query<const Hive>().entities();
  if (hives.empty()) return;
  const Swarm swarm = world.resource<Swarm>();
  const Player* const prey = world.try_get<Player>(swarm.prey);
  const float haste =
      1 + (prey ? static_cast<float>(prey->ticks_alive) / ticks_to_double_speed : 0);
  Dice& dice = world.edit_resource<Dice>();

  for (std::size_t count = world.query<const Baddie>().count(); count < swarm.population; ++count) {
    const auto pick = static_cast<std::size_t>(roll(dice, 0, static_cast<float>(hives.size())));
    const inlay::Entity hive = hives[std::min(pick, hives.size() - 1)];
    const Position home = world.get<Position>(hive);

    const Offset inward = Position{arena_width / 2, arena_height / 2} - home;
    const float scale = haste * roll(dice, 1.3F, 2.3F) / length(inward);
    const Velocity v = rotated({inward.x * scale, inward.y * scale}, roll(dice, -1.5F, 1.5F));
    const Agility agility{roll(dice, 0.008F, 0.03F)};
    const float life = roll(dice, 4, 9) * ticks_per_second;
    // Up to one tick more, or each tick's arrivals would show as a separate stripe.
    const float flown = roll(dice, 0, 1 + head_start * life);

    world.spawn(Baddie{world.get<Hive>(hive).brood},
                Position{home.x + v.x * flown, home.y + v.y * flown}, v, agility,
                Lifetime{static_cast<std::int32_t>(life - flown) + 1});
  }
}

}  // namespace

void patrol(inlay::World& world) {
  constexpr Position center{arena_width / 2, arena_height / 2};
  constexpr Solid beat{center.x - 8, center.y - 8};
  world.query<Velocity, const Position, inlay::With<Hive>>().each(
      [&](Velocity& v, const Position& p) {
        if (!covers(center, beat, {p.x + v.x, p.y + v.y})) v = {-v.y, v.x};
      });
}

void turn(inlay::World& world) {
  if (const Position* prey = world.try_get<Position>(world.resource<Swarm>().prey)) {
    chase(world, *prey);
  } else {
    wander(world);
  }
}

void repel(inlay::World& world) {
  world.each([&](Shockwave& shockwave, const Position& center) {
    shockwave.radius += shockwave_speed;
    throw_back(world, center, shockwave.radius);
  });
}

void move(inlay::World& world) {
  world.each([](Position& p, const Velocity& v) {
    p.x += v.x;
    p.y += v.y;
  });
}

void bite(inlay::World& world) {
  const auto population = static_cast<float>(world.resource<Swarm>().population);
  const float damage = 1 / std::max(lethal_share_of_swarm * population, 1 / worst_bite);
  world.each([&](Player& player, const Position& p) {
    const float harm = damage * static_cast<float>(spend_biters(world, p));
    player.health -= harm;
    player.pain += harm;
  });
}

void age(inlay::World& world) {
  world.each([](Lifetime& life) { --life.ticks; });
}

void expire(inlay::World& world) {
  world.each([&](inlay::Entity entity, const Lifetime& life) {
    if (life.ticks <= 0) world.destroy(entity);
  });
}

void arrive(inlay::World& world) { hatch(world, 0); }

void release_swarm(inlay::World& world) { hatch(world, 0.5F); }

}  // namespace swarm
