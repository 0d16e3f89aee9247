#include <entt/entity/registry.hpp>
#include <entt/entity/snapshot.hpp>

#include <cstring>

#include "io/saving.hpp"

namespace bench {
namespace {

struct SnapshotWorld {
  using Handle = entt::entity;

  Handle spawn(Position position, Velocity velocity) {
    const Handle entity = registry.create();
    registry.emplace<Position>(entity, position);
    registry.emplace<Velocity>(entity, velocity);
    return entity;
  }

  template <class T>
  const T& get(Handle entity) {
    return registry.get<T>(entity);
  }

  std::size_t size() { return registry.storage<Position>().size(); }

  entt::registry registry;
};

/// The cheapest archive there can be: raw bytes in a buffer that is known to fit, with no checks.
void copy_through_snapshot(SnapshotWorld& from, SnapshotWorld& to) {
  const std::size_t each = 3 * sizeof(entt::entity) + sizeof(Position) + sizeof(Velocity);
  const auto bytes = std::make_unique_for_overwrite<char[]>(64 + each * from.size());
  auto write = [at = bytes.get()](const auto& value) mutable {
    std::memcpy(at, &value, sizeof value);
    at += sizeof value;
  };
  auto read = [at = bytes.get()](auto& value) mutable {
    std::memcpy(&value, at, sizeof value);
    at += sizeof value;
  };
  entt::snapshot(from.registry).get<entt::entity>(write).get<Position>(write).get<Velocity>(write);
  entt::snapshot_loader(to.registry)
      .get<entt::entity>(read)
      .get<Position>(read)
      .get<Velocity>(read);
}

const Registration io_entt([](Catalog& catalog) {
  // The default handle has 20 bits of index.
  catalog.entries.push_back(
      {"save-binary", "entt-snapshot",
       [](Trial& trial) { time_round_trips<SnapshotWorld>(trial, copy_through_snapshot); },
       1'000'000});
});

}  // namespace
}  // namespace bench
