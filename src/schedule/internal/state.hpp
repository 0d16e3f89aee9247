// What a schedule keeps in a world, for the modules that save it or send it: queues of events,
// timers, change marks and Locals.
#pragma once

#include <inlay/schedule/detail/event_queue.hpp>
#include <inlay/schedule/detail/queue_listener.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/internal/columns.hpp"

namespace inlay::detail {

/// The resource that holds, for each system with an `every`, the tick at which it is next due.
/// Ordered by name.
struct Timers {
  struct Timer {
    std::string system;
    std::uint64_t tick = 0;
  };

  std::vector<Timer> timers;
};

/// A change mark is a tag, made at run time, that says "this value has been seen". The core removes
/// it when the value is removed or, if `lost_on_write`, written. So a value that lacks it is new or
/// changed. schedule/marks.hpp says more.
struct MarkType {
  std::string_view name;
  bool lost_on_write = false;
  bool transient = false;
};

/// Whether a save may hold this mark. A world identifies a mark by its name alone, so the name must
/// agree with `lost_on_write`.
bool is_saveable(const MarkType& mark) noexcept;

ColumnView ensure_mark(World& world, const TypeInfo& followed, const MarkType& mark);

/// The column whose resource is a Local of this type, made if need be. `owner` is the system's key,
/// a slash, and the Local's name. The column's TypeInfo has it as its `subject`.
ColumnView ensure_local(World& world, const TypeInfo& type, std::string_view owner);
/// The type that such a column was made from, if it is not transient. It refers to `local`.
TypeInfo value_type_of_local(const TypeInfo& local) noexcept;

}  // namespace inlay::detail
