// The loops here cover the whole swarm. Their bodies choose between values instead of branching,
// and capture by value, which is what lets the compiler vectorise them.

#include <algorithm>
#include <cstddef>
#include <functional>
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

/// A slowly drifting field of eddies.
Offset current_at(Position p, float drift) {
  constexpr float eddies_per_pixel = 1.F / 400;
  return {wave(p.y * eddies_per_pixel + drift), wave(p.x * eddies_per_pixel - drift)};
}

Velocity thrown_back(Velocity v, Offset away, float radius) {
  const float distance = std::max(length(away), 0.001F);
  const float scale = length(v) / distance;
  const Velocity thrown{away.x * scale, away.y * scale};
  const bool hit = std::abs(distance - radius) < shockwave_rim;
  return {hit ? thrown.x : v.x, hit ? thrown.y : v.y};
}

/// Spawns baddies up to the population, each with up to `head_start` of its life already flown.
void hatch(inlay::World& world, float head_start) {
  const std::vector<inlay::Entity> hives = world.query<With<Hive, Position>>().entities();
  if (hives.empty()) return;
  const Swarm swarm = world.resource<Swarm>();
  const Player* const prey = world.try_get<Player>(swarm.prey);
  const float haste =
      1 + (prey ? static_cast<float>(prey->ticks_alive) / ticks_to_double_speed : 0);
  Random& random = world.edit_resource<Random>();

  for (std::size_t count = world.query<const Baddie>().count(); count < swarm.population; ++count) {
    const inlay::Entity hive = random.pick(hives);
    const Position home = world.get<Position>(hive);

    const Offset inward = Position{arena_width / 2, arena_height / 2} - home;
    const float scale = haste * random.between(1.3F, 2.3F) / length(inward);
    const Velocity v = rotated({inward.x * scale, inward.y * scale}, random.between(-1.5F, 1.5F));
    const Agility agility{random.between(0.008F, 0.03F)};
    const float life = random.between(4.F, 9.F) * ticks_per_second;
    // Up to one tick more, or each tick's arrivals would show as a separate stripe.
    const float flown = random.between(0.F, 1 + head_start * life);

    demo::spawn(world, "baddie", Baddie{world.get<Hive>(hive).brood},
                Position{home.x + v.x * flown, home.y + v.y * flown}, v, agility,
                Lifetime{static_cast<std::int32_t>(life - flown) + 1});
  }
}

}  // namespace

void patrol(Query<Velocity, const Position, With<Hive>> hives) {
  constexpr Position center{arena_width / 2, arena_height / 2};
  constexpr Solid beat{center.x - 8, center.y - 8};
  for (auto [hive, v, p] : hives) {
    if (!covers(center, beat, {p.x + v.x, p.y + v.y})) v = {-v.y, v.x};
  }
}

void turn(Query<Velocity, const Position, const Agility> baddies, Query<const Position> places,
          Res<const Swarm> swarm, Res<const inlay::Time> time) {
  if (const Position* prey = places.try_get<Position>(swarm->prey)) {
    baddies.par_each([goal = *prey](Velocity& v, const Position& p, const Agility& agility) {
      v = turned_toward(v, goal - p, agility);
    });
  } else {
    constexpr std::uint64_t drift_period = 1200;
    const float drift = static_cast<float>(time->tick % drift_period) / drift_period;
    baddies.par_each([drift](Velocity& v, const Position& p, const Agility& agility) {
      v = turned_toward(v, current_at(p, drift), agility);
    });
  }
}

void repel(Query<Shockwave, const Position> shockwaves,
           Query<Velocity, const Position, With<Baddie>> baddies) {
  shockwaves.each([&](Shockwave& shockwave, const Position& center) {
    shockwave.radius += shockwave_speed;
    baddies.par_each([center, radius = shockwave.radius](Velocity& v, const Position& p) {
      v = thrown_back(v, p - center, radius);
    });
  });
}

void move(Query<Position, const Velocity> movers) {
  movers.par_each([](Position& p, const Velocity& v) {
    p.x += v.x;
    p.y += v.y;
  });
}

void bite(Query<Player, const Position> players,
          Query<Lifetime, const Position, With<Baddie>> baddies, Res<const Swarm> swarm) {
  const auto population = static_cast<float>(swarm->population);
  const float damage = 1 / std::max(lethal_share_of_swarm * population, 1 / worst_bite);
  players.each([&](Player& player, const Position& prey) {
    // Counted in an int, it could alias a Lifetime, which would keep the loop scalar.
    const auto spend = [prey](std::size_t count, Lifetime& life, const Position& p) {
      const bool touching = within(p, prey, player_radius);
      life.ticks *= touching ? 0 : 1;
      return count + (touching ? 1 : 0);
    };
    const std::size_t bites = baddies.par_reduce(std::size_t{0}, spend, std::plus());
    player.health -= damage * static_cast<float>(bites);
    player.pain += damage * static_cast<float>(bites);
  });
}

void age(Query<Lifetime> mortals) {
  mortals.par_each([](Lifetime& life) { --life.ticks; });
}

void expire(Query<const Lifetime> mortals, Commands& commands) {
  mortals.par_each([&](inlay::Entity entity, const Lifetime& life) {
    if (life.ticks <= 0) commands.destroy(entity);
  });
}

void arrive(inlay::World& world) { hatch(world, 0); }

void release_swarm(inlay::World& world) { hatch(world, 0.5F); }

}  // namespace swarm
