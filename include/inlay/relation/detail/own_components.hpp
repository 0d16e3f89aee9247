// Adding and removing the components that the hierarchy and the links keep for themselves.
#pragma once

#include <inlay/core/world.hpp>

namespace inlay::detail {

template <class T>
T& edit_or_add(World& world, Entity entity) {
  T* const existing = world.try_edit<T>(entity);
  return existing != nullptr ? *existing : world.emplace<T>(entity);
}

/// Removes a component without running its on_leave, for a caller that has already updated the
/// other end.
template <class T>
void discard(World& world, Entity entity) {
  Storage& storage = Internals::storage(world);
  discard_value(storage, entity, column_of<T>(storage));
}

}  // namespace inlay::detail
