#include <inlay/relation.hpp>

#include <unordered_map>

#include "core/choices.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

struct Serial {
  std::uint32_t number;
};

std::uint32_t serial_of(std::uint32_t id) { return id * 2654435761U; }

template <class Find>
void time_lookups(Trial& trial, Find find) {
  const Indices wanted = pick(trial.entities(), trial.entities());
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      std::uint64_t sum = 0;
      for (const std::uint32_t id : wanted) sum += find(serial_of(id)).bits();
      trial.check(sum);
    });
    trial.end_sample(wanted.size());
  }
}

void with_index(Trial& trial) {
  inlay::World world;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) world.spawn(Serial{serial_of(id)});
  const inlay::UniqueIndex<Serial, &Serial::number> index(world);
  time_lookups(trial, [&](std::uint32_t number) { return index.find(number); });
}

void with_map(Trial& trial) {
  inlay::World world;
  std::unordered_map<std::uint32_t, inlay::Entity> map;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    map.emplace(serial_of(id), world.spawn(Serial{serial_of(id)}));
  }
  time_lookups(trial, [&](std::uint32_t number) { return map.find(number)->second; });
}

const Registration relation_index([](Catalog& catalog) {
  catalog.scenarios.push_back({"index", "finding an entity by a value, in random order",
                               "ns per lookup", "inlay", 1'000'000});
  catalog.entries.push_back({"index", "inlay", with_index});
  catalog.entries.push_back({"index", "unordered-map", with_map});
  catalog.targets.push_back({"index", Goal::within, 2, {"unordered-map"}});
});

}  // namespace
}  // namespace bench
