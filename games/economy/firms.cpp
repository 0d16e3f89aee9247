#include <algorithm>
#include <functional>
#include <iterator>

#include "economy/systems.hpp"

namespace economy {
namespace {

constexpr Cents rent_in_wages = 3;
constexpr Cents payrolls_kept = 2;  // Cash above this is profit.

/// What some firms did in one tick.
struct Totals {
  Cents to_bank = 0;
  Cents revenue = 0;
  Cents wages = 0;
  Goods produced = 0;
  Goods sold = 0;
  std::int64_t workers = 0;
  std::int64_t firms = 0;

  Totals operator+(const Totals& other) const {
    return {to_bank + other.to_bank,   revenue + other.revenue, wages + other.wages,
            produced + other.produced, sold + other.sold,       workers + other.workers,
            firms + other.firms};
  }
};

/// Changes a sum by a random share, from nothing to `per_mille` thousandths.
Cents nudged(Cents amount, Cents per_mille, Random& dice) {
  return std::max<Cents>(1, amount + amount * per_mille * dice.between(0, 1000) / 1'000'000);
}

/// Returns the goods sold.
Goods sell(Entity self, Customers& customers, Dealings& dealings,
           const Query<const Order>& buyers) {
  // A loop that only reads can wait for many far-flung households at once, so erasing comes after.
  Goods demanded = 0;
  for (const Entity household : customers.households) {
    const Order& order = buyers.get<Order>(household);
    demanded += order.firm == self ? order.goods : 0;
  }
  dealings.demanded = demanded;
  std::erase_if(customers.households,
                [&](Entity household) { return buyers.get<Order>(household).firm != self; });
  if (dealings.demanded <= dealings.available) return dealings.demanded;
  Goods sold = 0;
  for (const Entity household : customers.households) {
    sold += dealings.delivered(buyers.get<Order>(household).goods);
  }
  return sold;
}

void set_wage(Firm& firm, Offer& offer, Random& dice) {
  constexpr std::int32_t patience = 4;
  firm.ticks_fully_staffed = offer.vacancies > 0 ? 0 : firm.ticks_fully_staffed + 1;
  if (offer.vacancies > 0) offer.wage = nudged(offer.wage, 8, dice);
  if (firm.ticks_fully_staffed > patience) offer.wage = nudged(offer.wage, -8, dice);
}

/// Keeps the price a little above what a unit costs a firm of the usual size.
void set_price(const Firm& firm, Offer& offer, Cents per_mille, Random& dice) {
  const Cents cost = offer.wage * (agents_per_firm + rent_in_wages) / agents_per_firm / firm.output;
  offer.price =
      std::clamp(nudged(offer.price, per_mille, dice), cost * 103 / 100 + 1, cost * 125 / 100 + 1);
}

}  // namespace

void welcome(EventReader<NewCustomer> new_customers, Query<Customers> firms) {
  for (const auto& [household, firm] : new_customers) {
    firms.edit<Customers>(firm).households.push_back(household);
  }
}

void hire(EventReader<Resignation> resignations, EventReader<Application> applications,
          Query<Offer, Staff> firms, Query<Job> households) {
  for (const auto& [household, firm] : resignations) {
    std::erase(firms.edit<Staff>(firm).households, household);
  }
  for (const auto& [household, firm] : applications) {
    Offer& offer = firms.edit<Offer>(firm);
    if (offer.vacancies == 0) continue;
    --offer.vacancies;
    firms.edit<Staff>(firm).households.push_back(household);
    households.edit<Job>(household).firm = firm;
  }
}

void trade(Query<Firm, Wallet, Dealings, const Staff, Customers, const Offer> firms,
           Query<const Order> buyers, Res<Bank> bank, Res<Figures> figures) {
  const auto run_firm = [&](Totals totals, Entity self, Firm& firm, Wallet& wallet,
                            Dealings& dealings, const Staff& staff, Customers& customers,
                            const Offer& offer) {
    const std::int64_t size = std::ssize(staff.households);
    const Goods produced = size * firm.output;
    dealings.available = firm.stock + produced;
    dealings.price = offer.price;
    const Goods sold = sell(self, customers, dealings, buyers);
    firm.stock = dealings.available - sold;
    wallet.cash += sold * offer.price;

    dealings.wage_paid = size == 0 ? 0 : std::min(offer.wage, wallet.cash / size);
    wallet.cash -= size * dealings.wage_paid;
    const Cents rent = std::min(wallet.cash, rent_in_wages * offer.wage);
    const Cents reserve = payrolls_kept * offer.wage * std::max<Cents>(size, agents_per_firm / 4);
    const Cents to_bank = std::max(rent, wallet.cash - reserve);
    wallet.cash -= to_bank;
    return totals +
           Totals{to_bank, sold * offer.price, size * dealings.wage_paid, produced, sold, size, 1};
  };
  const Totals all = firms.par_reduce(Totals{}, run_firm, std::plus());

  bank->cash += all.to_bank;
  if (all.sold > 0) figures->price = all.revenue / all.sold;
  if (all.wages > 0) figures->wage = std::max<Cents>(1, all.wages / all.workers);
  figures->produced = all.produced;
  figures->sold = all.sold;
  figures->wage_bill = all.wages;
  figures->employed = static_cast<std::uint32_t>(all.workers);
  figures->firms = static_cast<std::uint32_t>(all.firms);
}

void manage(Query<Firm, Offer, Staff, const Wallet, const Dealings> firms, Res<const Random> random,
            Res<const Time> time, EventWriter<Layoff> layoffs, EventWriter<Bankruptcy> bankruptcies,
            inlay::Commands& commands) {
  firms.par_each([&](Entity self, Firm& firm, Offer& offer, Staff& staff, const Wallet& wallet,
                     const Dealings& dealings) {
    if (wallet.cash < offer.wage) {
      // Its staff and customers are not told. Their handles just stop finding it.
      bankruptcies.send({wallet.cash});
      return commands.destroy(self);
    }
    Random dice = random->stream(self, time->tick, managing);
    set_wage(firm, offer, dice);

    // It wants to meet demand, and to move its stock toward half a tick's worth.
    const Goods wanted = dealings.demanded + (dealings.demanded / 2 - firm.stock) / 4;
    const std::int64_t size = std::ssize(staff.households);
    const std::int64_t gap = wanted / firm.output - size;
    offer.vacancies = static_cast<std::int32_t>(std::clamp<std::int64_t>(gap, 0, 5 + size / 8));
    for (auto surplus = std::min(-gap / 4, size / 16 + 1); surplus > 0; --surplus) {
      if (staff.households.empty()) break;
      layoffs.send({staff.households.back()});
      staff.households.pop_back();
    }
    set_price(firm, offer, firm.stock < dealings.demanded / 4 ? 15 : -10, dice);
  });
}

}  // namespace economy
