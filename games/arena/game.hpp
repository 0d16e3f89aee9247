// All that a front end needs of the game.
#pragma once

#include <inlay/io.hpp>

#include "arena/components.hpp"

namespace arena {

struct Settings {
  int people = 0;
  int allies = 1;
  std::uint64_t seed = 1;
  /// The text of a map, and its name for errors. Empty for foundry.map.
  std::string map = {};
  std::string map_name = {};
  /// The same for the user's own blueprints.
  std::string mods = {};
  std::string mods_name = "the save's blueprints";
};

[[nodiscard]] const inlay::Schema& schema();

/// The game's own blueprints and the user's, which may extend them. It also fails on a weapon whose
/// bullet is not one.
inlay::Result<inlay::Blueprints> make_blueprints(const std::string& mods, const std::string& name);

/// Throws std::runtime_error if the map or the blueprints are bad.
[[nodiscard]] inlay::World new_game(const Settings& settings);

/// Before each tick, send the world a kit::Actions for each person, with their number as its
/// sender. Setting its Mods changes the blueprints from that tick on.
[[nodiscard]] inlay::Schedule make_rules(std::size_t threads = 1);

}  // namespace arena
