// All that a front end needs of the game.
#pragma once

#include "bomber/components.hpp"

namespace bomber {

struct Settings {
  /// People take the first seats, and bots the last that the map has.
  int people = 0;
  int bots = 4;
  int wins_needed = 3;
  std::uint64_t seed = 1;
  /// The text of a map, and its name for errors. Empty for classic.map.
  std::string map = {};
  std::string map_name = {};
};

[[nodiscard]] const inlay::Schema& schema();

/// Throws std::runtime_error if the map is bad, or has too few starts.
[[nodiscard]] inlay::World new_game(const Settings& settings);

/// Before each tick, send the world a kit::Actions for each person, with their number as its
/// sender.
[[nodiscard]] inlay::Schedule make_rules(std::size_t threads = 1);

/// What a bot would do now in this player's place. Nothing, if it cannot walk or is off the map.
[[nodiscard]] kit::Actions plan(const inlay::World& world, Entity player, Bot& bot);

}  // namespace bomber
