#include <inlay/io.hpp>

#include "harness/heap.hpp"
#include "io/saving.hpp"

namespace bench {
namespace {

struct SavedWorld : inlay::World {
  using Handle = inlay::Entity;
};

inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Position, Velocity, Health>();
  return schema;
}

template <inlay::SaveFormat Format>
void round_trips(Trial& trial) {
  const inlay::Schema schema = make_schema();
  time_round_trips<SavedWorld>(trial, [&](const SavedWorld& from, SavedWorld& to) {
    inlay::load_bytes(to, schema, *inlay::save_bytes(from, schema, {Format, false})).value();
  });
}

/// The heap is weighed whenever progress is reported, which includes the end of each call.
void weigh_round_trip(Trial& trial) {
  const inlay::Schema schema = make_schema();
  SavedWorld world;
  const Handles<SavedWorld> handles = populate(world, trial.entities());
  SavedWorld loaded;
  const std::size_t before = heap_bytes();
  std::size_t most = before;
  const inlay::Progress weigh = [&](double) { most = std::max(most, heap_bytes()); };
  const std::string bytes =
      *inlay::save_bytes(world, schema, {.compress = false, .progress = weigh});
  inlay::load_bytes(loaded, schema, bytes, {.progress = weigh}).value();
  weigh(1);
  trial.record(static_cast<double>(most - before) / static_cast<double>(handles.size()));
  check_movers(trial, loaded, handles);
}

template <class Spawn>
void time_spawns(Trial& trial, Spawn spawn) {
  for (std::size_t sample = 0; sample < 4 * trial.samples(); ++sample) {
    SavedWorld world;
    Handles<SavedWorld> handles;
    trial.time([&] { handles = spawn(world); });
    trial.end_sample(handles.size());
    check_movers(trial, world, handles);
  }
}

void spawn_from_blueprint(Trial& trial) {
  inlay::Blueprints blueprints(make_schema());
  blueprints
      .add_text(
          R"({"name": "rock", "components": {"Position": [1, 2], "Velocity": [3, 4], "Health": [5]}})")
      .value();
  time_spawns(trial, [&](SavedWorld& world) {
    return blueprints.spawn_many(world, "rock", trial.entities());
  });
}

void spawn_directly(Trial& trial) {
  time_spawns(trial, [&](SavedWorld& world) {
    return world.spawn_many(trial.entities(), Position{1, 2}, Velocity{3, 4}, Health{5});
  });
}

const Registration io_inlay([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"save-binary", "saving to memory, uncompressed, and loading into a new world"},
       {"save-json", "the same as JSON"},
       {"save-bytes", "the most heap that the binary save and the new world take",
        "bytes per entity"},
       {"blueprint", "spawning all entities from one blueprint", "ns per entity", "inlay",
        1'000'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"save-binary", "inlay", round_trips<inlay::SaveFormat::binary>},
                          {"save-json", "inlay", round_trips<inlay::SaveFormat::json>},
                          {"save-bytes", "inlay", weigh_round_trip},
                          {"blueprint", "inlay", spawn_from_blueprint},
                          {"blueprint", "spawn-many", spawn_directly}});
  catalog.targets.insert(catalog.targets.end(),
                         {{"save-binary", Goal::faster, 3, {"entt-snapshot"}},
                          {"save-json", Goal::faster, 1, {"flecs"}},
                          {"blueprint", Goal::within, 1.5, {"spawn-many"}, 10'000}});
});

}  // namespace
}  // namespace bench
