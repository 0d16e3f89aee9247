#pragma once

// The rules of the game. Each system's parameters say all that it touches.

#include <inlay/schedule.hpp>

#include "common/cast.hpp"
#include "swarm/components.hpp"

namespace swarm {

using inlay::Commands;
using inlay::Query;
using inlay::Random;
using inlay::Res;
using inlay::With;
using inlay::Without;

inline constexpr float player_radius = 11;
inline constexpr float player_speed = 5;
inline constexpr int respawn_ticks = 3 * ticks_per_second;
/// A shockwave fades over this many of its last ticks.
inline constexpr int shockwave_ticks = 36;

// baddies.cpp

/// Turns hives at the corners of the arena.
void patrol(Query<Velocity, const Position, With<Hive>> hives);

/// Turns baddies toward their prey. While it is dead, they wander.
void turn(Query<Velocity, const Position, const Agility> baddies, Query<const Position> places,
          Res<const Swarm> swarm, Res<const inlay::Time> time);

/// Grows each shockwave, and throws the baddies on its rim outward.
void repel(Query<Shockwave, const Position> shockwaves,
           Query<Velocity, const Position, With<Baddie>> baddies);

void move(Query<Position, const Velocity> movers);

/// Spends the baddies that touch the player, at a cost to the player's health.
void bite(Query<Player, const Position> players,
          Query<Lifetime, const Position, With<Baddie>> baddies, Res<const Swarm> swarm);

void age(Query<Lifetime> mortals);
void expire(Query<const Lifetime> mortals, Commands& commands);

/// Brings the swarm back to its population, from the hives.
void arrive(inlay::World& world);

/// Spawns the first baddies, as though the hives had been at work for a while.
void release_swarm(inlay::World& world);

// player.cpp

/// Eases the player's velocity toward the input.
void steer(Query<Velocity, With<Player>> players, Res<const Input> input);

/// Stops the player at the edge of solid ground, or slides them along it.
void keep_footing(Query<Velocity, const Position, With<Player>> players,
                  Query<const Position, const Solid> ground);

/// Gives a sprite to a bridge that the player stands on.
void reveal_bridges(Query<const Position, With<Player>> players,
                    Query<const Position, const Solid, With<Bridge>, Without<Sprite>> hidden,
                    Commands& commands);

/// Scores a gem that the player touches, which heals, sets off a shockwave and moves the gem.
void collect_gems(Query<Player, const Position> players, Query<Position, With<Gem>> gems,
                  Query<const Position, const Solid, Without<Bridge>> islands, Res<Score> score,
                  Res<Random> random, Commands& commands);

/// Destroys a player who has no health left, and slowly heals one who has.
void live_or_die(Query<Player, const Position> players, Res<Score> score, Res<Respawn> countdown,
                 Commands& commands);

/// Spawns a player when the countdown ends, and makes them the swarm's prey.
void respawn(inlay::World& world);

}  // namespace swarm
