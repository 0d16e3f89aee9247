#pragma once

// A household writes only its own components, and so does a firm. Each reads what the other
// publishes, so both sides of a payment work out the same sum, and the big loops run in parallel.
// The few dealings that need a decision between rivals go through events.

#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>

#include "economy/components.hpp"
#include "economy/parameters.hpp"

namespace economy {

using inlay::EventReader;
using inlay::EventWriter;
using inlay::Query;
using inlay::Random;
using inlay::Res;
using inlay::Time;
using inlay::With;

/// Keeps the systems' random streams apart.
enum Purpose : std::uint8_t { shopping, job_hunting, managing };

/// The world of a recording of release 0.1 has no Parameters, and adding them would change its
/// hashes.
using OptionalParameters = std::optional<Res<const Parameters>>;

inline const Parameters& or_defaults(const Parameters* given) {
  static constexpr Parameters defaults;
  return given != nullptr ? *given : defaults;
}

inline const Parameters& or_defaults(const OptionalParameters& given) {
  return or_defaults(given ? &**given : nullptr);
}

/// A number of cents, goods or workers times a factor, rounded toward zero. The factor is taken to
/// nine decimals, so that 100 times 0.29 is 29, where a plain product of doubles would give 28.
inline std::int64_t times(std::int64_t amount, double factor) {
  return static_cast<std::int64_t>(static_cast<double>(amount) * std::round(factor * 1e9) / 1e9);
}

/// For a field that the rules divide by. They keep it positive, but an edit from outside may not.
inline std::int64_t positive(std::int64_t value, const char* field) {
  if (value <= 0) throw std::runtime_error(std::string(field) + " must be positive.");
  return value;
}

// households.cpp

/// Orders goods with a share of the household's cash, and now and then tries a cheaper shop.
void shop(Query<Order, const Wallet> households, Query<const Offer, const Dealings> firms,
          Res<const Directory> directory, OptionalParameters given, Res<const Random> random,
          Res<const Time> time, EventWriter<NewCustomer> new_customers);

/// The unemployed apply for vacancies, and a few of the employed quit.
void seek_work(Query<Job> households, Query<const Offer> firms, Res<const Directory> directory,
               OptionalParameters given, Res<const Random> random, Res<const Time> time,
               EventWriter<Application> applications, EventWriter<Resignation> resignations);

/// Pays for goods, and takes in wages and the dividend.
void settle(Query<Wallet, const Order, const Job> households, Query<const Dealings> firms,
            Res<const Bank> bank);

void lose_jobs(EventReader<Layoff> layoffs, Query<Job> households);

// firms.cpp

void welcome(EventReader<NewCustomer> new_customers, Query<Customers> firms);

/// Lets go those who have quit, and fills vacancies in the order of application.
void hire(EventReader<Resignation> resignations, EventReader<Application> applications,
          Query<Offer, Staff> firms, Query<Job> households);

/// Produces, sells, and pays wages, rent and profits.
void trade(Query<Firm, Wallet, Dealings, const Staff, Customers, const Offer> firms,
           Query<const Order> buyers, OptionalParameters given, Res<Bank> bank,
           Res<Figures> figures, std::optional<Res<Production>> production);

/// Sets prices, wages and staff by how stock compares with demand, or goes bankrupt.
void manage(Query<Firm, Offer, Staff, const Wallet, const Dealings> firms, OptionalParameters given,
            Res<const Random> random, Res<const Time> time, EventWriter<Layoff> layoffs,
            EventWriter<Bankruptcy> bankruptcies, inlay::Commands& commands);

// bank.cpp

void pay_dividend(Res<Bank> bank, Res<const Figures> figures, OptionalParameters given);
void wind_up(EventReader<Bankruptcy> bankruptcies, Res<Bank> bank);

/// Finances new firms, more readily the fewer there are.
void found_firms(inlay::World& world);

void list_firms(Query<With<Firm>> firms, Res<Directory> directory);

/// Spawns a firm with no staff and no customers.
Entity spawn_firm(inlay::World& world, Cents cash, const Figures& market);

}  // namespace economy
