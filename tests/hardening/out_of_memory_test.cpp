// Each call is made again and again, with one allocation after another failing.
#include <gtest/gtest.h>
#include <inlay/io.hpp>
#include <inlay/spatial.hpp>

#include "support/allocations.hpp"

namespace {

using inlay::Entity;
using inlay::World;

struct Place {
  float x = 0;
};
struct Label {
  std::string text = std::string(40, 'x');
};
struct Cargo {
  std::array<int, 40> crates{};
};
struct Docked {};

const inlay::Schema& schema() {
  static const inlay::Schema types = [] {
    inlay::Schema all;
    all.add<Place, Label, Cargo, Docked>();
    return all;
  }();
  return types;
}

std::string text_of(const World& world) {
  return *inlay::save_bytes(world, schema(), {.format = inlay::SaveFormat::json});
}

/// A world, and a later state of it that has other blocks, kinds and columns.
struct Port {
  Port() {
    world.spawn_many(62, Place{});
    inlay::set_parent(world, world.spawn(Label{}), ship);
    world.set_resource(Label{});
    World other;
    other.restore(world.snapshot());
    other.destroy(ship);
    other.spawn_many(3, Place{}, Cargo{}, Docked{}, Label{});
    later = other.snapshot();
  }

  World world{inlay::WorldOptions{.checks = true}};
  Entity ship = world.spawn(Place{1});
  inlay::Snapshot later;
};

enum class Outcome { all_or_nothing, may_stop_midway };

template <class Call>
void fail_each_allocation(Call call, Outcome outcome = Outcome::all_or_nothing) {
  const auto text_after = [&](bool calls) {
    Port port;
    if (calls) call(port);
    return text_of(port.world);
  };
  const std::string before = text_after(false);
  const std::string after = text_after(true);

  std::size_t spared = 0;
  for (bool has_failed = true; has_failed; ++spared) {
    const std::size_t live = support::live_allocations();
    {
      Port port;
      bool threw = false;
      support::fail_allocation_after(spared);
      try {
        call(port);
      } catch (const std::bad_alloc&) {
        threw = true;
      } catch (const inlay::Error&) {
        threw = true;
      }
      has_failed = support::stop_failing_allocations();
      if (!threw || outcome == Outcome::all_or_nothing) {
        ASSERT_EQ(text_of(port.world), threw ? before : after) << "allocation " << spared;
      }
      if (threw && outcome == Outcome::all_or_nothing) {
        call(port);
        ASSERT_EQ(text_of(port.world), after) << "after allocation " << spared;
      }
      World copy;
      copy.restore(port.world.snapshot());
      ASSERT_EQ(text_of(copy), text_of(port.world)) << "allocation " << spared;
      ASSERT_EQ(port.world.query<>().count(), port.world.size());
    }
    ASSERT_EQ(support::live_allocations(), live) << "allocation " << spared;
  }
  EXPECT_GT(spared, 2U);
}

TEST(OutOfMemory, SpawnsNothing) {
  fail_each_allocation([](Port& port) { port.world.spawn(Place{}, Label{}, Cargo{}, Docked{}); });
  fail_each_allocation([](Port& port) { port.world.spawn_many(5000, Docked{}); });
  fail_each_allocation([](Port& port) { port.world.spawn_many(70, Place{}, Label{}, Cargo{}); });
  fail_each_allocation([](Port& port) {
    port.world.build("a name too long to be stored in place").with(Label{}).spawn();
  });
}

TEST(OutOfMemory, SetsNothing) {
  fail_each_allocation([](Port& port) { port.world.set(port.ship, Cargo{}); });
  fail_each_allocation([](Port& port) { port.world.set(port.ship, Docked{}); });
  fail_each_allocation([](Port& port) { port.world.set(port.ship, Label{}); });
}

TEST(OutOfMemory, StopsCommandsWithTheWorldWhole) {
  fail_each_allocation(
      [](Port& port) {
        inlay::Commands commands(port.world);
        commands.spawn(Label{}, Cargo{}).then([&](World& world, Entity born) {
          inlay::set_parent(world, born, port.ship);
        });
        commands.set(port.ship, Label{});
        commands.destroy(port.ship);
        commands.apply();
      },
      Outcome::may_stop_midway);
}

TEST(OutOfMemory, SpoilsNoSnapshot) {
  fail_each_allocation([](Port& port) { static_cast<void>(port.world.snapshot()); });
}

TEST(OutOfMemory, RestoresNothing) {
  fail_each_allocation([](Port& port) { port.world.restore(port.later); });
}

TEST(OutOfMemory, LeavesAGridToCatchUpAtTheNextLookup) {
  using Cell = std::array<int, 2>;
  using Moorings = inlay::Grid<Cell, inlay::With<Docked>>;
  std::size_t spared = 0;
  for (bool has_failed = true; has_failed; ++spared) {
    World world;
    world.set_resource(inlay::GridSpace<Cell>{.size = {140, 140}});
    for (int i = 0; i < 300; ++i) world.spawn(Cell{i % 50, 0}, Docked{});
    support::fail_allocation_after(spared);
    try {
      static_cast<void>(Moorings(world).count({}));
      has_failed = support::stop_failing_allocations();
    } catch (const std::bad_alloc&) {
      has_failed = support::stop_failing_allocations();
    }
    for (int x = 0; x < 50; ++x) ASSERT_EQ(Moorings(world).count({x, 0}), 6) << spared;
  }
  EXPECT_GT(spared, 50);
}

TEST(OutOfMemory, LoadsNothing) {
  World later;
  later.restore(Port().later);
  for (const std::string& save : {*inlay::save_bytes(later, schema()), text_of(later)}) {
    fail_each_allocation(
        [&](Port& port) { inlay::load_bytes(port.world, schema(), save).value(); });
  }
}

}  // namespace
