// Events as a world keeps them: a resource for each type, which snapshots treat like any other.
#pragma once

#include <inlay/core/world.hpp>
#include <inlay/schedule/envelope.hpp>
#include <inlay/schedule/notices.hpp>

#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

namespace inlay::detail {

/// Where a world's ids come from. Each run of a system that sends gets a range of its own, so ids
/// do not depend on which of two systems sends first.
struct EventIds {
  static constexpr std::uint64_t range = std::uint64_t{1} << 24;

  std::uint32_t origin = 0;
  std::uint64_t next = 1;
};

/// Events that differ only in having the next id each.
struct EventRun {
  std::uint64_t position = 0;
  Envelope first;
};

struct EventCursor {
  /// The schedule's name and the system's.
  std::string reader;
  std::uint64_t position = 0;
};

/// A position counts all the events of one type that a world has had.
struct EventLog {
  /// The position of the oldest event kept.
  std::uint64_t first = 0;
  /// The position that the last tick ended at, where a new reader starts.
  std::uint64_t settled = 0;
  /// Notices have ranges of their own. Zero while nobody reads them.
  std::uint64_t next_notice_id = 0;
  std::vector<EventRun> runs;
  /// Ordered by name.
  std::vector<EventCursor> cursors;
};

/// How every notice is kept, so that a type's three queues of them cost little to compile.
struct AnyNotice {
  Entity entity;
};

template <class T>
using Stored = std::conditional_t<notice_of<T>.is_notice, AnyNotice, T>;

template <class T>
INLAY_INLINE decltype(auto) as_stored(T& event) noexcept {
  if constexpr (notice_of<T>.is_notice) {
    return AnyNotice{event.entity};
  } else {
    return static_cast<T&&>(event);
  }
}

template <class Value>
struct Queue {
  EventLog log;
  std::vector<Value> values;
};

template <class T>
struct Events : Queue<Stored<T>> {};

class QueueListener;

/// What goes with a queue, but is no part of the world's state.
struct Port {
  Port() noexcept;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port();

  /// Buffers that the queue outgrew in this tick, which a reader may still be in.
  std::vector<Function<void()>> outgrown;
  std::vector<QueueListener*> listeners;
  Observer notifier;
};

template <class T>
struct EventPort : Port {};

/// The queue of one type, for code that does not know the type. A queue starts with its log.
struct QueueKind {
  const TypeInfo* type;
  Part queue;
  Part port;
  std::size_t (*count)(const void* queue) noexcept;
  void (*drop_oldest)(void* queue, std::size_t count);
  void (*shrink)(void* queue);
  NoticeSource source;
};

/// Each is made if need be, and counts as written.
EventLog& open_queue(World& world, const QueueKind& kind);
Port& open_port(World& world, const QueueKind& kind);
/// Their TypeInfo::on_lifecycle.
void queue_hook(World& world, const LifecycleEvent& event, const QueueKind& kind);
void port_hook(World& world, const LifecycleEvent& event, const QueueKind& kind);

Envelope envelope_at(const EventLog& log, std::uint64_t position) noexcept;

/// Records the envelope of the event that is about to take `position`, the last.
void note_envelope(EventLog& log, std::uint64_t position, const Envelope& envelope);

/// The envelope for an event sent from outside a system.
Envelope next_envelope(World& world, EventId cause);

template <class T>
constexpr bool check_event() noexcept {
  constexpr bool fits =
      is_storable<T> && std::is_move_constructible_v<T> && !std::is_same_v<T, bool>;
  static_assert(fits, "inlay: an event is a movable type with no const, * or &, such as a struct.");
  return fits;
}

template <class T, class... Args>
T& ensure_resource(World& world, Args&... args) {
  T* const existing = world.try_edit_resource<T>();
  return existing != nullptr ? *existing : world.emplace_resource<T>(args...);
}

template <class Value>
void outgrow(std::vector<Value>& values, Port& port) {
  std::vector<Value> larger;
  larger.reserve(2 * values.size() + 16);
  for (Value& value : values) {
    larger.push_back(
        static_cast<std::conditional_t<is_copyable<Value>, const Value&, Value&&>>(value));
  }
  // It keeps the old buffer alive, and is filled only once nothing can throw.
  auto keeper = std::make_unique<std::vector<Value>>();
  std::vector<Value>& old = *keeper;
  port.outgrown.emplace_back([kept = std::move(keeper)] {});
  old.swap(values);
  values.swap(larger);
}

template <class Value>
void append(Queue<Value>& queue, Port& port, Value&& event, const Envelope& envelope) {
  if (queue.values.size() == queue.values.capacity()) outgrow(queue.values, port);
  note_envelope(queue.log, queue.log.first + queue.values.size(), envelope);
  queue.values.push_back(static_cast<Value&&>(event));
}

template <class Value>
std::size_t count_queued(const void* queue) noexcept {
  return static_cast<const Queue<Value>*>(queue)->values.size();
}

template <class Value>
void drop_oldest(void* queue, std::size_t count) {
  std::vector<Value>& values = static_cast<Queue<Value>*>(queue)->values;
  const auto kept = values.begin() + static_cast<std::ptrdiff_t>(count);
  if constexpr (std::is_move_assignable_v<Value>) {
    values.erase(values.begin(), kept);
  } else if (count == values.size()) {
    values.clear();
  } else if (count != 0) {
    std::vector<Value>(std::make_move_iterator(kept), std::make_move_iterator(values.end()))
        .swap(values);
  }
}

/// Only an empty queue is shrunk, so that no event moves.
template <class Value>
void shrink_queue(void* queue) {
  std::vector<Value>& values = static_cast<Queue<Value>*>(queue)->values;
  if (values.empty()) std::vector<Value>().swap(values);
}

template <class T>
void build_default(void* place, std::size_t, void*) {
  ::new (place) T();
}

template <class T>
inline constexpr QueueKind queue_kind = {
    &type_info<T>,
    {&type_info<Events<T>>, nullptr, &build_default<Events<T>>},
    {&type_info<EventPort<T>>, nullptr, &build_default<EventPort<T>>},
    &count_queued<Stored<T>>,
    &drop_oldest<Stored<T>>,
    &shrink_queue<Stored<T>>,
    notice_of<T>};

/// Sends an event under an envelope that was made elsewhere, as a transport does. It moves from
/// `event`.
template <class T>
void deliver_erased(World& world, void* event, const Envelope& envelope) {
  void* const queue = &open_queue(world, queue_kind<T>);
  append(*static_cast<Queue<Stored<T>>*>(queue), open_port(world, queue_kind<T>),
         as_stored(*static_cast<T*>(event)), envelope);
}

template <class T>
void deliver(World& world, T event, const Envelope& envelope) {
  deliver_erased<T>(world, std::addressof(event), envelope);
}

/// World::send.
template <class T>
struct Sender {
  static EventId send(World& world, T event, EventId cause = {}) {
    if constexpr (check_event<T>()) {
      Storage& storage = Internals::storage(world);
      if (storage.locked) fail_locked(storage, "send", &type_info<T>);
      const Envelope envelope = next_envelope(world, cause);
      deliver(world, std::move(event), envelope);
      return envelope.id;
    }
    return {};
  }
};

}  // namespace inlay::detail

template <class T>
struct inlay::Traits<inlay::detail::Events<T>> {
  static constexpr bool copyable = detail::is_copyable<T>;
  static constexpr bool transient = detail::is_transient<T>;
  static constexpr detail::TypeRole role = detail::notice_of<T>.is_notice
                                               ? detail::TypeRole::notice_queue
                                               : detail::TypeRole::event_queue;
  using Subject = T;

  static std::size_t heap_bytes(const detail::Events<T>& queue) noexcept {
    return detail::heap_bytes_of(queue.log) + detail::heap_bytes_of(queue.values);
  }

  static void on_lifecycle(World& world, const detail::LifecycleEvent& event) {
    detail::queue_hook(world, event, detail::queue_kind<T>);
  }
};

template <class T>
struct inlay::Traits<inlay::detail::EventPort<T>> {
  static constexpr bool transient = true;

  static void on_lifecycle(World& world, const detail::LifecycleEvent& event) {
    detail::port_hook(world, event, detail::queue_kind<T>);
  }
};
