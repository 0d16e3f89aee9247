// The Python package, against the same work in C++ and against copying memory. Python's sides are
// in sides.py, which prints a figure and a checksum.

#include <inlay/history.hpp>

#include <sstream>
#include <stdexcept>
#include <string>

#include "economy/economy.hpp"
#include "flock/flock.hpp"
#include "harness/catalog.hpp"
#include "harness/process.hpp"

namespace bench {
namespace {

constexpr std::size_t ticks_in_a_sample = 4;

/// As many for Python as for C++.
std::size_t samples_of(const Trial& trial) { return trial.quick() ? 1 : 7; }

/// What keep_freed_memory does, for a program that is yet to start.
constexpr const char* reuse_freed_memory =
    "GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0xffffffffffffffff";

/// Otherwise malloc learns to keep arrays of up to 32 MiB.
constexpr const char* map_each_array = "GLIBC_TUNABLES=glibc.malloc.mmap_threshold=131072";

void run_in_python(Trial& trial, const char* function, bool fresh_heap) {
  std::istringstream output(output_of(
      {"env", fresh_heap ? map_each_array : reuse_freed_memory, "PYTHONPATH=" BENCH_PYTHON_PATH,
       BENCH_PYTHON, BENCH_PYTHON_SIDES, function, std::to_string(trial.entities()),
       std::to_string(samples_of(trial)), std::to_string(ticks_in_a_sample)}));
  double figure = 0;
  std::uint64_t checksum = 0;
  if (!(output >> figure >> checksum)) throw std::runtime_error("sides.py printed no result");
  trial.record(figure);
  trial.check(checksum);
}

void spawn_many_in_cpp(Trial& trial) {
  struct Position {
    float x, y;
  };
  struct Velocity {
    float x, y;
  };
  std::uint64_t sum = 0;
  for (std::size_t sample = 0; sample < samples_of(trial); ++sample) {
    inlay::World world;
    std::vector<inlay::Entity> born;
    trial.time([&] { born = world.spawn_many(trial.entities(), Position{1, 2}, Velocity{3, 4}); });
    trial.end_sample(trial.entities());
    sum = 0;
    world.each([&](const Position& position, const Velocity& velocity) {
      sum += static_cast<std::uint64_t>(position.x + position.y + velocity.x + velocity.y);
    });
  }
  trial.check(sum);
}

void step_in_cpp(Trial& trial, inlay::World world, inlay::Schedule rules, float dt,
                 const inlay::Schema& schema) {
  rules.run(world, dt);
  for (std::size_t sample = 0; sample < samples_of(trial); ++sample) {
    trial.time([&] {
      for (std::size_t tick = 0; tick < ticks_in_a_sample; ++tick) rules.run(world, dt);
    });
    trial.end_sample(ticks_in_a_sample * trial.entities());
  }
  trial.check(inlay::hash(world, schema));
}

void flock_in_cpp(Trial& trial) {
  step_in_cpp(trial, flock::new_flock({static_cast<std::uint32_t>(trial.entities())}),
              flock::make_rules(1), flock::tick_seconds, flock::schema());
}

void economy_in_cpp(Trial& trial) {
  step_in_cpp(trial, economy::new_economy({static_cast<std::uint32_t>(trial.entities())}),
              economy::make_rules(1), 1, economy::schema());
}

// The ways in which a side runs one of the functions of sides.py
#define REUSING(function) [](Trial& trial) { run_in_python(trial, function, false); }
#define FRESH(function) [](Trial& trial) { run_in_python(trial, function, true); }

const Registration python_scenarios([](Catalog& catalog) {
  constexpr const char* per_entity = "ns per entity";
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"to-numpy", "a component of two floats, copied into an array", per_entity, "python"},
       {"to-numpy-cold", "the same in new memory, with its page faults", per_entity, "python"},
       {"to-numpy-bytes", "the most memory that this takes", "bytes per entity", "python"},
       {"numpy-spawn", "spawning with two components, from four arrays", per_entity, "python"},
       {"python-flock", "ticks of flock, with a call for each", "ns per bird", "python", 1'000'000},
       {"python-economy", "the same for economy", "ns per agent", "python", 1'000'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"to-numpy", "python", REUSING("to_numpy")},
                          {"to-numpy", "memcpy", REUSING("copy")},
                          {"to-numpy-cold", "python", FRESH("to_numpy")},
                          {"to-numpy-cold", "memcpy", FRESH("copy")},
                          {"to-numpy-bytes", "python", FRESH("to_numpy_bytes")},
                          {"to-numpy-bytes", "memcpy", FRESH("copy_bytes")},
                          {"numpy-spawn", "python", REUSING("spawn_from_float32")},
                          {"numpy-spawn", "from-float64", REUSING("spawn_from_float64")},
                          {"numpy-spawn", "spawn-many", spawn_many_in_cpp},
                          {"python-flock", "python", REUSING("step_flock")},
                          {"python-flock", "c++", flock_in_cpp},
                          {"python-economy", "python", REUSING("step_economy")},
                          {"python-economy", "c++", economy_in_cpp}});
  catalog.targets.insert(catalog.targets.end(),
                         {{"to-numpy", Goal::within, 3, {"memcpy"}, 10'000'000},
                          {"to-numpy-cold", Goal::within, 3, {"memcpy"}, 10'000'000},
                          {"to-numpy-bytes", Goal::within, 1.05, {"memcpy"}, 10'000'000},
                          {"numpy-spawn", Goal::within, 2, {"spawn-many"}},
                          {"numpy-spawn", Goal::within, 2, {"spawn-many"}, 10'000'000},
                          {"python-flock", Goal::within, 1.05, {"c++"}},
                          {"python-economy", Goal::within, 1.05, {"c++"}}});
});

#undef REUSING
#undef FRESH

}  // namespace
}  // namespace bench
