#pragma once

#include <cstdint>
#include <inlay/reflect.hpp>
#include <inlay/schedule.hpp>

#include "swarm/components.hpp"

namespace swarm {

inline constexpr std::uint32_t max_baddies = 10'000'000;

struct Settings {
  std::uint32_t baddies = 100'000;
  std::uint64_t seed = 1;
  std::string blueprints = {};  ///< A file to use in place of swarm.xml.
};

/// Every type of components.hpp.
[[nodiscard]] const inlay::Schema& schema();

/// Two islands joined by hidden bridges, a player, a gem, and the swarm in flight.
[[nodiscard]] inlay::World new_game(const Settings& settings);

/// The systems, in order. Any number of threads gives the same game.
[[nodiscard]] inlay::Schedule make_rules(std::size_t threads = 1);

/// Runs them once. The same settings and inputs always give the same world.
void tick(inlay::Schedule& rules, inlay::World& world, Input input);

/// What a player who runs for the gem, and never dodges, would press now.
[[nodiscard]] Input autopilot(const inlay::World& world);

}  // namespace swarm
