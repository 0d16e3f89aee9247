// How a world stores events.
//
// Each type of event has one queue, which is a resource. So snapshots, saves and hashes treat
// events like any other state. A queue is a vector of values and an EventLog, which knows no C++
// type.
//
// An event's *position* is the number of events of its type that the world had before it. A reader
// is only a cursor: a name, and the position of its first unread event. At the end of each tick,
// the events that every cursor has passed are dropped from the front.
//
// Envelopes are run-length encoded. Consecutive events from one system usually differ only in their
// ids, which rise by one, so a single EventRun describes them all and a send is just a push_back.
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

/// The resource that gives out event ids. An event that is sent from outside a system takes `next`.
/// Before a batch of systems runs, each one that can send is given a `range` of ids of its own, in
/// the schedule's order. So threads share no counter, and ids do not depend on which system happens
/// to send first.
struct EventIds {
  static constexpr std::uint64_t range = std::uint64_t{1} << 24;

  std::uint32_t origin = 0;
  std::uint64_t next = 1;
};

/// The envelopes of the events from `position` up to the next run. Each is `first`, with the id
/// raised by its distance from `position`.
struct EventRun {
  std::uint64_t position = 0;
  Envelope first;
};

/// How far one system has read in one queue.
struct EventCursor {
  /// The schedule's name, a slash, and the system's name.
  std::string reader;
  std::uint64_t position = 0;
};

/// All of a queue but the events' values.
struct EventLog {
  /// The position of the oldest event kept.
  std::uint64_t first = 0;
  /// The position at which the last tick ended. Events from here on belong to the current tick, and
  /// a new reader starts here.
  std::uint64_t settled = 0;
  /// Each queue of notices takes its ids from a range of its own. Zero while nobody reads them.
  std::uint64_t next_notice_id = 0;
  /// Ordered by position.
  std::vector<EventRun> runs;
  /// Ordered by name.
  std::vector<EventCursor> cursors;
};

/// Every notice is stored as this, so that all queues of notices share their code and cost little
/// to compile.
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

/// `values[i]` is the event at position `log.first + i`.
template <class Value>
struct Queue {
  EventLog log;
  std::vector<Value> values;
};

/// The resource that holds the queue of T.
template <class T>
struct Events : Queue<Stored<T>> {};

class QueueListener;

/// The part of a queue that belongs to this process, and not to the world's state. It is a
/// transient resource, so it survives a restore or a load that replaces the queue.
struct QueueRuntime {
  QueueRuntime() noexcept;
  QueueRuntime(const QueueRuntime&) = delete;
  QueueRuntime& operator=(const QueueRuntime&) = delete;
  ~QueueRuntime();

  /// Owns the queue's old buffers until the tick ends. A system may send while it is iterating over
  /// the same queue, so growing must not free the events that it is reading.
  std::vector<Function<void()>> retired_buffers;
  std::vector<QueueListener*> listeners;
  /// For a queue of notices, the observer that sends them.
  Observer notifier;
};

template <class T>
struct EventRuntime : QueueRuntime {};

/// Describes the queue of one type of event to code that does not know the type. A Queue's first
/// member is its EventLog, so a pointer to one is a pointer to the other.
struct QueueKind {
  const TypeInfo* type;
  Part queue;
  Part runtime;
  std::size_t (*count)(const void* queue) noexcept;
  void (*drop_oldest)(void* queue, std::size_t count);
  void (*shrink)(void* queue);
  NoticeSource source;
};

/// Each returns the resource, which it creates if the world lacks it, and marks it changed.
EventLog& open_queue(World& world, const QueueKind& kind);
QueueRuntime& open_runtime(World& world, const QueueKind& kind);
/// The lifecycle hooks of those two resources.
void queue_hook(World& world, const LifecycleEvent& event, const QueueKind& kind);
void runtime_hook(World& world, const LifecycleEvent& event, const QueueKind& kind);

/// The envelope of an event that is still in the queue.
Envelope envelope_at(const EventLog& log, std::uint64_t position) noexcept;

/// Records the envelope of the event that is about to be appended at `position`.
void note_envelope(EventLog& log, std::uint64_t position, const Envelope& envelope);

/// The envelope for an event that is sent through the world, and not by an EventWriter.
Envelope next_envelope(World& world, EventId cause, bool transient = false);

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

/// Gives `values` a larger buffer, and leaves the old one with `runtime` for readers that are still
/// in it. The events are copied if they can be, so that those readers see them intact.
template <class Value>
void grow_queue(std::vector<Value>& values, QueueRuntime& runtime) {
  std::vector<Value> larger;
  larger.reserve(2 * values.size() + 16);
  for (Value& value : values) {
    larger.push_back(
        static_cast<std::conditional_t<is_copyable<Value>, const Value&, Value&&>>(value));
  }
  // The old buffer is swapped into `retired` last, once nothing can throw.
  auto retired = std::make_unique<std::vector<Value>>();
  std::vector<Value>& old = *retired;
  runtime.retired_buffers.emplace_back([kept = std::move(retired)] {});
  old.swap(values);
  values.swap(larger);
}

template <class Value>
void append(Queue<Value>& queue, QueueRuntime& runtime, Value&& event, const Envelope& envelope) {
  if (queue.values.size() == queue.values.capacity()) grow_queue(queue.values, runtime);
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
    {&type_info<EventRuntime<T>>, nullptr, &build_default<EventRuntime<T>>},
    &count_queued<Stored<T>>,
    &drop_oldest<Stored<T>>,
    &shrink_queue<Stored<T>>,
    notice_of<T>};

/// Sends an event under an envelope that was made elsewhere, as a transport does. It moves from
/// `event`.
template <class T>
void deliver_erased(World& world, void* event, const Envelope& envelope) {
  void* const queue = &open_queue(world, queue_kind<T>);
  append(*static_cast<Queue<Stored<T>>*>(queue), open_runtime(world, queue_kind<T>),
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
      const Envelope envelope = next_envelope(world, cause, is_transient<T>);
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
struct inlay::Traits<inlay::detail::EventRuntime<T>> {
  static constexpr bool transient = true;

  static void on_lifecycle(World& world, const detail::LifecycleEvent& event) {
    detail::runtime_hook(world, event, detail::queue_kind<T>);
  }
};
