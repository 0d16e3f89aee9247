// What a schedule keeps in a world, for the modules that save it or send it: queues of events,
// timers and change marks.
#pragma once

#include <inlay/schedule/detail/event_queue.hpp>
#include <inlay/schedule/detail/queue_listener.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/internal/columns.hpp"

namespace inlay::detail {

/// When each system with an `every` runs next. Ordered by name.
struct Timers {
  struct Timer {
    std::string system;
    std::uint64_t tick = 0;
  };

  std::vector<Timer> timers;
};

/// A mark is a tag, made at run time, that says "this value has been seen". The core takes it away
/// when the value goes or, if `lost_on_write`, is written. So what lacks it is new or changed.
struct MarkType {
  std::string_view name;
  bool lost_on_write = false;
  bool transient = false;
};

/// Whether a save can hold it. A world knows a mark by its name alone, which fixes the rest.
bool is_saveable(const MarkType& mark) noexcept;

ColumnView ensure_mark(World& world, const TypeInfo& followed, const MarkType& mark);

}  // namespace inlay::detail
