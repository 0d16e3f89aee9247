// Events that the library sends about entities. Taking an EventReader of one is what turns it on,
// from that schedule's first run. A type whose notices nobody reads pays nothing.
#pragma once

#include <inlay/schedule/detail/event_queue.hpp>

#include <vector>

namespace inlay {

struct Spawned {
  Entity entity;
};

struct Destroyed {
  Entity entity;
};

/// Sent for a spawn with a T too.
template <class T>
struct ComponentAdded {
  Entity entity;
};

/// Sent once, in index order, for each entity whose T was set, touched or handed out mutable. They
/// are gathered once a tick for each reader: when its stage begins, or else after the last system
/// before it in that stage that takes `World&`.
template <class T>
struct ComponentChanged {
  Entity entity;
};

/// Sent for a destroy or a clear too.
template <class T>
struct ComponentRemoved {
  Entity entity;
};

namespace detail {

Envelope next_notice_envelope(World& world, EventLog& log);

/// Calls `notify` for each entity whose value has changed since the last call.
void gather_changes(World& world, const TypeInfo& type, void (*notify)(World&, Entity));

/// Stops the tracking that gather_changes began.
void forget_changes(World& world, const TypeInfo& type);

template <class N>
void notify(World& world, Entity entity) {
  EventLog& log = world.edit_resource<Events<N>>().log;
  deliver(world, N{entity}, next_notice_envelope(world, log));
}

template <class N>
bool has_readers(const World& world) {
  const auto* const events = world.try_resource<Events<N>>();
  return events != nullptr && !events->log.cursors.empty();
}

template <class N>
struct ObservedNotice {
  /// Has an observer for as long as the world's state has a reader.
  static void connect(World& world) {
    Observer& notifier = ensure_resource<EventPort<N>>(world).notifier;
    if (!has_readers<N>(world)) return notifier.disconnect();
    if (notifier.connected()) return;
    notifier = NoticeSource<N>::observe(world, [](World& same, Entity entity) {
      if (has_readers<N>(same)) notify<N>(same, entity);
    });
  }

  static void gather(World&) {}
};

template <>
struct NoticeSource<Spawned> : ObservedNotice<Spawned> {
  static Observer observe(World& world, auto observer) { return world.on_spawn(observer); }
};

template <>
struct NoticeSource<Destroyed> : ObservedNotice<Destroyed> {
  static Observer observe(World& world, auto observer) { return world.on_destroy(observer); }
};

template <class T>
struct NoticeSource<ComponentAdded<T>> : ObservedNotice<ComponentAdded<T>> {
  static Observer observe(World& world, auto observer) { return world.on_add<T>(observer); }
};

template <class T>
struct NoticeSource<ComponentRemoved<T>> : ObservedNotice<ComponentRemoved<T>> {
  static Observer observe(World& world, auto observer) { return world.on_remove<T>(observer); }
};

template <class T>
struct NoticeSource<ComponentChanged<T>> {
  static void connect(World& world) {
    if (!has_readers<ComponentChanged<T>>(world)) forget_changes(world, type_info<T>);
  }

  static void gather(World& world) {
    gather_changes(world, type_info<T>, &notify<ComponentChanged<T>>);
  }
};

}  // namespace detail
}  // namespace inlay
