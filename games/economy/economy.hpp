#pragma once

#include <cstddef>
#include <cstdint>

#include <inlay/reflect.hpp>

#include "economy/components.hpp"
#include "economy/parameters.hpp"
#include "economy/week.hpp"

namespace economy {

inline constexpr std::uint32_t min_agents = 100;
inline constexpr std::uint32_t max_agents = 10'000'000;

struct Settings {
  std::uint32_t agents = 100'000;  ///< Households and firms together.
  std::uint64_t seed = 1;
  Parameters parameters = {};
};

/// Every type of components.hpp, and Parameters.
[[nodiscard]] inlay::Schema make_schema();
/// One that lasts as long as the program.
[[nodiscard]] const inlay::Schema& schema();

/// How many of a new economy's agents are households. The others are firms.
[[nodiscard]] std::uint32_t households_among(std::uint32_t agents, const Parameters& parameters);

/// Throws if there are too many agents, or the parameters fail their check or allow no firm.
[[nodiscard]] inlay::World new_economy(const Settings& settings);

/// The systems, in order. Any number of threads gives the same economy. A tick throws, before any
/// agent acts, if the parameters fail their check.
[[nodiscard]] inlay::Schedule make_rules(std::size_t threads);

}  // namespace economy
