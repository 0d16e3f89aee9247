#include <algorithm>
#include <stdexcept>

#include "economy/systems.hpp"

namespace economy {
namespace {

constexpr Cents wages_to_start_a_firm = 60;

/// How many firms the bank would finance in a tick.
double firms_wanted(const Bank& bank, const Figures& figures) {
  const double usual = static_cast<double>(bank.households) / agents_per_firm;
  return std::max(0.0, 0.002 * usual + 0.05 * (usual - figures.firms));
}

}  // namespace

void pay_dividend(Res<Bank> bank, Res<const Figures> figures) {
  const auto founders = static_cast<Cents>(firms_wanted(*bank, *figures)) + 1;
  const Cents reserve = founders * wages_to_start_a_firm * figures->wage;
  if (bank->households == 0) throw std::runtime_error("the bank has no households to pay.");
  bank->dividend = std::max<Cents>(0, bank->cash - reserve) / bank->households;
  bank->cash -= bank->dividend * bank->households;
}

void wind_up(EventReader<Bankruptcy> bankruptcies, Res<Bank> bank) {
  for (const Bankruptcy& bankruptcy : bankruptcies) {
    bank->cash += bankruptcy.cash;
    ++bank->bankrupt;
  }
}

void found_firms(inlay::World& world) {
  Bank& bank = world.edit_resource<Bank>();
  const Figures& figures = world.resource<Figures>();
  const Cents capital = wages_to_start_a_firm * figures.wage;
  auto count = static_cast<int>(firms_wanted(bank, figures) + world.edit_resource<Random>().unit());
  for (; count > 0 && bank.cash >= capital; --count) {
    bank.cash -= capital;
    ++bank.founded;
    spawn_firm(world, capital, figures);
  }
}

void list_firms(Query<With<Firm>> firms, Res<Directory> directory) {
  directory->firms.clear();
  firms.each([&](Entity firm) { directory->firms.push_back(firm); });
}

Entity spawn_firm(inlay::World& world, Cents cash, const Figures& market) {
  const Goods output = usual_output + world.edit_resource<Random>().between(-6, 6);
  return world.spawn(Firm{.output = output}, Wallet{cash}, Offer{market.price, market.wage, 5},
                     Dealings{}, Staff{}, Customers{});
}

}  // namespace economy
