#include <utility>

#include "economy/systems.hpp"

namespace economy {

void shop(Query<Order, const Wallet> households, Query<const Offer, const Dealings> firms,
          Res<const Directory> directory, OptionalParameters given, Res<const Random> random,
          Res<const Time> time, EventWriter<NewCustomer> new_customers) {
  const Parameters& parameters = or_defaults(given);
  households.par_each([&](Entity household, Order& order, const Wallet& wallet) {
    Random dice = random->stream(household, time->tick, shopping);
    const Offer* offer = firms.try_get<Offer>(order.firm);
    const auto was_short = [&] {
      const Dealings& last = firms.get<Dealings>(order.firm);
      return last.available < last.demanded;
    };
    const bool leaving = offer == nullptr || (dice.chance(parameters.leave_chance) && was_short());
    if ((leaving || dice.chance(parameters.compare_chance)) && !directory->firms.empty()) {
      const Entity rival = dice.pick(directory->firms);
      const Offer& other = firms.get<Offer>(rival);
      if (rival != order.firm && (leaving || other.price < offer->price)) {
        order.firm = rival;
        offer = &other;
        new_customers.send({household, rival});
      }
    }
    const double budget = static_cast<double>(wallet.cash) / parameters.weeks_of_savings;
    order.goods =
        offer != nullptr ? static_cast<Cents>(budget) / positive(offer->price, "Offer.price") : 0;
  });
}

void seek_work(Query<Job> households, Query<const Offer> firms, Res<const Directory> directory,
               OptionalParameters given, Res<const Random> random, Res<const Time> time,
               EventWriter<Application> applications, EventWriter<Resignation> resignations) {
  const Parameters& parameters = or_defaults(given);
  households.par_each([&](Entity household, Job& job) {
    Random dice = random->stream(household, time->tick, job_hunting);
    if (firms.contains(job.firm)) {
      if (dice.chance(parameters.quit_chance)) {
        resignations.send({household, std::exchange(job.firm, {})});
      }
      return;
    }
    Entity best;
    Cents best_wage = 0;
    for (int asked = 0; asked < parameters.firms_asked && !directory->firms.empty(); ++asked) {
      const Entity firm = dice.pick(directory->firms);
      const Offer& offer = firms.get<Offer>(firm);
      if (offer.vacancies == 0 || offer.wage <= best_wage) continue;
      best = firm;
      best_wage = offer.wage;
    }
    if (best) applications.send({household, best});
  });
}

void settle(Query<Wallet, const Order, const Job> households, Query<const Dealings> firms,
            Res<const Bank> bank) {
  households.par_each([&](Wallet& wallet, const Order& order, const Job& job) {
    if (const Dealings* seller = firms.try_get<Dealings>(order.firm)) {
      wallet.cash -= seller->delivered(order.goods) * seller->price;
    }
    if (const Dealings* employer = firms.try_get<Dealings>(job.firm)) {
      wallet.cash += employer->wage_paid;
    }
    wallet.cash += bank->dividend;
  });
}

void lose_jobs(EventReader<Layoff> layoffs, Query<Job> households) {
  for (const Layoff& layoff : layoffs) households.edit<Job>(layoff.household).firm = {};
}

}  // namespace economy
