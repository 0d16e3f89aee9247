// Whether a timeline stays within its budget when most of its memory is heap that values own.

#include <inlay/history.hpp>
#include <inlay/relation.hpp>
#include <inlay/schedule.hpp>

#include "harness/catalog.hpp"
#include "harness/heap.hpp"

namespace bench {
namespace {

struct Besieges {};
struct Dispatch {
  std::uint64_t number = 0;
};

}  // namespace
}  // namespace bench

template <>
struct inlay::Traits<bench::Besieges> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};

namespace bench {
namespace {

/// Runs a timeline until it has used its budget several times over. The figure is the heap that
/// this adds, or else what the timeline has `Counted`.
template <bool Counted>
void weigh_against_budget(Trial& trial, inlay::World& world, const inlay::Step& step) {
  constexpr std::size_t budget = std::size_t{16} << 20;
  const std::size_t before = heap_bytes();
  inlay::Timeline timeline(world, step, {.max_bytes = budget});
  for (int tick = trial.quick() ? 20 : 2000; tick > 0; --tick) timeline.advance();
  trial.record(static_cast<double>(Counted ? timeline.bytes() : heap_bytes() - before) / budget);
  trial.check(timeline.first_tick(), timeline.last_tick());
}

/// Each tick relinks one source, so each snapshot copies the target's list of them all.
template <bool Counted>
void weigh_links(Trial& trial) {
  inlay::World world;
  const inlay::Entity castle = world.spawn();
  inlay::Entity soldier;
  for (std::size_t count = 0; count < trial.entities() / 2; ++count)
    inlay::link<Besieges>(world, soldier = world.spawn(), castle);
  weigh_against_budget<Counted>(trial, world, [=](inlay::World& same) {
    inlay::unlink<Besieges>(same, soldier);
    inlay::link<Besieges>(same, soldier, castle);
  });
}

/// Each tick sends one event, so each snapshot copies all that wait for the paused reader.
template <bool Counted>
void weigh_backlog(Trial& trial) {
  inlay::World world;
  inlay::Schedule rules;
  rules.add("send", [](inlay::EventWriter<Dispatch> dispatches) { dispatches.send({}); });
  const inlay::System reader = rules.add("read", [](inlay::EventReader<Dispatch>) {});
  rules.run(world, 1);
  reader.pause();
  for (std::uint64_t number = 0; number < trial.entities() / 2; ++number)
    world.send(Dispatch{number});
  rules.run(world, 1);
  weigh_against_budget<Counted>(trial, world, [&](inlay::World& same) { rules.run(same, 1); });
}

const Registration history_budget([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"timeline-links", "the heap of a full timeline, with half as many links to one target",
        "share of max_bytes", "inlay", 100'000},
       {"timeline-backlog", "the same, with half as many events waiting for a paused reader",
        "share of max_bytes", "inlay", 100'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"timeline-links", "inlay", weigh_links<false>},
                          {"timeline-links", "counted", weigh_links<true>},
                          {"timeline-backlog", "inlay", weigh_backlog<false>},
                          {"timeline-backlog", "counted", weigh_backlog<true>}});
  for (const char* name : {"timeline-links", "timeline-backlog"}) {
    catalog.targets.push_back({name, Goal::grows, 1.5, {}, 10'000});
    catalog.targets.push_back({name, Goal::within, 1.1, {"counted"}});
  }
});

}  // namespace
}  // namespace bench
