#include <gtest/gtest.h>

#include <algorithm>

#include "economy/economy.hpp"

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
  EXPECT_GT(week.bank.bankrupt, 0U);
  EXPECT_GT(week.bank.founded, 0U);
  EXPECT_GT(week.unemployment(), 0);
  EXPECT_LT(week.unemployment(), 0.2);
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

}  // namespace
}  // namespace economy
