#include <algorithm>
#include <functional>
#include <iterator>

#include "economy/systems.hpp"

namespace economy {
namespace {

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

/// Changes a sum by a random share, from nothing to `largest_share`.
Cents nudged(Cents amount, double largest_share, Random& dice) {
  return std::max<Cents>(1, amount + times(amount, largest_share * dice.between(0, 1000) / 1000));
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

void set_wage(Firm& firm, Offer& offer, const Parameters& parameters, Random& dice) {
  firm.ticks_fully_staffed = offer.vacancies > 0 ? 0 : firm.ticks_fully_staffed + 1;
  if (offer.vacancies > 0) offer.wage = nudged(offer.wage, parameters.wage_rise, dice);
  if (firm.ticks_fully_staffed > parameters.weeks_before_wage_cut) {
    offer.wage = nudged(offer.wage, -parameters.wage_cut, dice);
  }
}

/// How many workers it takes to meet demand, and to move the stock toward its target.
std::int64_t workers_wanted(const Firm& firm, Goods demanded, const Parameters& parameters) {
  const Goods shortfall = times(demanded, parameters.target_stock) - firm.stock;
  return (demanded + times(shortfall, parameters.stock_adjustment)) /
         positive(firm.output, "Firm.output");
}

/// Keeps the price a little above what a unit costs a firm of the usual size.
void set_price(const Firm& firm, Offer& offer, Goods demanded, const Parameters& parameters,
               Random& dice) {
  const Cents rent_per_worker = times(offer.wage, parameters.rent) / parameters.agents_per_firm;
  const Cents cost = (offer.wage + rent_per_worker) / positive(firm.output, "Firm.output");
  const bool scarce = firm.stock < times(demanded, parameters.low_stock);
  offer.price = std::clamp(
      nudged(offer.price, scarce ? parameters.price_rise : -parameters.price_cut, dice),
      cost + times(cost, parameters.min_markup) + 1, cost + times(cost, parameters.max_markup) + 1);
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
           Query<const Order> buyers, OptionalParameters given, Res<Bank> bank,
           Res<Figures> figures, std::optional<Res<Production>> production) {
  const Parameters& parameters = or_defaults(given);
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
    const Cents rent = std::min(wallet.cash, times(offer.wage, parameters.rent));
    // A small firm keeps enough to grow.
    const std::int64_t planned_size = std::max(size, parameters.agents_per_firm / 4);
    const Cents reserve = times(offer.wage, parameters.payrolls_kept) * planned_size;
    const Cents to_bank = std::max(rent, wallet.cash - reserve);
    wallet.cash -= to_bank;
    return totals +
           Totals{to_bank, sold * offer.price, size * dealings.wage_paid, produced, sold, size, 1};
  };
  const Totals all = firms.par_reduce(Totals{}, run_firm, std::plus());

  bank->cash += all.to_bank;
  if (all.sold > 0) figures->price = all.revenue / all.sold;
  if (all.wages > 0) figures->wage = std::max<Cents>(1, all.wages / all.workers);
  figures->sold = all.sold;
  figures->employed = static_cast<std::uint32_t>(all.workers);
  figures->firms = static_cast<std::uint32_t>(all.firms);
  if (production) **production = {all.produced, all.wages};
}

void manage(Query<Firm, Offer, Staff, const Wallet, const Dealings> firms, OptionalParameters given,
            Res<const Random> random, Res<const Time> time, EventWriter<Layoff> layoffs,
            EventWriter<Bankruptcy> bankruptcies, inlay::Commands& commands) {
  const Parameters& parameters = or_defaults(given);
  firms.par_each([&](Entity self, Firm& firm, Offer& offer, Staff& staff, const Wallet& wallet,
                     const Dealings& dealings) {
    if (wallet.cash < offer.wage) {
      // Its staff and customers are not told. Their handles just stop finding it.
      bankruptcies.send({wallet.cash});
      return commands.destroy(self);
    }
    Random dice = random->stream(self, time->tick, managing);
    set_wage(firm, offer, parameters, dice);

    const std::int64_t size = std::ssize(staff.households);
    const std::int64_t gap = workers_wanted(firm, dealings.demanded, parameters) - size;
    const auto most_hired = parameters.base_vacancies + times(size, parameters.hiring_limit);
    const auto most_laid_off = times(size, parameters.layoff_limit) + 1;
    offer.vacancies = static_cast<std::int32_t>(std::clamp<std::int64_t>(gap, 0, most_hired));
    for (auto left = std::min(times(-gap, parameters.layoff_share), most_laid_off); left > 0;
         --left) {
      if (staff.households.empty()) break;
      layoffs.send({staff.households.back()});
      staff.households.pop_back();
    }
    set_price(firm, offer, dealings.demanded, parameters, dice);
  });
}

}  // namespace economy
