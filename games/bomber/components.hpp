// The state of a game of bomber, beside the kit's. Distances are in tiles, and times in ticks.
#pragma once

#include "kit/systems.hpp"

namespace bomber {

using inlay::Entity;
using kit::Cell;
using kit::Position;

inline constexpr int most_players = 4;
inline constexpr int most_bombs = 9;
inline constexpr int most_power = 9;
inline constexpr float top_speed = 0.11F;
inline constexpr int effect_ticks = 8 * kit::ticks_per_second;
inline constexpr int countdown_ticks = 2 * kit::ticks_per_second;
/// From here on, a wall falls every `ticks_per_wall`.
inline constexpr int sudden_death_tick = 75 * kit::ticks_per_second;
inline constexpr int ticks_per_wall = 12;

// Components

struct Bomber {
  /// From 0.
  std::int32_t seat = 0;
  /// How many it may have laid at once, and how far their fire goes.
  std::int32_t bombs = 0, power = 0;
  bool has_remote = false;
};

/// Has a mind in place of a kit::Controller.
struct Bot {
  /// The cell that it is stepping to.
  Cell goal;
};

struct Bomb {
  Entity owner;
  std::int32_t power = 0;
};

/// A bomb without one is on remote control.
struct Fuse {
  std::int32_t ticks = 0;
};

struct Flame {};

/// What is left of a crate while it burns.
struct Rubble {
  std::int32_t ticks = 0;
};

enum class Gift : std::uint8_t { bomb, power, speed, remote, shield, curse };

struct PowerUp {
  Gift gift = Gift::bomb;
  std::int32_t percent = 0;
};

// Effects, which wear off

/// Fire does no harm.
struct Shielded {
  std::int32_t ticks = 0;
};

/// Every direction is reversed.
struct Cursed {
  std::int32_t ticks = 0;
};

// Resources

enum class Seat : std::uint8_t { empty, person, bot };
enum class Phase : std::uint8_t { countdown, playing, round_over, match_over };

struct Match {
  std::array<Seat, most_players> seats{};
  std::array<std::int32_t, most_players> wins{};
  std::int32_t wins_needed = 3;
  std::int32_t round = 0;
  Phase phase = Phase::countdown;
  /// Since the phase began.
  std::int32_t ticks = 0;
  /// The seat that won the latest round, or -1 for a draw.
  std::int32_t winner = -1;
};

struct Level {
  /// As each round starts from it.
  kit::TileMap map;
  /// The cells that sudden death fills, in order.
  std::vector<Cell> spiral;
};

// Events

/// For sound and sparks.
struct Happening {
  enum What : std::uint8_t { laid, blast, broke, gained, died, wall_fell, began, ended };
  What what = laid;
  Position place;
};

/// These two tell the inspector who began a chain of Happenings, and whom it killed.
struct BombLaid {
  std::string player;
};
struct PlayerDied {
  std::string player;
};

}  // namespace bomber
