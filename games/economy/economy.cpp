#include "economy/economy.hpp"

#include "economy/systems.hpp"

namespace economy {

const inlay::Schema& schema() {
  static const inlay::Schema types = [] {
    inlay::Schema all;
    all.add<Wallet, Job, Order, Offer, Dealings, Firm, Staff, Customers>();
    all.add<Application, Resignation, Layoff, NewCustomer, Bankruptcy>();
    all.add<Bank, Directory, Figures>();
    return all;
  }();
  return types;
}

inlay::World new_economy(const Settings& settings) {
  const std::uint32_t firm_count = settings.agents / agents_per_firm;
  const std::uint32_t household_count = settings.agents - firm_count;
  inlay::World world;
  world.set_resource(Time{});
  world.set_resource(Random{settings.seed});
  world.set_resource(Bank{.households = household_count});
  world.set_resource(Figures{});

  std::vector<Entity>& firms = world.emplace_resource<Directory>().firms;
  for (std::uint32_t i = 0; i < firm_count; ++i) {
    firms.push_back(spawn_firm(world, 2 * first_wage * agents_per_firm, {}));
  }
  Random& random = world.edit_resource<Random>();
  for (std::uint32_t i = 0; i < household_count; ++i) {
    const Entity shop = random.pick(firms);
    const Entity employer = random.chance(0.92) ? random.pick(firms) : Entity{};
    const Wallet savings{random.between(2 * first_wage, 4 * first_wage)};
    const Entity household = world.spawn(savings, Order{shop}, Job{employer});
    world.edit<Customers>(shop).households.push_back(household);
    if (employer) world.edit<Staff>(employer).households.push_back(household);
  }
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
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
