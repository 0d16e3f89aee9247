// What is done to the values of a queue, by their QueueKind alone.
#pragma once

#include <inlay/schedule/detail/event_queue.hpp>

namespace inlay::detail {

/// The kind of a queue's TypeInfo, or of a world's copy of one.
inline const QueueKind& kind_of_queue(const TypeInfo& queue) noexcept {
  return *static_cast<const QueueKind*>(queue.anchor);
}

/// An empty buffer with room for `capacity` values.
EventBuffer allocate_events(const TypeInfo& element, std::size_t capacity);
/// Destroys the values, and leaves the buffer with no memory.
void free_events(const TypeInfo& element, EventBuffer& values) noexcept;

/// Adds a value to a buffer that nobody is reading. It may move from `event`.
void push_event(const QueueKind& kind, EventBuffer& values, void* event);

/// Appends a copy of an element, which can be copied.
void append_copy(const QueueKind& kind, Queue& queue, QueueRuntime& runtime, const void* event,
                 const Envelope& envelope);

void drop_oldest(const QueueKind& kind, EventBuffer& values, std::size_t count);

}  // namespace inlay::detail
