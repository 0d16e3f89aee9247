#include "core/resources.hpp"

#include <new>

namespace inlay::detail {
namespace {

void replace_resource(Column& column, void* value) noexcept {
  const DeferralScope deferral(column.state);
  column.resource_dirty = true;
  if (void* const old = std::exchange(column.resource, value)) destroy_resource(column, old);
}

}  // namespace

void* allocate_resource(const Column& column) {
  return ::operator new(column.type.size, std::align_val_t{column.type.align});
}

void free_resource(const Column& column, void* place) noexcept {
  ::operator delete(place, std::align_val_t{column.type.align});
}

void destroy_resource(const Column& column, void* value) noexcept {
  if (column.type.destroy != nullptr) column.type.destroy(column.type, value);
  free_resource(column, value);
}

void* put_resource(Storage& storage, const Part& part, const char* call) {
  State& state = state_of(storage);
  if (state.locked) fail_locked(state, call, part.type);
  Column& column = column_for(state, *part.type);
  const DeferralScope deferral(state);
  void* const place = allocate_resource(column);
  OnExit undo([&] { free_resource(column, place); });
  part.build(place, 1, part.source);
  undo.cancel();
  if (column.resource == nullptr) column.resource_order = ++state.resources_made;
  replace_resource(column, place);
  return place;
}

bool remove_resource(Storage& storage, const TypeInfo& type) {
  if (storage.locked) fail_locked(storage, "remove_resource", &type);
  Column& column = column_of(find_column(storage, type));
  if (column.resource == nullptr) return false;
  replace_resource(column, nullptr);
  return true;
}

bool remove_latest_resource(State& state) noexcept {
  Column* latest = nullptr;
  for (const auto& column : state.columns) {
    if (column->resource == nullptr) continue;
    if (latest == nullptr || column->resource_order > latest->resource_order) latest = column.get();
  }
  if (latest != nullptr) replace_resource(*latest, nullptr);
  return latest != nullptr;
}

}  // namespace inlay::detail
