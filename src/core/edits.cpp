#include "core/internal/edits.hpp"

#include "core/state.hpp"

namespace inlay::detail {

void* edit_value(World& world, Entity entity, const TypeInfo& type) {
  void* value = nullptr;
  edit_values(world, {&entity, 1}, type, &value);
  return value;
}

void edit_values(World& world, std::span<const Entity> entities, const TypeInfo& type,
                 void** values) {
  State& state = state_of(world);
  Column& column = column_of(find_column(state, type));
  for (const Entity entity : entities) {
    const bool present = holds(state, column, entity);
    *values++ = present ? column.value_at(entity.index()) : nullptr;
    if (present) mark_written(column, block_of(entity.index()), bit_at(entity.index()));
  }
}

void rebuild_value(World& world, Entity entity, const Part& part) {
  const TypeInfo& type = *part.type;
  void* const place = find_column(world, type).find(entity);
  const DeferralScope deferral(state_of(world));
  if (type.destroy != nullptr) type.destroy(type, place);
  OnExit abandon([&] { abandon_value(state_of(world), entity, type); });
  part.build(place, 1, part.source);
  abandon.cancel();
}

void rebuild_resource(World& world, const Part& part) {
  const TypeInfo& type = *part.type;
  Column& column = column_of(find_column(state_of(world), type));
  const DeferralScope deferral(state_of(world));
  if (type.destroy != nullptr) type.destroy(type, column.resource);
  OnExit abandon([&] { free_resource(type, std::exchange(column.resource, nullptr)); });
  part.build(column.resource, 1, part.source);
  abandon.cancel();
}

void fail_absent(const World& world, Entity entity, const TypeInfo& type, const char* call,
                 const char* alternative) {
  fail_absent(state_of(world), entity, type, call, alternative);
}

void fail_no_resource(const World& world, const TypeInfo& type, const char* call) {
  fail_no_resource(state_of(world), type, call);
}

Observer observe(World& world, ObserverEvent event, const TypeInfo& type,
                 Function<void(World&, Entity)> observer) {
  return Internals::observe(world, event, &type, std::move(observer));
}

}  // namespace inlay::detail
