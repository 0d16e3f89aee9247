#include <flecs.h>

#include "io/saving.hpp"

namespace bench {
namespace {

struct JsonWorld {
  using Handle = flecs::entity_t;

  JsonWorld() {
    world.component<Position>().member<float>("x").member<float>("y");
    world.component<Velocity>().member<float>("x").member<float>("y");
  }

  Handle spawn(Position position, Velocity velocity) {
    return world.entity().set(position).set(velocity);
  }

  template <class T>
  const T& get(Handle entity) {
    return world.entity(entity).get<T>();
  }

  std::size_t size() const { return static_cast<std::size_t>(world.count<Position>()); }

  flecs::world world;
};

void copy_through_json(JsonWorld& from, JsonWorld& to) { to.world.from_json(from.world.to_json()); }

const Registration io_flecs([](Catalog& catalog) {
  catalog.entries.push_back(
      {"save-json", "flecs",
       [](Trial& trial) { time_round_trips<JsonWorld>(trial, copy_through_json); }, 1'000'000});
});

}  // namespace
}  // namespace bench
