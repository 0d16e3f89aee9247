#pragma once

// The whole state of a game of swarm. Distances are in pixels, and times in ticks.

#include <cstdint>
#include <inlay/core.hpp>

namespace swarm {

inline constexpr int ticks_per_second = 60;
inline constexpr float tick_seconds = 1.F / ticks_per_second;
inline constexpr float arena_width = 1280;
inline constexpr float arena_height = 720;

// Components

struct Position {
  float x = 0, y = 0;
};

struct Velocity {
  float x = 0, y = 0;
};

/// The sharpest turn that an entity can make in one tick, in radians.
struct Agility {
  float turn = 0;
};

/// The entity is destroyed when this reaches zero.
struct Lifetime {
  std::int32_t ticks = 0;
};

struct Baddie {
  std::uint8_t brood = 0;  ///< That of the hive that it came from.
};

/// Patrols the edge of the arena. New baddies arrive from here.
struct Hive {
  std::uint8_t brood = 0;
};

struct Player {
  float health = 1;  ///< Dead at zero.
  float pain = 0;    ///< Health lost in the last few ticks.
  std::int32_t ticks_alive = 0;
};

struct Gem {};

/// A growing ring that throws back the baddies that it passes.
struct Shockwave {
  float radius = 0;
};

/// Ground that bears the player: a rectangle around the entity's position.
struct Solid {
  float half_width = 0, half_height = 0;
};

struct Bridge {};

enum class Picture : std::uint8_t { island, bridge, post, hive, gem, player };

/// Apart from baddies and shockwaves, an entity without this is invisible.
struct Sprite {
  Picture picture = Picture::island;
};

// Resources

/// Where the player wants to go. Each axis is -1, 0 or 1, and y grows downward.
struct Input {
  std::int8_t x = 0, y = 0;
};

struct Swarm {
  std::uint32_t population = 0;  ///< How many baddies there are at the end of every tick.
  inlay::Entity prey;            ///< Nothing clears this when the player dies: it goes stale.
};

/// Counts down while there is no player.
struct Respawn {
  std::int32_t ticks = 0;
};

struct Score {
  std::uint32_t gems = 0;  ///< In this life.
  std::uint32_t best = 0;
  std::uint32_t deaths = 0;
};

}  // namespace swarm
