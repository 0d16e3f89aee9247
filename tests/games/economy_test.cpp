#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <inlay/io.hpp>
#include <vector>

#include "economy/economy.hpp"
#include "support/expect_error.hpp"

namespace economy {
namespace {

/// Every household is on the staff of its employer, and on no other.
void expect_consistent_jobs(const inlay::World& world) {
  std::size_t employed = 0;
  world.each([&](Entity household, const Job& job) {
    const Staff* const staff = world.try_get<Staff>(job.firm);
    if (staff == nullptr) return;
    ASSERT_EQ(std::ranges::count(staff->households, household), 1);
    ++employed;
  });
  world.each([&](const Staff& staff) { employed -= staff.households.size(); });
  EXPECT_EQ(employed, 0U);
}

TEST(Economy, ConservesMoneyInEveryTickThroughFoundingsAndBankruptcies) {
  inlay::World world = new_economy({.agents = 1500});
  inlay::Schedule rules = make_rules(1);
  const Cents money = total_money(world);
  for (int tick = 0; tick < 150; ++tick) {
    if (tick == 20) {
      // A firm that makes nothing is sure to fail.
      world.edit<Firm>(world.resource<Directory>().firms[0]).output = 1;
    }
    rules.run(world, 1);
    ASSERT_EQ(total_money(world), money) << tick;
  }
  world.each([](const Wallet& wallet) { ASSERT_GE(wallet.cash, 0); });
  expect_consistent_jobs(world);
  const Week week = latest_week(world);
  EXPECT_GT(week.bankrupt, 0);
  EXPECT_GT(week.founded, 0);
  EXPECT_GT(week.unemployment, 0);
  EXPECT_LT(week.unemployment, 0.2);
}

TEST(Economy, RaisesPricesWhenThereIsMoreMoney) {
  const auto price_with = [](Cents factor) {
    inlay::World world = new_economy({.agents = 500});
    world.each([&](Wallet& wallet) { wallet.cash *= factor; });
    inlay::Schedule rules = make_rules(1);
    for (int tick = 0; tick < 100; ++tick) rules.run(world, 1);
    return world.resource<Figures>().price;
  };
  EXPECT_GT(price_with(2), price_with(1) * 5 / 4);
}

TEST(Economy, DescribesInEachRowTheStateThatASaveOfItsTickHolds) {
  inlay::World world = new_economy({.agents = 1500});
  inlay::Schedule rules = make_rules(1);
  world.edit<Firm>(world.resource<Directory>().firms[0]).output = 1;
  for (int tick = 0; tick < 40; ++tick) {
    rules.run(world, 1);
    const Week week = latest_week(world);
    inlay::World saved;
    inlay::load_bytes(saved, schema(), *inlay::save_bytes(world, schema())).value();

    double households = 0;
    double unemployed = 0;
    double vacancies = 0;
    saved.each([&](const Job& job) {
      ++households;
      if (!saved.alive(job.firm)) ++unemployed;
    });
    saved.each([&](const Offer& offer) { vacancies += offer.vacancies; });
    ASSERT_NEAR(week.unemployment, unemployed / households, 1e-12) << tick;
    ASSERT_EQ(week.firms, static_cast<double>(saved.query<const Firm>().count())) << tick;
    ASSERT_EQ(week.vacancies, vacancies) << tick;
  }
  EXPECT_GT(latest_week(world).bankrupt, 0);
}

TEST(Economy, CountsAsOutputWhatIsSoldOrStoredAndAsWagesWhatWorkersGet) {
  inlay::World world = new_economy({.agents = 1500});
  make_rules(1).run(world, 1);
  const Week week = latest_week(world);
  Goods stock = 0;
  world.each([&](const Firm& firm) { stock += firm.stock; });
  EXPECT_EQ(week.output, week.sold + static_cast<double>(stock));
  EXPECT_EQ(week.wage_bill, week.wage * world.resource<Figures>().employed);
  EXPECT_GT(week.wage_bill, 0);
}

/// By its definition: half the mean difference of all pairs, over the mean.
double exact_gini(const inlay::World& world) {
  std::vector<double> sums;
  world.each(
      [&](const Wallet& wallet, const Job&) { sums.push_back(static_cast<double>(wallet.cash)); });
  double differences = 0;
  double totals = 0;
  for (const double one : sums) {
    for (const double other : sums) {
      differences += std::abs(one - other);
      totals += one + other;
    }
  }
  return differences / totals;
}

TEST(Economy, MeasuresTheGiniCoefficientOfHouseholdsCash) {
  inlay::World world = new_economy({.agents = 600});
  const auto gini_with = [&](auto draw) {
    world.each([&](Wallet& wallet, const Job&) { wallet.cash = draw(); });
    return latest_week(world).gini;
  };
  inlay::Random dice{1};
  EXPECT_EQ(gini_with([] { return 0; }), 0);
  EXPECT_EQ(gini_with([] { return 123'456; }), 0);
  for (const double mean : {3.0, 2e3, 3e5, 1e14}) {
    const double gini = gini_with([&] { return static_cast<Cents>(dice.exponential(mean)); });
    EXPECT_NEAR(gini, exact_gini(world), 1e-6) << mean;
  }
  // The worst case: half the households are at each end of one bracket.
  const double gini = gini_with([&] { return (1 << 20) + (dice.chance(0.5) ? 1023 : 0); });
  EXPECT_NEAR(gini, exact_gini(world), 0.00025);
}

/// Every agent's cash, after enough ticks for firms to fail and to be founded.
std::vector<Cents> outcome_with(const Parameters& parameters) {
  inlay::World world = new_economy({.agents = 1500, .parameters = parameters});
  for (std::size_t i = 0; i < 5; ++i) {
    const Entity failing = world.resource<Directory>().firms[i];
    world.edit<Firm>(failing).output = 1;
    world.edit<Wallet>(failing).cash = 0;
  }
  inlay::Schedule rules = make_rules(1);
  for (int tick = 0; tick < 30; ++tick) rules.run(world, 1);
  std::vector<Cents> cash;
  world.each([&](const Wallet& wallet) { cash.push_back(wallet.cash); });
  return cash;
}

TEST(Economy, DependsOnEveryParameter) {
  const std::vector<Cents> usual = outcome_with({});
  for (const inlay::Field& field : schema().type<Parameters>().fields()) {
    ASSERT_TRUE(field.range && !field.description.empty()) << field.name;
    ASSERT_TRUE(field.type->name() == "f64" || field.type->name() == "i64") << field.name;
    const auto matters_at = [&](double other) {
      inlay::World holder;
      holder.set_resource(Parameters{});
      const auto property = inlay::resource_property(holder, schema(), "Parameters." + field.name);
      property->set_text(shortest_text(other)).value();
      return outcome_with(holder.resource<Parameters>()) != usual;
    };
    // A share that is a limit may bind only when it is moved one way.
    const double value = value_of({}, field);
    EXPECT_TRUE(value >= 1 ? matters_at(std::floor(value / 2))
                           : matters_at(value / 4) || matters_at(5 * value))
        << field.name;
  }
}

TEST(Economy, RefusesATickWithABadParameterBeforeAnyAgentActs) {
  inlay::World world = new_economy({.agents = 200});
  world.edit_resource<Parameters>().agents_per_firm = 0;
  EXPECT_REFUSED(make_rules(1).run(world, 1), "agents_per_firm must be from 2 to 10000, not 0");
  world.each([](const Order& order) { ASSERT_EQ(order.goods, 0); });
}

}  // namespace
}  // namespace economy
