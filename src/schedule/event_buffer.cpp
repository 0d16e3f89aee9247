#include "schedule/internal/event_buffer.hpp"

#include <cstring>
#include <new>

#include "core/types.hpp"

namespace inlay::detail {
namespace {

void destroy_events(const TypeInfo& element, void* first, std::size_t count) noexcept {
  for (std::size_t i = 0; element.destroy != nullptr && i < count; ++i) {
    element.destroy(element, static_cast<char*>(first) + i * element.size);
  }
}

void copy_event(const QueueKind& kind, void* to, const void* from) {
  if (kind.element->bitwise) {
    std::memcpy(to, from, kind.element->size);
  } else {
    kind.copy(*kind.element, to, from);
  }
}

void move_event(const QueueKind& kind, void* to, void* from) {
  kind.move != nullptr ? kind.move(to, from) : copy_event(kind, to, from);
}

/// A new buffer with the values from `first` on. They are copied if they can be, and else moved.
EventBuffer rebuilt(const QueueKind& kind, const EventBuffer& values, std::size_t first,
                    std::size_t capacity) {
  EventBuffer made = allocate_events(*kind.element, capacity);
  const std::size_t count = values.count - first;
  if (kind.element->bitwise && count != 0) {
    std::memcpy(made.data, kind.at(values, first), count * kind.element->size);
    made.count = count;
  }
  OnExit undo([&] { free_events(*kind.element, made); });
  for (; made.count < count; ++made.count) {
    void* const from = kind.at(values, first + made.count);
    void* const to = kind.at(made, made.count);
    kind.copyable ? copy_event(kind, to, from) : move_event(kind, to, from);
  }
  undo.cancel();
  return made;
}

EventBuffer grown(const QueueKind& kind, const EventBuffer& values) {
  return rebuilt(kind, values, 0, 2 * values.count + 16);
}

void replace_events(const QueueKind& kind, EventBuffer& values, EventBuffer replacement) noexcept {
  std::swap(values, replacement);
  free_events(*kind.element, replacement);
}

/// A buffer that a queue has outgrown. It keeps a type that was made at run time alive.
struct RetiredEvents {
  explicit RetiredEvents(const TypeInfo& type) : element(type) {}
  RetiredEvents(const RetiredEvents&) = delete;
  RetiredEvents& operator=(const RetiredEvents&) = delete;
  ~RetiredEvents() { free_events(element, values); }

  OwnedType element;
  EventBuffer values;
};

/// Leaves the old buffer with `runtime`, for readers that are still in it.
INLAY_NOINLINE void grow_queue(const QueueKind& kind, EventBuffer& values, QueueRuntime& runtime) {
  auto retired = std::make_unique<RetiredEvents>(*kind.element);
  EventBuffer& old = retired->values;
  runtime.retired_buffers.emplace_back([kept = std::move(retired)] {});
  old = std::exchange(values, grown(kind, values));
}

}  // namespace

EventBuffer allocate_events(const TypeInfo& element, std::size_t capacity) {
  if (capacity == 0) return {};
  return {::operator new(capacity * element.size, std::align_val_t{element.align}), 0, capacity};
}

void free_events(const TypeInfo& element, EventBuffer& values) noexcept {
  const EventBuffer old = std::exchange(values, {});
  destroy_events(element, old.data, old.count);
  if (old.data != nullptr) ::operator delete(old.data, std::align_val_t{element.align});
}

void push_event(const QueueKind& kind, EventBuffer& values, void* event) {
  if (values.count == values.capacity) replace_events(kind, values, grown(kind, values));
  move_event(kind, kind.at(values, values.count), event);
  ++values.count;
}

void* prepare_append(const QueueKind& kind, Queue& queue, QueueRuntime& runtime,
                     const Envelope& envelope) {
  if (queue.values.count == queue.values.capacity) grow_queue(kind, queue.values, runtime);
  note_envelope(queue.log, queue.log.first + queue.values.count, envelope);
  return kind.at(queue.values, queue.values.count);
}

void append_erased(const QueueKind& kind, Queue& queue, QueueRuntime& runtime, void* event,
                   const Envelope& envelope) {
  move_event(kind, prepare_append(kind, queue, runtime, envelope), event);
  ++queue.values.count;
}

void append_copy(const QueueKind& kind, Queue& queue, QueueRuntime& runtime, const void* event,
                 const Envelope& envelope) {
  copy_event(kind, prepare_append(kind, queue, runtime, envelope), event);
  ++queue.values.count;
}

void drop_oldest(const QueueKind& kind, EventBuffer& values, std::size_t count) {
  if (count == 0) return;
  const TypeInfo& element = *kind.element;
  const std::size_t kept = values.count - count;
  if (kept != 0 && !element.bitwise && (kind.move == nullptr || kind.move_may_throw)) {
    return replace_events(kind, values, rebuilt(kind, values, count, values.capacity));
  }
  destroy_events(element, values.data, count);
  values.count = kept;
  if (element.bitwise) {
    std::memmove(values.data, kind.at(values, count), kept * element.size);
    return;
  }
  for (std::size_t i = 0; i < kept; ++i) {
    kind.move(kind.at(values, i), kind.at(values, count + i));
    destroy_events(element, kind.at(values, count + i), 1);
  }
}

void copy_queue(const TypeInfo& type, void* to, const void* from) {
  const Queue& original = *static_cast<const Queue*>(from);
  auto* const copy = ::new (to) Queue;
  OnExit undo([&] { copy->~Queue(); });
  copy->log = original.log;
  copy->values = rebuilt(kind_of_queue(type), original.values, 0, original.values.count);
  undo.cancel();
}

void destroy_queue(const TypeInfo& type, void* queue) noexcept {
  free_events(*kind_of_queue(type).element, static_cast<Queue*>(queue)->values);
  static_cast<Queue*>(queue)->~Queue();
}

std::size_t queue_heap_bytes(const TypeInfo& type, const void* queue) noexcept {
  const QueueKind& kind = kind_of_queue(type);
  const TypeInfo& element = *kind.element;
  const auto& [log, values] = *static_cast<const Queue*>(queue);
  std::size_t bytes = heap_bytes_of(log) + allocation_bytes(values.capacity * element.size);
  for (std::size_t i = 0; element.heap_bytes != nullptr && i < values.count; ++i) {
    bytes += element.heap_bytes(element, kind.at(values, i));
  }
  return bytes;
}

}  // namespace inlay::detail
