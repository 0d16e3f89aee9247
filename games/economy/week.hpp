#pragma once

#include <cstdint>

#include "economy/components.hpp"

namespace economy {

/// One row of the time series. docs/economy.md defines each figure. A figure that is not known,
/// since an older series or recording lacks it, is NaN.
struct Week {
  std::uint64_t tick = 0;
  double price = 0;
  double wage = 0;
  double unemployment = 0;
  double sold = 0;
  double firms = 0;
  double founded = 0;
  double bankrupt = 0;
  double output = 0;
  double wage_bill = 0;
  double vacancies = 0;
  double gini = 0;
};

/// Reads nothing but the world, so a save gives the row of its tick.
[[nodiscard]] Week latest_week(const inlay::World& world);

/// Counts every wallet and the bank.
[[nodiscard]] Cents total_money(const inlay::World& world);

}  // namespace economy
