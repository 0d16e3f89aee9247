#pragma once

#include <cstddef>
#include <cstdint>

#include <inlay/reflect.hpp>

#include "economy/components.hpp"
#include "economy/week.hpp"

namespace economy {

inline constexpr std::uint32_t min_agents = agents_per_firm;
inline constexpr std::uint32_t max_agents = 10'000'000;

struct Settings {
  std::uint32_t agents = 100'000;  ///< One in a hundred starts as a firm.
  std::uint64_t seed = 1;
};

/// Every type of components.hpp.
[[nodiscard]] const inlay::Schema& schema();

[[nodiscard]] inlay::World new_economy(const Settings& settings);

/// The systems, in order. Any number of threads gives the same economy.
[[nodiscard]] inlay::Schedule make_rules(std::size_t threads);

}  // namespace economy
