// How a world stores events.
//
// Each type of event has one queue, which is a resource. So snapshots, saves and hashes treat
// events like any other state. A queue is a buffer of values and an EventLog. Neither knows a C++
// type: a constant QueueKind describes that. A schema prepares four queues for each of its types,
// so any code that was made for each queue would take most of the time of compiling one.
//
// An event's *position* is the number of events of its type that the world had before it. A reader
// is only a cursor: a name, and the position of its first unread event. At the end of each tick,
// the events that every cursor has passed are dropped from the front.
//
// Envelopes are run-length encoded. Consecutive events from one system usually differ only in their
// ids, which rise by one, so a single EventRun describes them all and a send is just a store.
#pragma once

#include <inlay/core/world.hpp>
#include <inlay/schedule/envelope.hpp>
#include <inlay/schedule/notices.hpp>

#include <cstdint>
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

/// Every notice is stored as this.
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

/// The values of a queue. Only the functions that take its QueueKind can copy or free them.
struct EventBuffer {
  [[nodiscard]] std::size_t size() const noexcept { return count; }
  [[nodiscard]] bool empty() const noexcept { return count == 0; }

  template <class Value>
  [[nodiscard]] INLAY_INLINE Value* as() const noexcept {
    return static_cast<Value*>(data);
  }

  void* data = nullptr;
  std::size_t count = 0;
  std::size_t capacity = 0;
};

/// The resource that holds one type's events. Value `i` is the event at position `log.first + i`.
struct Queue {
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() = default;

  EventLog log;
  EventBuffer values;
};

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

/// Describes the queue of one type of event, and the two resources that it takes.
struct QueueKind {
  /// Its anchor is the QueueKind, which is how its functions find that.
  TypeInfo queue;
  TypeInfo runtime;
  /// The type of the values.
  const TypeInfo* element = nullptr;
  /// A transient element can be copied too, though its TypeInfo says otherwise.
  bool copyable = false;
  /// Both are null for a bitwise element, and `move` is for one that is made at run time.
  void (*copy)(const TypeInfo& element, void* to, const void* from) = nullptr;
  void (*move)(void* to, void* from) = nullptr;
  bool move_may_throw = false;
  NoticeSource source;

  [[nodiscard]] void* at(const EventBuffer& values, std::size_t index) const noexcept {
    return values.as<char>() + index * element->size;
  }
};

// The functions in those two TypeInfos.
void copy_queue(const TypeInfo& type, void* to, const void* from);
void destroy_queue(const TypeInfo& type, void* queue) noexcept;
std::size_t queue_heap_bytes(const TypeInfo& type, const void* queue) noexcept;
void queue_hook(World& world, const LifecycleEvent& event);
void destroy_runtime(const TypeInfo& type, void* runtime) noexcept;
void runtime_hook(World& world, const LifecycleEvent& event);

/// Fills in the TypeInfos of a kind that has the rest, and is to live at `home`. `subject` is the
/// element or, for notices about a component, that component.
constexpr void describe_resources(QueueKind& kind, const QueueKind& home, const TypeInfo& subject,
                                  std::string_view name, std::string_view event_name) noexcept {
  const bool is_notice = kind.source.is_notice;
  TypeInfo& queue = kind.queue;
  queue.name = name;
  queue.name_hash =
      mix_hash(subject.name_hash,
               is_notice ? 2 + static_cast<std::uint64_t>(kind.source.observer_event) : 1);
  queue.binary = subject.binary;
  queue.rtti = subject.rtti;
  queue.local = subject.local;
  queue.owner = subject.owner;
  queue.align = alignof(Queue);

  TypeInfo& runtime = kind.runtime = queue;
  runtime.name_hash = mix_hash(queue.name_hash, 0);
  runtime.layout_hash = runtime.name_hash;
  runtime.anchor = &home.runtime;
  runtime.size = sizeof(QueueRuntime);
  runtime.transient = true;
  runtime.destroy = &destroy_runtime;
  runtime.on_lifecycle = &runtime_hook;

  queue.layout_hash = mix_hash(queue.name_hash, kind.element->layout_hash);
  queue.anchor = &home;
  queue.size = sizeof(Queue);
  queue.transient = kind.element->transient;
  queue.copyable = kind.element->copyable;
  queue.role = is_notice ? TypeRole::notice_queue : TypeRole::event_queue;
  queue.subject = event_name;
  queue.copy = queue.copyable ? &copy_queue : nullptr;
  queue.heap_bytes = queue.copyable ? &queue_heap_bytes : nullptr;
  queue.destroy = &destroy_queue;
  queue.on_lifecycle = &queue_hook;
}

/// Gives the queue of T its name.
template <class T>
struct Events : Queue {};

template <class T>
constexpr QueueKind describe_queue_kind(const QueueKind& home) noexcept {
  using Value = Stored<T>;
  QueueKind kind;
  kind.element = &type_info<Value>;
  kind.copyable = is_copyable<Value>;
  kind.source = notice_of<T>;
  if constexpr (!is_bitwise<Value>) {
    if constexpr (is_copyable<Value>) kind.copy = &copy_construct<Value>;
    kind.move = &move_construct<Value>;
    kind.move_may_throw = !std::is_nothrow_move_constructible_v<Value>;
  }
  describe_resources(kind, home, type_info<typename SubjectOf<T>::Type>, type_name<Events<T>>(),
                     type_name<T>());
  return kind;
}

template <class T>
inline constexpr QueueKind queue_kind = describe_queue_kind<T>(queue_kind<T>);

template <class T>
inline constexpr TypeInfo type_info<Events<T>> = queue_kind<T>.queue;

/// Null if the world has none.
const Queue* find_queue(const World& world, const QueueKind& kind);
/// Each returns the resource, which it creates if the world lacks it, and marks it changed.
Queue& open_queue(World& world, const QueueKind& kind);
QueueRuntime& open_runtime(World& world, const QueueKind& kind);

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

template <class T>
void build_default(void* place, std::size_t, void*) {
  ::new (place) T();
}

template <class T, class... Args>
T& ensure_resource(World& world, Args&... args) {
  T* const existing = world.try_edit_resource<T>();
  return existing != nullptr ? *existing : world.emplace_resource<T>(args...);
}

/// Records the envelope of the next event, and returns where to build it. The caller then raises
/// the count.
void* prepare_append(const QueueKind& kind, Queue& queue, QueueRuntime& runtime,
                     const Envelope& envelope);

/// It may move from `event`, which is an element.
void append_erased(const QueueKind& kind, Queue& queue, QueueRuntime& runtime, void* event,
                   const Envelope& envelope);

template <class Value>
void append(const QueueKind& kind, Queue& queue, QueueRuntime& runtime, Value&& event,
            const Envelope& envelope) {
  ::new (prepare_append(kind, queue, runtime, envelope)) Value(static_cast<Value&&>(event));
  ++queue.values.count;
}

/// Sends an event under an envelope that was made elsewhere, as a transport does.
void deliver_erased(World& world, const QueueKind& kind, void* event, const Envelope& envelope);

template <class T>
void deliver(World& world, T event, const Envelope& envelope) {
  Queue& queue = open_queue(world, queue_kind<T>);
  append(queue_kind<T>, queue, open_runtime(world, queue_kind<T>), as_stored(event), envelope);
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
