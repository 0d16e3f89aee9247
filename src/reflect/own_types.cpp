#include "reflect/internal/own_types.hpp"

#include <inlay/relation/hierarchy.hpp>
#include <inlay/schedule/peers.hpp>
#include <inlay/schedule/random.hpp>
#include <inlay/schedule/requests.hpp>

#include "core/internal/changes.hpp"
#include "reflect/internal/registry.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {
namespace {

template <class... Types>
void add_primitives(Registry& registry) {
  for (const auto& [shape, info] : {std::pair(&shape_for<Types>(registry), &type_info<Types>)...}) {
    shape->binding.info = info;
    registry.primitives.emplace(shape->name(), shape);
  }
}

template <class T>
Shape& add_hidden(Registry& registry, std::string_view name) {
  Shape& shape = shape_for<T>(registry);
  shape.binding.info = &type_info<T>;
  registry.hide(shape, std::string(name));
  return shape;
}

template <class T>
void add_own_event(Registry& registry, std::string_view name) {
  Shape& shape = add_hidden<T>(registry, name);
  add_queue<T>(shape, StorageRole::events, shape);
}

}  // namespace

void add_own_types(Schema& schema) {
  Registry& registry = registry_of(schema);
  add_primitives<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                 std::uint16_t, std::uint32_t, std::uint64_t, float, double, std::string, Entity>(
      registry);
  schema.add<Disabled>("inlay::Disabled").description("Queries skip this entity.");
  schema.add<Time>("inlay::Time");
  schema.add<Random>("inlay::Random");

  add_hidden<Name>(registry, "inlay::Name");
  add_hidden<Child>(registry, "inlay::Child");
  add_hidden<Siblings>(registry, "inlay::Siblings");
  add_hidden<EventIds>(registry, "inlay::EventIds");
  add_hidden<Timers>(registry, "inlay::Timers");
  add_own_event<Spawned>(registry, "inlay::Spawned");
  add_own_event<Destroyed>(registry, "inlay::Destroyed");
  schema.add<Create>("inlay::Create");
  schema.add<Kill>("inlay::Kill");
  schema.add<Reply>("inlay::Reply");
  schema.add<PeerJoined>("inlay::PeerJoined");
  schema.add<PeerLeft>("inlay::PeerLeft");
}

}  // namespace inlay::detail
