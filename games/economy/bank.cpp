#include <algorithm>
#include <stdexcept>

#include "economy/systems.hpp"

namespace economy {
namespace {

/// How many firms the bank would finance in a tick.
double firms_wanted(const Bank& bank, const Figures& figures, const Parameters& parameters) {
  const double usual = bank.households / static_cast<double>(parameters.agents_per_firm);
  return std::max(
      0.0, parameters.entry_rate * usual + parameters.entry_response * (usual - figures.firms));
}

}  // namespace

void pay_dividend(Res<Bank> bank, Res<const Figures> figures, OptionalParameters given) {
  const Parameters& parameters = or_defaults(given);
  const auto founders = static_cast<Cents>(firms_wanted(*bank, *figures, parameters)) + 1;
  const Cents reserve = founders * times(figures->wage, parameters.startup_capital);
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
  const Parameters& parameters = or_defaults(world.try_resource<Parameters>());
  const Cents capital = times(figures.wage, parameters.startup_capital);
  const double wanted = firms_wanted(bank, figures, parameters);
  auto count = static_cast<int>(wanted + world.edit_resource<Random>().unit());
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
  const Parameters& parameters = or_defaults(world.try_resource<Parameters>());
  const Goods spread = parameters.productivity_spread;
  const Goods output =
      parameters.productivity + world.edit_resource<Random>().between(-spread, spread);
  const Offer offer{market.price, market.wage,
                    static_cast<std::int32_t>(parameters.base_vacancies)};
  return world.spawn(Firm{.output = output}, Wallet{cash}, offer, Dealings{}, Staff{}, Customers{});
}

}  // namespace economy
