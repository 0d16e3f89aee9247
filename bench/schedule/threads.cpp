// What threads gain and cost. The subject of each scenario is the side with two.

#include <inlay/schedule.hpp>

#include <cmath>
#include <string>

#include "core/scene.hpp"
#include "economy/economy.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

void time_ticks(Trial& trial, inlay::Schedule& schedule, inlay::World& world, std::size_t ticks,
                std::size_t units_per_tick) {
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      for (std::size_t tick = 0; tick < ticks; ++tick) schedule.run(world, tick_seconds);
    });
    trial.end_sample(ticks * units_per_tick);
  }
}

void orbit(inlay::Query<Position, Velocity> bodies) {
  bodies.par_each([](Position& position, Velocity& velocity) {
    for (int step = 0; step < 16; ++step) {
      const float square = position.x * position.x + position.y * position.y + 1;
      const float pull = 1000 / (square * std::sqrt(square));
      velocity = {velocity.x - position.x * pull, velocity.y - position.y * pull};
      move(position, velocity);
    }
  });
}

template <std::size_t Threads>
void compute(Trial& trial) {
  inlay::World world;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    world.spawn(position_of(id), velocity_of(id));
  }
  inlay::Schedule schedule({.threads = Threads});
  schedule.add("orbit", orbit);
  time_ticks(trial, schedule, world, trial.passes(), trial.entities());
  world.each([&](const Position& place, const Velocity& speed) { trial.check(place, speed); });
}

template <std::size_t Threads>
void run_economy(Trial& trial) {
  inlay::World world = economy::new_economy({static_cast<std::uint32_t>(trial.entities())});
  inlay::Schedule rules = economy::make_rules(Threads);
  time_ticks(trial, rules, world, trial.passes(), trial.entities());
  world.each(
      [&](inlay::Entity agent, const economy::Wallet& wallet) { trial.check(agent, wallet); });
}

template <std::size_t Number>
struct Counter {
  std::uint32_t value = 0;
};

/// No two of them conflict, so all could run side by side.
template <std::size_t Threads>
void tiny_systems(Trial& trial) {
  inlay::World world;
  inlay::Schedule schedule({.threads = Threads});
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (world.set_resource(Counter<I>{}), ...);
    (schedule.add(std::to_string(I), [](inlay::Res<Counter<I>> counter) { ++counter->value; }),
     ...);
    time_ticks(trial, schedule, world, 2000, sizeof...(I));
    trial.check(world.resource<Counter<I>>()...);
  }(std::make_index_sequence<50>{});
}

const Registration schedule_threads([](Catalog& catalog) {
  const std::string two = "2-threads";
  const std::string one = "1-thread";
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"compute", "one par_each that is bound by arithmetic", "ns per entity", two, 1'000'000},
       {"economy", "a tick of the economy demo", "ns per agent", two, 1'000'000},
       {"tiny", "50 systems that each add one to a resource", "ns per system", two, any_size,
        false}});
  catalog.entries.insert(catalog.entries.end(), {{"compute", two, compute<2>},
                                                 {"compute", one, compute<1>},
                                                 {"economy", two, run_economy<2>},
                                                 {"economy", one, run_economy<1>},
                                                 {"tiny", two, tiny_systems<2>},
                                                 {"tiny", one, tiny_systems<1>}});
  catalog.targets.insert(catalog.targets.end(), {{"compute", Goal::faster, 1.7, {one}},
                                                 {"economy", Goal::faster, 1.7, {one}},
                                                 {"economy", Goal::faster, 1.7, {one}, 1'000'000},
                                                 {"tiny", Goal::within, 1.2, {one}, 1}});
});

}  // namespace
}  // namespace bench
