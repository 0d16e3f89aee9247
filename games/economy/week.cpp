#include "economy/week.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

namespace economy {
namespace {

/// The households whose cash lies in one narrow range.
struct Bracket {
  std::int64_t households = 0;
  Cents cash = 0;
};

/// Brackets are in order of cash. Sums share one if they agree in their 11 leading binary digits.
std::size_t bracket_of(Cents cash) {
  const auto sum = static_cast<std::uint64_t>(std::max<Cents>(cash, 0));
  const auto dropped_digits = static_cast<std::size_t>(std::bit_width(sum >> 11));
  return (dropped_digits << 10) + static_cast<std::size_t>(sum >> dropped_digits);
}

/// The Gini coefficient of households' cash, from the area under the Lorenz curve. Brackets take
/// one pass where ranks would take a sort. The inequality that they hide is below 0.00025.
double gini_of_cash(const inlay::World& world) {
  std::vector<Bracket> brackets;
  world.each([&](const Wallet& wallet, const Job&) {
    const std::size_t index = bracket_of(wallet.cash);
    if (index >= brackets.size()) brackets.resize(index + 1);
    ++brackets[index].households;
    brackets[index].cash += wallet.cash;
  });
  double households = 0;
  double cash = 0;
  double twice_area = 0;
  for (const Bracket& bracket : brackets) {
    const auto its_households = static_cast<double>(bracket.households);
    const auto its_cash = static_cast<double>(bracket.cash);
    twice_area += its_households * (2 * cash + its_cash);
    households += its_households;
    cash += its_cash;
  }
  return cash > 0 ? 1 - twice_area / (households * cash) : 0;
}

}  // namespace

Week latest_week(const inlay::World& world) {
  const Figures& figures = world.resource<Figures>();
  const Bank& bank = world.resource<Bank>();
  const Production* const production = world.try_resource<Production>();
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  Week week{.tick = world.resource<inlay::Time>().tick,
            .price = static_cast<double>(figures.price),
            .wage = static_cast<double>(figures.wage),
            .sold = static_cast<double>(figures.sold),
            .founded = static_cast<double>(bank.founded),
            .bankrupt = static_cast<double>(bank.bankrupt),
            .output = production ? static_cast<double>(production->goods) : unknown,
            .wage_bill = production ? static_cast<double>(production->wage_bill) : unknown,
            .gini = gini_of_cash(world)};

  // Figures counted workers and firms before the tick's layoffs, bankruptcies and foundings.
  std::size_t employed = 0;
  world.each([&](const Staff& staff, const Offer& offer) {
    employed += staff.households.size();
    week.vacancies += offer.vacancies;
    ++week.firms;
  });
  week.unemployment = 1 - static_cast<double>(employed) / bank.households;
  return week;
}

Cents total_money(const inlay::World& world) {
  Cents total = world.resource<Bank>().cash;
  world.each([&](const Wallet& wallet) { total += wallet.cash; });
  return total;
}

}  // namespace economy
