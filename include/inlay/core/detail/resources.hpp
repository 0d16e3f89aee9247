// A resource is the one value of its type that belongs to no entity.
#pragma once

#include <inlay/core/detail/lifecycle_event.hpp>
#include <inlay/core/detail/values.hpp>

namespace inlay::detail {

/// Builds the resource, and then destroys the one that it replaces, if any.
void* put_resource(Storage& storage, const Part& part, const char* call);
bool remove_resource(Storage& storage, const TypeInfo& type);

[[noreturn]] void fail_no_resource(const Storage& storage, const TypeInfo& type, const char* call);

/// Makes no check that the caller may write.
template <class T>
INLAY_INLINE T* edit_resource_in(ColumnHead& column) noexcept {
  if (column.resource != nullptr) raise_flag(column.resource_dirty);
  return static_cast<T*>(column.resource);
}

template <class T>
T* try_edit_resource(Storage& storage, const char* call) {
  if (storage.locked) fail_locked(storage, call, &type_info<T>);
  return edit_resource_in<T>(column_of<T>(storage));
}

template <class T, class... Args>
T& put_built_resource(Storage& storage, const char* call, Args&&... args) {
  auto build = [&](void* place) { construct<T>(place, std::forward<Args>(args)...); };
  return *static_cast<T*>(put_resource(storage, part_from<T>(build), call));
}

}  // namespace inlay::detail
