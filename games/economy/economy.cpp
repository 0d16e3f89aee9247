#include "economy/economy.hpp"

#include <stdexcept>
#include <string>

#include "economy/systems.hpp"

namespace economy {

inlay::Schema make_schema() {
  inlay::Schema all;
  all.add<Wallet, Job, Order, Offer, Dealings, Firm, Staff, Customers>();
  all.add<Application, Resignation, Layoff, NewCustomer, Bankruptcy>();
  all.add<Bank, Directory, Figures, Production>();
  describe_parameters(all);
  return all;
}

const inlay::Schema& schema() {
  static const inlay::Schema types = make_schema();
  return types;
}

std::uint32_t households_among(std::uint32_t agents, const Parameters& parameters) {
  check(parameters).value();
  return agents - static_cast<std::uint32_t>(agents / parameters.agents_per_firm);
}

inlay::World new_economy(const Settings& settings) {
  if (settings.agents > max_agents) {
    throw std::runtime_error("agents must be at most " + std::to_string(max_agents) + '.');
  }
  const Parameters& parameters = settings.parameters;
  const std::uint32_t household_count = households_among(settings.agents, parameters);
  const std::uint32_t firm_count = settings.agents - household_count;
  if (firm_count == 0) {
    throw std::runtime_error("agents_per_firm must not be above the number of agents.");
  }
  const Cents wage = parameters.first_wage;
  const Figures market{.price = parameters.first_price, .wage = wage};
  inlay::World world;
  world.set_resource(Time{});
  world.set_resource(Random{settings.seed});
  world.set_resource(Bank{.households = household_count});
  world.set_resource(market);
  world.set_resource(Production{});
  world.set_resource(parameters);

  const Cents capital = times(wage, parameters.first_payrolls) * parameters.agents_per_firm;
  std::vector<Entity>& firms = world.emplace_resource<Directory>().firms;
  for (std::uint32_t i = 0; i < firm_count; ++i) {
    firms.push_back(spawn_firm(world, capital, market));
  }
  const Cents min_savings = times(wage, parameters.first_min_savings);
  const Cents max_savings = times(wage, parameters.first_max_savings);
  Random& random = world.edit_resource<Random>();
  for (std::uint32_t i = 0; i < household_count; ++i) {
    const Entity shop = random.pick(firms);
    const Entity employer =
        random.chance(parameters.first_employment) ? random.pick(firms) : Entity{};
    const Wallet savings{random.between(min_savings, max_savings)};
    const Entity household = world.spawn(savings, Order{shop}, Job{employer});
    world.edit<Customers>(shop).households.push_back(household);
    if (employer) world.edit<Staff>(employer).households.push_back(household);
  }
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
  // The inspector may have set the parameters to anything.
  rules.add_stage("checks");
  rules.add("check parameters",
            [](OptionalParameters given) { check(or_defaults(given)).value(); });

  rules.add_stage("markets");
  rules.add("shop", shop);
  rules.add("seek work", seek_work);
  rules.add("welcome", welcome).after("seek work");  // So that it runs beside hire.
  rules.add("hire", hire);
  rules.add("trade", trade);
  rules.add("pay dividend", pay_dividend);
  rules.add("settle", settle);
  rules.add("manage", manage);
  rules.add("lose jobs", lose_jobs).on_events();
  rules.add("wind up", wind_up).on_events();

  rules.add_stage("new firms");
  rules.add("found firms", found_firms);
  rules.add("list firms", list_firms);
  return rules;
}

}  // namespace economy
