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
  state.restructure(column, reach_of(index));
  return place.address;
}

Place extract_value(State& state, Entity entity, Column& column) noexcept {
  if (state.observers.depth != 0) cancel_dispatches(state, entity, &column);
  state.restructure(column, reach_of(entity.index()));
  return column.extract(entity.index());
}

INLAY_NOINLINE void discard_slowly(State& state, Entity entity, Column& column) noexcept {
  const std::uint32_t index = entity.index();
  if (!column.trivially_removable || state.observers.depth != 0) {
    const DeferralScope deferral(state);
    const BusySlot busy(state, column, index);
    return column.dispose(extract_value(state, entity, column));
  }
  state.restructure(column, reach_of(index));
  if (presence(column, block_of(index)) == bit_at(index) && !state.is_deferring()) {
    column.destroy(column.detach(block_of(index)));
  } else {
    column.free_place(column.extract(index));
    state.flush_deferred_if_due();
  }
}

/// For a column whose values go without running any code.
std::size_t discard_all(State& state, Column& column) noexcept {
  const DeferralScope deferral(state);
  state.restructure(column, Reach::all);
  std::size_t count = 0;
  column.blocks.each([&](std::uint32_t block) {
    Page& page = column.page_of_block(block);
    const Word present = page.present[block & 63];
    count += count_bits(present);
    // The last value's extract flags the segment, and has it closed.
    if (!column.poisons && !has_bit(page.pooled, block)) page.present[block & 63] &= 0 - present;
    for (const std::uint32_t slot : SetBits(page.present[block & 63])) {
      column.free_place(column.extract(index_at(block, slot)));
    }
  });
  return count;
}

}  // namespace

bool try_set_bytes(Storage& storage, Entity entity, const TypeInfo& type, const void* value) {
  State& state = state_of(storage);
  ColumnHead* const head = cached_column(state, type);
  if (head == nullptr || !state.is_alive(entity, state.writable_slots) || state.busy != nullptr ||
      type.on_leave != nullptr) {
    return false;
  }
  Column& column = column_of(*head);
  const std::uint32_t index = entity.index();
  if (has_value(column, index)) {
    mark_written(column, block_of(index), bit_at(index));
    if (!type.tag) copy_small(column.value_at(index), value, type.size);
    if (!column.observers.on_change.empty()) announce_change(state, entity, column);
    return true;
  }
  OnExit close_segment(
      [&] { state.defer_cleanup(block_of(index)), state.flush_deferred_if_due(); });
  column.open_segment(block_of(index));
  column.make_room_for(block_of(index), 1);
  void* const place = column.take_place(index).address;
  close_segment.cancel();
  if (!type.tag) copy_small(place, value, type.size);
  column.insert(index, place);
  state.restructure(column, reach_of(index));
  if (!column.observers.on_add.empty()) announce_add(state, entity, column);
  return true;
}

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
  if (!holds(state, column, entity)) return false;
  if (state.observers.depth != 0 && is_leaving(state, entity, &column)) return false;
  column.has_removals = true;
  FirstFailure failure;
  if (column.observers.on_remove.empty() || announce_remove(state, entity, column, failure)) {
    if (column.type.on_leave != nullptr && holds(state, column, entity)) {
      const DeferralScope deferral(state);
      column.type.on_leave(*state.owner, entity);
      discard_value(state, entity, column);
    } else {
      discard_value(state, entity, column);
    }
  }
  failure.rethrow();
  return true;
}

std::size_t remove_all_values(Storage& storage, const TypeInfo& type) {
  State& state = state_of(storage);
  if (state.locked) fail_locked(state, "remove_all", &type);
  Column& column = column_of(find_column(state, type));
  if (column.open_segments == 0) return 0;
  column.has_removals = true;
  if (column.fast_path && state.observers.depth == 0) return discard_all(state, column);

  std::vector<Entity> owners;
  column.blocks.each([&](std::uint32_t block) {
    for (const std::uint32_t slot : SetBits(presence(column, block))) {
      owners.push_back(state.entity_at(index_at(block, slot)));
    }
  });
  std::size_t count = 0;
  FirstFailure failure;
  for (const Entity owner : owners) {
    failure.attempt([&] { count += remove_value(state, owner, type) ? 1U : 0U; });
  }
  failure.rethrow();
  return count;
}

void discard_value(Storage& storage, Entity entity, ColumnHead& head) noexcept {
  State& state = state_of(storage);
  Column& column = column_of(head);
  if (!holds(state, column, entity)) return;
  if (column.trivially_removable && state.observers.depth == 0 &&
      clear_in_array(state, column, entity.index()))
    return;
  discard_slowly(state, entity, column);
}

void abandon_value(Storage& storage, Entity entity, const TypeInfo& type) noexcept {
  State& state = state_of(storage);
  Column& column = column_of(find_column(state, type));
  const DeferralScope deferral(state);
  column.free_place(extract_value(state, entity, column));
}

}  // namespace inlay::detail
