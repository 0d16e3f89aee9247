// What the schedule and its events cost on one thread.

#include <inlay/schedule.hpp>

#include "core/scene.hpp"
#include "harness/catalog.hpp"
#include "schedule/events.hpp"

namespace bench {
namespace {

using inlay::Query;

// The four systems of the frame scenario.

void moving(Query<Position, const Velocity> query) { query.each(move); }

void ageing(Query<Age> query) {
  query.each([](Age& age) { age.seconds += tick_seconds; });
}

void healing(Query<Health, const Age> query) {
  query.each([](Health& health, const Age& age) { health.points += age.seconds * 0.25F; });
}

void hurting(Query<Health, const Status> query) {
  query.each([](Health& health, const Status& status) { health.points -= status.damage; });
}

template <class Tick>
void time_frames(Trial& trial, Tick tick) {
  inlay::World world;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    const inlay::Entity entity = world.spawn(position_of(id), velocity_of(id), Health{100}, Age{0});
    if (id % 10 == 0) world.set(entity, status_of(id));
  }
  for (std::size_t sample = 0; sample < 8 * trial.samples(); ++sample) {
    trial.time([&] {
      for (std::size_t pass = 0; pass < trial.passes(); ++pass) tick(world);
    });
    trial.end_sample(trial.passes() * trial.entities());
  }
  world.each([&](const Position& place, const Health& health) { trial.check(place, health); });
}

void through_schedule(Trial& trial) {
  inlay::Schedule schedule;
  schedule.add("moving", moving);
  schedule.add("ageing", ageing);
  schedule.add("healing", healing);
  schedule.add("hurting", hurting);
  time_frames(trial, [&](inlay::World& world) { schedule.run(world, tick_seconds); });
}

void called_directly(Trial& trial) {
  time_frames(trial, [](inlay::World& world) {
    moving(world.query<Position, const Velocity>());
    ageing(world.query<Age>());
    healing(world.query<Health, const Age>());
    hurting(world.query<Health, const Status>());
  });
}

void send_and_read(Trial& trial) {
  inlay::World world;
  inlay::Schedule schedule({.max_backlog = trial.entities()});
  std::uint64_t total = 0;
  schedule.add("send", [&](inlay::EventWriter<Hit> writer) {
    const auto count = static_cast<std::uint32_t>(trial.entities());
    for (std::uint32_t id = 0; id < count; ++id) writer.send(hit_of(id));
  });
  schedule.add("read", [&](inlay::EventReader<Hit> reader) {
    for (const Hit& hit : reader) take_hit(total, hit);
  });
  time_events(trial, total, [&] { schedule.run(world, tick_seconds); });
}

const Registration schedule_overhead([](Catalog& catalog) {
  catalog.scenarios.push_back({.name = "scheduled",
                               .description = "the frame's four systems, run by a schedule",
                               .max_entities = 1'000'000});
  catalog.scenarios.push_back({.name = "events",
                               .description = "queueing events, and then reading them",
                               .unit = "ns per event",
                               .max_entities = 1'000'000});
  catalog.entries.push_back({"scheduled", "inlay", through_schedule});
  catalog.entries.push_back({"scheduled", "direct-calls", called_directly});
  catalog.entries.push_back({"events", "inlay", send_and_read});
  catalog.targets.push_back({"scheduled", Goal::within, 1.05, {"direct-calls"}});
  catalog.targets.push_back({"events", Goal::faster, 1, {"entt-dispatcher"}});
});

}  // namespace
}  // namespace bench
