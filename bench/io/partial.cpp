// Saving one entity, and merging it, cost the same in a world of any size.
#include <inlay/io.hpp>

#include "core/scene.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

/// A world whose last entity is the one to save.
struct WorldToSaveFrom {
  explicit WorldToSaveFrom(const Trial& trial) {
    schema.add<Position, Velocity>();
    options.only = {world.spawn_many(trial.entities(), Position{1, 2}, Velocity{3, 4}).back()};
  }

  [[nodiscard]] std::string save_one() const { return *inlay::save_bytes(world, schema, options); }

  inlay::Schema schema;
  inlay::World world;
  inlay::SaveOptions options{.compress = false};
};

/// `call` returns a number for the checksum.
template <class Call>
void time_partial_calls(Trial& trial, Call call) {
  const std::size_t calls = trial.quick() ? 2 : 50;
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      for (std::size_t i = 0; i < calls; ++i) trial.check(call());
    });
    trial.end_sample(calls);
  }
}

void save_one_entity(Trial& trial) {
  const WorldToSaveFrom source(trial);
  time_partial_calls(trial, [&] { return source.save_one().size(); });
}

void merge_one_entity(Trial& trial) {
  WorldToSaveFrom source(trial);
  const std::string bytes = source.save_one();
  time_partial_calls(
      trial, [&] { return inlay::merge_bytes(source.world, source.schema, bytes)->size(); });
}

void weigh_one_entity(Trial& trial) {
  trial.record(static_cast<double>(WorldToSaveFrom(trial).save_one().size()));
}

const Registration io_partial([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"save-one", "saving a world's last entity to memory, uncompressed", "ns per save"},
       {"merge-one", "merging that save into the world", "ns per merge"},
       {"save-one-bytes", "the size of that save", "bytes"}});
  catalog.entries.insert(catalog.entries.end(), {{"save-one", "inlay", save_one_entity},
                                                 {"merge-one", "inlay", merge_one_entity},
                                                 {"save-one-bytes", "inlay", weigh_one_entity}});
  for (const char* scenario : {"save-one", "merge-one", "save-one-bytes"}) {
    catalog.targets.push_back({scenario, Goal::grows, 1.5, {}, 1'000'000});
  }
});

}  // namespace
}  // namespace bench
