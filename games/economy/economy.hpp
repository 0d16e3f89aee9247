#pragma once

#include <cstddef>
#include <cstdint>

#include <inlay/reflect.hpp>

#include "economy/components.hpp"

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

/// One row of the time series.
struct Week {
  std::uint64_t tick = 0;
  Figures figures;
  Bank bank;

  /// From 0 to 1.
  [[nodiscard]] double unemployment() const {
    return 1 - static_cast<double>(figures.employed) / bank.households;
  }
};

[[nodiscard]] Week latest_week(const inlay::World& world);

/// Counts every wallet and the bank.
[[nodiscard]] Cents total_money(const inlay::World& world);

}  // namespace economy
