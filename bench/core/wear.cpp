// What holes in blocks, and a long life, do to Inlay's own loops and memory.
#include <inlay/core.hpp>

#include <random>

#include "core/iteration.hpp"
#include "harness/catalog.hpp"
#include "harness/heap.hpp"

namespace bench {
namespace {

/// With holes, the entities are a random `Percent` of those that were spawned.
template <std::size_t Percent, bool WithHoles>
void iterate_survivors(Trial& trial) {
  const std::vector<bool> survives = pick_flags(trial.entities(), trial.entities() * 100 / Percent);
  inlay::World world;
  std::vector<inlay::Entity> doomed;
  for (std::uint32_t id = 0; id < survives.size(); ++id) {
    if (!WithHoles && !survives[id]) continue;
    const inlay::Entity entity = world.spawn(position_of(id), velocity_of(id));
    if (!survives[id]) doomed.push_back(entity);
  }
  for (const inlay::Entity entity : doomed) world.destroy(entity);
  time_move(trial, world, trial.entities());
}

/// In each tick, a random 1% die, and then come back as any of four kinds.
inlay::World churned(const Trial& trial, std::size_t ticks) {
  inlay::World world;
  std::minstd_rand random;
  const auto spawn = [&](std::uint32_t seat) {
    const auto as = [&](auto gear) {
      return world.spawn(position_of(seat), velocity_of(seat), gear);
    };
    const auto kind = random() % 4;
    return kind == 0   ? as(Gear<0>{})
           : kind == 1 ? as(Gear<1>{})
           : kind == 2 ? as(Gear<2>{})
                       : as(Gear<3>{});
  };
  std::vector<inlay::Entity> seats(trial.entities());
  for (std::uint32_t seat = 0; seat < seats.size(); ++seat) seats[seat] = spawn(seat);
  std::vector<std::uint32_t> emptied;
  for (std::size_t tick = 0; tick < (trial.quick() ? ticks / 100 : ticks); ++tick) {
    for (emptied.clear(); emptied.size() < seats.size() / 100;) {
      const auto seat = static_cast<std::uint32_t>(random() % seats.size());
      if (world.destroy(seats[seat])) emptied.push_back(seat);
    }
    for (const std::uint32_t seat : emptied) seats[seat] = spawn(seat);
  }
  return world;
}

template <std::size_t Ticks>
void iterate_churned(Trial& trial) {
  inlay::World world = churned(trial, Ticks);
  time_move(trial, world, trial.entities());
}

template <std::size_t Ticks>
void weigh_churned(Trial& trial) {
  const std::size_t before = heap_bytes();
  const inlay::World world = churned(trial, Ticks);
  trial.record(static_cast<double>(heap_bytes() - before) / static_cast<double>(trial.entities()));
  world.each([&](const Position& position) { trial.check(position); });
}

template <bool Shrinks>
void weigh_cleared(Trial& trial) {
  const std::size_t before = heap_bytes();
  inlay::World world;
  world.spawn_many(trial.entities(), Position{}, Velocity{});
  world.clear();
  if (Shrinks) world.shrink_to_fit();
  trial.record(static_cast<double>(heap_bytes() - before) / static_cast<double>(trial.entities()));
  trial.check(world.spawn(Position{}).bits());
}

const Registration core_wear([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"fill-95", "the dense query, after a random 5% were destroyed", "ns per entity", "inlay",
        1'000'000},
       {"fill-50", "the dense query, after a random half were destroyed", "ns per entity", "inlay",
        1'000'000},
       {"churn", "the dense query, after 100,000 ticks that each replaced 1%", "ns per entity",
        "inlay", 100'000},
       {"churn-bytes", "the heap that such a world takes", "bytes per entity", "inlay", 100'000},
       {"shrunk-bytes", "the heap that stays after clear and shrink_to_fit", "bytes per entity"}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"fill-95", "inlay", iterate_survivors<95, true>},
                          {"fill-95", "full-blocks", iterate_survivors<95, false>},
                          {"fill-50", "inlay", iterate_survivors<50, true>},
                          {"fill-50", "full-blocks", iterate_survivors<50, false>},
                          {"churn", "inlay", iterate_churned<100'000>},
                          {"churn", "fresh", iterate_churned<0>},
                          {"churn-bytes", "inlay", weigh_churned<100'000>},
                          {"churn-bytes", "after-1000-ticks", weigh_churned<1000>},
                          {"shrunk-bytes", "inlay", weigh_cleared<true>},
                          {"shrunk-bytes", "clear-alone", weigh_cleared<false>}});
  catalog.targets.insert(catalog.targets.end(),
                         {{"fill-95", Goal::within, 2, {"full-blocks"}},
                          {"fill-50", Goal::within, 3, {"full-blocks"}},
                          {"churn", Goal::within, 1.3, {"fresh"}},
                          {"churn-bytes", Goal::within, 1.05, {"after-1000-ticks"}}});
});

}  // namespace
}  // namespace bench
