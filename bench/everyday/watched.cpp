// What it costs to write a type that a Changed filter or an index watches.

#include <inlay/relation.hpp>
#include <inlay/schedule.hpp>

#include "core/inlay_world.hpp"
#include "everyday/changes.hpp"
#include "harness/catalog.hpp"

namespace bench::everyday {
namespace {

void react_to_edits(Trial& trial) {
  InlayWorld world;
  const Handles<InlayWorld> handles = populate(world, trial.entities());
  std::uint64_t noticed = 0;
  inlay::Schedule schedule;
  schedule.add("notice", [&](inlay::Query<const Position, inlay::Changed<Position>> moved) {
    std::uint64_t sum = 0;
    moved.each([&](const Position& position) { notice(sum, position); });
    noticed = sum;
  });
  // On a system's first run, everything is new.
  schedule.run(world.inner(), tick_seconds);
  time_changes(
      trial, handles, [&](inlay::Entity entity) { nudge(world.edit<Position>(entity)); },
      [&](std::uint64_t& sum) {
        schedule.run(world.inner(), tick_seconds);
        sum += noticed;
      });
}

/// Times the dense query alone. Before each pass, `catch_up` lets the watcher see the last one.
void time_writer(Trial& trial, InlayWorld& world, const std::function<void()>& catch_up) {
  const Handles<InlayWorld> handles = populate(world, trial.entities());
  const auto movers = world.query<Position, const Velocity>();
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    for (std::size_t pass = 0; pass < trial.passes(); ++pass) {
      catch_up();
      trial.time([&] { movers.each(move); });
    }
    trial.end_sample(trial.passes() * handles.size());
  }
  check_movers(trial, world, handles);
}

template <class... Filters>
void write_beside_reader(Trial& trial) {
  InlayWorld world;
  inlay::Schedule schedule;
  schedule.add("count",
               [&](inlay::Query<const Position, Filters...> moved) { trial.check(moved.count()); });
  time_writer(trial, world, [&] { schedule.run(world.inner(), tick_seconds); });
}

int tile_of(const Position& position) {
  return static_cast<int>(position.y) / 8 * 4096 + static_cast<int>(position.x) / 8;
}

void write_indexed(Trial& trial) {
  InlayWorld world;
  const inlay::Index<Position, tile_of> tiles(world.inner());
  time_writer(trial, world, [&] { static_cast<void>(tiles.contains(0)); });
}

void write_unindexed(Trial& trial) {
  InlayWorld world;
  time_writer(trial, world, [] {});
}

const Registration everyday_watched([](Catalog& catalog) {
  catalog.entries.insert(
      catalog.entries.end(),
      {{"changed", "inlay", react_to_edits},
       {"changed-writer", "inlay", write_beside_reader<inlay::Changed<Position>>},
       {"changed-writer", "unwatched", write_beside_reader<>},
       {"indexed", "inlay", write_indexed},
       {"indexed", "no-index", write_unindexed}});
});

}  // namespace
}  // namespace bench::everyday
