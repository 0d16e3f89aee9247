// Events as a world keeps them: a resource for each type, which snapshots treat like any other.
#pragma once

#include <inlay/core/world.hpp>
#include <inlay/schedule/envelope.hpp>

#include <cstdint>
#include <iterator>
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

template <class T>
struct Events {
  EventLog log;
  std::vector<T> values;
};

template <class T>
struct TapInlet {
  void* tap = nullptr;
  void (*feed)(void* tap, const Events<T>& events) = nullptr;
};

/// What goes with a queue, but is no part of the world's state.
template <class T>
struct EventPort {
  /// Buffers that the queue outgrew in this tick, which a reader may still be in.
  std::vector<std::vector<T>> outgrown;
  std::vector<TapInlet<T>> taps;
  Observer notifier;
};

/// Specialised for notices, which the library sends itself.
template <class T>
struct NoticeSource;

template <class T>
concept IsNotice = requires { sizeof(NoticeSource<T>); };

Envelope envelope_at(const EventLog& log, std::uint64_t position) noexcept;

/// Records the envelope of the event that is about to take `position`, the last.
void note_envelope(EventLog& log, std::uint64_t position, const Envelope& envelope);

/// The envelope for an event sent from outside a system.
Envelope next_envelope(World& world, EventId cause);

/// Ends a tick at position `end`, and returns how many events every reader has passed.
std::size_t settle(EventLog& log, std::uint64_t end) noexcept;

/// Throws if a reader is more than `limit` events behind.
void check_backlog(const EventLog& log, const TypeInfo& type, std::size_t limit);

/// Forgets the readers that a schedule no longer has.
void drop_cursors(EventLog& log, const Occurrence& occurrence);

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

template <class T>
void outgrow(std::vector<T>& values, EventPort<T>& port) {
  std::vector<T> larger;
  larger.reserve(2 * values.size() + 16);
  for (T& value : values) {
    larger.push_back(static_cast<std::conditional_t<is_copyable<T>, const T&, T&&>>(value));
  }
  port.outgrown.emplace_back().swap(values);
  values.swap(larger);
}

template <class T>
void append(Events<T>& events, EventPort<T>& port, T& event, const Envelope& envelope) {
  if (events.values.size() == events.values.capacity()) outgrow(events.values, port);
  note_envelope(events.log, events.log.first + events.values.size(), envelope);
  events.values.push_back(std::move(event));
}

/// Sends an event under an envelope that was made elsewhere, as a transport does.
template <class T>
void deliver(World& world, T event, const Envelope& envelope) {
  append(ensure_resource<Events<T>>(world), ensure_resource<EventPort<T>>(world), event, envelope);
}

template <class T>
void deliver_erased(World& world, void* event, const Envelope& envelope) {
  append(ensure_resource<Events<T>>(world), ensure_resource<EventPort<T>>(world),
         *static_cast<T*>(event), envelope);
}

template <class T>
void drop_oldest(std::vector<T>& values, std::size_t count) {
  const auto kept = values.begin() + static_cast<std::ptrdiff_t>(count);
  if (count == values.size()) {
    values.clear();
  } else if constexpr (std::is_move_assignable_v<T>) {
    values.erase(values.begin(), kept);
  } else if (count != 0) {
    std::vector<T>(std::make_move_iterator(kept), std::make_move_iterator(values.end()))
        .swap(values);
  }
}

template <class T>
void end_tick(World& world) {
  auto& port = ensure_resource<EventPort<T>>(world);
  port.outgrown.clear();
  if (world.resource<Events<T>>().values.empty()) return;
  auto& events = world.edit_resource<Events<T>>();
  for (const TapInlet<T>& inlet : port.taps) inlet.feed(inlet.tap, events);
  drop_oldest(events.values, settle(events.log, events.log.first + events.values.size()));
}

template <class T>
void tend_events(World& world, const Occurrence& occurrence) {
  switch (occurrence.what) {
    case Occurrence::tick_ended:
      return end_tick<T>(world);
    case Occurrence::backlog_checked:
      return check_backlog(world.resource<Events<T>>().log, type_info<T>, occurrence.limit);
    case Occurrence::readers_changed:
      drop_cursors(world.edit_resource<Events<T>>().log, occurrence);
      break;
    case Occurrence::world_reset:
      break;
  }
  if constexpr (IsNotice<T>) NoticeSource<T>::connect(world);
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

  static void tend(World& world, const detail::Occurrence& occurrence) {
    detail::tend_events<T>(world, occurrence);
  }
};

template <class T>
struct inlay::Traits<inlay::detail::EventPort<T>> {
  static constexpr bool transient = true;
};
