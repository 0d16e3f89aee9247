#pragma once

// The rules of the game, which `tick` runs in order.

#include <inlay/core.hpp>

#include "swarm/components.hpp"

namespace swarm {

inline constexpr float player_radius = 11;
inline constexpr float player_speed = 5;
inline constexpr int respawn_ticks = 3 * ticks_per_second;
inline constexpr int shockwave_ticks = 36;
inline constexpr Position player_start{300, arena_height / 2};

// baddies.cpp

/// Turns hives at the corners of the arena.
void patrol(inlay::World& world);
/// Turns baddies toward their prey. While it is dead, they wander.
void turn(inlay::World& world);
/// Grows each shockwave, and throws the baddies on its rim outward.
void repel(inlay::World& world);
/// Moves everything that has a velocity.
void move(inlay::World& world);
/// Spends the baddies that touch the player, at a cost to the player's health.
void bite(inlay::World& world);
void age(inlay::World& world);
void expire(inlay::World& world);
/// Brings the swarm back to its population, from the hives.
void arrive(inlay::World& world);

/// Spawns the first baddies, as though the hives had been at work for a while.
void release_swarm(inlay::World& world);

// player.cpp

/// Eases the player's velocity toward the input.
void steer(inlay::World& world);
/// Stops the player at the edge of solid ground, or slides them along it.
void keep_footing(inlay::World& world);
/// Gives a sprite to a bridge that the player stands on.
void reveal_bridges(inlay::World& world);
/// Scores a gem that the player touches, which heals, sets off a shockwave and moves the gem.
void collect_gems(inlay::World& world);
/// Destroys a player who has no health left, and slowly heals one who has.
void live_or_die(inlay::World& world);
/// Spawns a player when the countdown ends, and makes them the swarm's prey.
void respawn(inlay::World& world);

}  // namespace swarm
