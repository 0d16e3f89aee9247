#pragma once

// With its Parameters, the whole state of the economy. A tick is a week. Money is a whole number of
// cents, and only ever changes hands, so its total is exactly constant.

#include <cstdint>
#include <inlay/schedule.hpp>
#include <vector>

namespace economy {

using inlay::Entity;
using Cents = std::int64_t;
using Goods = std::int64_t;

// Households and firms

struct Wallet {
  Cents cash = 0;
};

// Households

struct Job {
  Entity firm;  ///< Null or stale while unemployed.
};

/// What a household asks of its usual shop in this tick.
struct Order {
  Entity firm;
  Goods goods = 0;
};

// Firms

/// What households can see of a firm.
struct Offer {
  Cents price = 0;
  Cents wage = 0;
  std::int32_t vacancies = 0;
};

/// What a firm did in this tick, which households settle their own accounts by.
struct Dealings {
  Goods demanded = 0;
  Goods available = 0;
  Cents price = 0;
  Cents wage_paid = 0;

  /// A firm that is short gives each customer the same share of their order.
  [[nodiscard]] Goods delivered(Goods ordered) const {
    return demanded <= available || demanded <= 0 ? ordered : ordered * available / demanded;
  }
};

struct Firm {
  Goods output = 0;  ///< Of one worker in one tick.
  Goods stock = 0;
  std::int32_t ticks_fully_staffed = 0;
};

struct Staff {
  std::vector<Entity> households;
};

struct Customers {
  std::vector<Entity> households;
};

// Events

struct Application {
  Entity household;
  Entity firm;
};

struct Resignation {
  Entity household;
  Entity firm;
};

struct Layoff {
  Entity household;
};

struct NewCustomer {
  Entity household;
  Entity firm;
};

/// What is left of a failed firm goes to the bank.
struct Bankruptcy {
  Cents cash = 0;
};

// Resources

/// Takes in rents and profits, finances new firms, and shares the rest among all households.
struct Bank {
  Cents cash = 0;
  Cents dividend = 0;  ///< For each household, in this tick.
  std::uint32_t households = 0;
  std::uint32_t founded = 0;
  std::uint32_t bankrupt = 0;
};

/// Every firm, for households to pick from.
struct Directory {
  std::vector<Entity> firms;
};

/// The latest tick's trade, summed up. Layoffs, bankruptcies and foundings come after it.
struct Figures {
  Cents price = 0;  ///< The average paid.
  Cents wage = 0;   ///< The average paid.
  Goods sold = 0;
  std::uint32_t employed = 0;  ///< Those who worked.
  std::uint32_t firms = 0;     ///< Those that traded.
};

/// More sums of the latest tick's trade. No rule depends on them. They are kept only in a world
/// that has this resource, since a recording of release 0.1 has hashes without it.
struct Production {
  Goods goods = 0;
  Cents wage_bill = 0;
};

}  // namespace economy
