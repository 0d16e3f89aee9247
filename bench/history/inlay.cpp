#include <inlay/history.hpp>

#include "core/scene.hpp"
#include "harness/catalog.hpp"
#include "harness/heap.hpp"
#include "swarm/game.hpp"

namespace bench {
namespace {

constexpr std::uint64_t ticks_rolled_back = 8;

/// Each sample takes the game 8 ticks on, and times either those ticks or their rerun.
template <bool Rerun>
void time_swarm_ticks(Trial& trial) {
  inlay::World world = swarm::new_game({static_cast<std::uint32_t>(trial.entities())});
  inlay::Schedule rules = swarm::make_rules();
  const inlay::Step step = [&](inlay::World& same) { rules.run(same, swarm::tick_seconds); };
  std::optional<inlay::Timeline> timeline;
  if (Rerun) timeline.emplace(world, step, inlay::TimelineOptions{.max_ticks = ticks_rolled_back});

  for (std::size_t sample = 0; sample < 2 * trial.samples(); ++sample) {
    for (std::uint64_t tick = 0; tick < ticks_rolled_back; ++tick) {
      const inlay::Inputs inputs = inlay::Inputs().set_resource(swarm::autopilot(world));
      Rerun ? timeline->advance(inputs) : trial.time([&] { inputs.apply(world), step(world); });
    }
    if (Rerun) trial.time([&] { timeline->rerun(timeline->tick() - ticks_rolled_back); });
    trial.end_sample(ticks_rolled_back * trial.entities());
  }
  trial.check(inlay::hash(world, swarm::schema()));
}

struct Movers : inlay::World {
  using Handle = inlay::Entity;

  explicit Movers(std::size_t count) : handles(populate(*this, count)) {}

  /// Changes both components of the next of `parts` stretches.
  void write_stretch(std::size_t parts) {
    const std::size_t length = handles.size() / parts;
    for (const Handle entity : std::span(handles).subspan(writes++ % parts * length, length)) {
      ++edit<Position>(entity).x;
      ++edit<Velocity>(entity).y;
    }
  }

  std::vector<Handle> handles;
  std::size_t writes = 0;
};

template <bool Kept>
void time_hashes(Trial& trial) {
  inlay::Schema schema;
  schema.add<Position, Velocity>();
  Movers world(trial.entities());
  inlay::Hasher hasher(world, schema);
  for (std::size_t sample = 0; sample < 2 * trial.samples(); ++sample) {
    for (std::size_t pass = 0; pass < trial.passes(); ++pass) {
      world.write_stretch(100);
      trial.time([&] { trial.check(Kept ? hasher.hash() : inlay::hash(world, schema)); });
    }
    trial.end_sample(trial.passes() * trial.entities());
  }
}

/// The heap that each tick adds, when it changes one of `Parts` stretches.
template <std::size_t Parts>
void weigh_timeline(Trial& trial) {
  constexpr std::size_t ticks = 100;
  Movers world(trial.entities());
  inlay::Timeline timeline(world, {}, {.max_bytes = SIZE_MAX});
  const std::size_t before = heap_bytes();
  for (std::size_t tick = 0; tick < ticks; ++tick) {
    world.write_stretch(Parts);
    timeline.checkpoint();
  }
  trial.record(static_cast<double>(heap_bytes() - before) /
               static_cast<double>(ticks * trial.entities()));
  timeline.go_to(0);
  check_movers(trial, world, world.handles);
}

const Registration history_inlay([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"rollback", "going back 8 ticks of swarm and running them again, with snapshots",
        "ns per entity and tick", "inlay", 1'000'000},
       {"rehash", "a kept hash, after one stretch of 1% was written", "ns per entity", "inlay",
        1'000'000},
       {"timeline-bytes", "the heap that a tick adds to a timeline when 1% was written",
        "bytes per entity and tick", "inlay", 100'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"rollback", "inlay", time_swarm_ticks<true>},
                          {"rollback", "plain-ticks", time_swarm_ticks<false>},
                          {"rehash", "inlay", time_hashes<true>},
                          {"rehash", "full-hash", time_hashes<false>},
                          {"timeline-bytes", "inlay", weigh_timeline<100>},
                          {"timeline-bytes", "10%-written", weigh_timeline<10>},
                          {"timeline-bytes", "all-written", weigh_timeline<1>}});
  for (const std::size_t entities : {10'000U, 100'000U}) {
    catalog.targets.push_back({"rollback", Goal::within, 2, {"plain-ticks"}, entities});
    catalog.targets.push_back({"rehash", Goal::within, 0.05, {"full-hash"}, entities});
  }
});

}  // namespace
}  // namespace bench
