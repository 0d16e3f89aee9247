// A resource is the one value of its type that belongs to no entity.
#pragma once

#include <inlay/core/detail/values.hpp>

namespace inlay::detail {

/// What TypeInfo::tend is told.
struct Occurrence {
  enum What : unsigned char {
    /// A restore or a load is about to begin, and may yet fail.
    world_resetting,
    world_reset,
    tick_beginning,
    tick_ended,
    backlog_checked,
    readers_changed,
    /// World::shrink_to_fit.
    shrinking,
  };

  What what = world_reset;
  /// For backlog_checked.
  std::size_t limit = 0;
  /// For readers_changed: what the names of the schedule's readers start with, and a function that
  /// says whether one of them still reads a queue.
  std::string_view prefix;
  const Function<bool(const void* log, std::string_view reader)>* still_reads = nullptr;
};

/// Tells every resource that has a `tend`.
void tend_resources(Storage& storage, const Occurrence& occurrence);

/// Builds the resource, and then destroys the one that it replaces, if any.
void* put_resource(Storage& storage, const Part& part, const char* call);
bool remove_resource(Storage& storage, const TypeInfo& type);

[[noreturn]] void fail_no_resource(const Storage& storage, const TypeInfo& type, const char* call);

/// Makes no check that the caller may write.
template <class T>
INLAY_INLINE T* edit_resource_in(ColumnHead& column) noexcept {
  if (column.resource != nullptr) raise_flag(column.resource_written);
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
