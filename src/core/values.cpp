// Adding and removing one value, where the inline paths cannot.

#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay::detail {
namespace {

bool is_busy(const State& state, const Column& column, std::uint32_t index) noexcept {
  for (const BusySlot* busy = state.busy; busy != nullptr; busy = busy->outer) {
    if (busy->column == &column && busy->index == index) return true;
  }
  return false;
}

void* build_value(State& state, Entity entity, Column& column, const Part& part, const char* call) {
  const std::uint32_t index = entity.index();
  const DeferralScope deferral(state);
  const BusySlot busy(state, column, index);
  OnExit close_segment([&] { state.defer_cleanup(block_of(index)); });
  column.open_segment(block_of(index));
  const Place place = column.build(index, part);

  OnExit dispose([&] { column.dispose(place); });
  if (!state.is_alive(entity)) {
    fail(call_text(call, column.type) + ": the value's constructor destroyed entity " +
         to_string(entity) + ". Destroy it afterwards, or through Commands.");
  }
  column.make_room_for(block_of(index), 1);
  dispose.cancel();
  close_segment.cancel();
  column.insert(index, place.address);
  state.restructure(Touched{index});
  return place.address;
}

Place extract_value(State& state, Entity entity, Column& column) noexcept {
  if (state.observers.depth != 0) cancel_dispatches(state, entity, &column);
  state.restructure(Touched{entity.index()});
  return column.extract(entity.index());
}

}  // namespace

void* add_value(Storage& storage, Entity entity, const Part& part, const char* call) {
  State& state = state_of(storage);
  if (state.locked) fail_locked(state, call, part.type);
  if (!state.is_alive(entity)) fail_dead(state, entity, call_text(call, *part.type));
  Column& column = column_for(state, *part.type);
  if (has_value(column, entity.index())) {
    fail(call_text(call, column.type) + ": " + describe_entity(state, entity) + " already has " +
         std::string(column.type.name) + ". Use set to replace it.");
  }
  if (is_busy(state, column, entity.index())) {
    fail(call_text(call, column.type) + ": the constructor or destructor of this very value of " +
         describe_entity(state, entity) + " is running. Use Commands to add it afterwards.");
  }
  void* const value = build_value(state, entity, column, part, call);
  if (column.observers.on_add.empty()) return value;
  announce_add(state, entity, column);
  return holds(state, column, entity) ? column.value_at(entity.index()) : nullptr;
}

bool remove_value(Storage& storage, Entity entity, const TypeInfo& type) {
  State& state = state_of(storage);
  if (state.locked) fail_locked(state, "remove", &type);
  Column& column = column_of(find_column(state, type));
  if (!holds(state, column, entity) || is_leaving(state, entity, &column)) return false;
  FirstFailure failure;
  if (announce_remove(state, entity, column, failure) && holds(state, column, entity)) {
    const DeferralScope deferral(state);
    if (column.type.on_leave != nullptr) column.type.on_leave(*state.owner, entity);
    discard_value(state, entity, column);
  }
  failure.rethrow();
  return true;
}

void discard_value(Storage& storage, Entity entity, ColumnHead& head) noexcept {
  State& state = state_of(storage);
  Column& column = column_of(head);
  if (!holds(state, column, entity)) return;
  const DeferralScope deferral(state);
  const BusySlot busy(state, column, entity.index());
  column.dispose(extract_value(state, entity, column));
}

void abandon_value(Storage& storage, Entity entity, const TypeInfo& type) noexcept {
  State& state = state_of(storage);
  Column& column = column_of(find_column(state, type));
  const DeferralScope deferral(state);
  column.free_place(extract_value(state, entity, column));
}

}  // namespace inlay::detail
