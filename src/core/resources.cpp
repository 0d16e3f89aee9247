#include "core/resources.hpp"

#include <algorithm>
#include <new>

#include "core/state.hpp"

namespace inlay::detail {
namespace {

/// Of what lies before a resource: a pointer to its memory resource, and padding.
std::size_t header_size(const TypeInfo& type) noexcept {
  return std::max(type.align, sizeof(void*));
}

void replace_resource(Column& column, void* value) noexcept {
  const DeferralScope deferral(column.state);
  column.resource_dirty = true;
  if (void* const old = std::exchange(column.resource, value)) destroy_resource(column.type, old);
}

}  // namespace

void* allocate_resource(const State& state, const TypeInfo& type) {
  const std::size_t header = header_size(type);
  void* const start = state.memory.allocate(header + type.size, header);
  ::new (start) MemoryResource*(&state.memory);
  return static_cast<char*>(start) + header;
}

void free_resource(const TypeInfo& type, void* place) noexcept {
  const std::size_t header = header_size(type);
  void* const start = static_cast<char*>(place) - header;
  (*static_cast<MemoryResource**>(start))->deallocate(start, header + type.size, header);
}

void destroy_resource(const TypeInfo& type, void* value) noexcept {
  if (type.destroy != nullptr) type.destroy(type, value);
  free_resource(type, value);
}

void* put_resource(Storage& storage, const Part& part, const char* call) {
  State& state = state_of(storage);
  if (state.locked) fail_locked(state, call, part.type);
  Column& column = column_for(state, *part.type);
  const DeferralScope deferral(state);
  void* const place = allocate_resource(state, column.type);
  OnExit undo([&] { free_resource(column.type, place); });
  part.build(place, 1, part.source);
  undo.cancel();
  if (column.resource == nullptr) column.resource_record.order = ++state.resources_made;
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
    if (latest == nullptr || column->resource_record.order > latest->resource_record.order)
      latest = column.get();
  }
  if (latest != nullptr) replace_resource(*latest, nullptr);
  return latest != nullptr;
}

}  // namespace inlay::detail
