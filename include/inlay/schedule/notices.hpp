// Events that the library sends about entities. Taking an EventReader of one is what turns it on,
// from that schedule's first run. A type whose notices nobody reads pays nothing.
#pragma once

#include <inlay/core/world.hpp>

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

struct NoticeSource {
  bool is_notice = false;
  ObserverEvent observer_event = ObserverEvent::add;
  /// Null for the notices about whole entities.
  const TypeInfo* component = nullptr;
};

template <class T>
inline constexpr NoticeSource notice_of = {};
template <>
inline constexpr NoticeSource notice_of<Spawned> = {true, ObserverEvent::spawn};
template <>
inline constexpr NoticeSource notice_of<Destroyed> = {true, ObserverEvent::destroy};
template <class T>
inline constexpr NoticeSource notice_of<ComponentAdded<T>> = {true, ObserverEvent::add,
                                                              &type_info<T>};
template <class T>
inline constexpr NoticeSource notice_of<ComponentChanged<T>> = {true, ObserverEvent::change,
                                                                &type_info<T>};
template <class T>
inline constexpr NoticeSource notice_of<ComponentRemoved<T>> = {true, ObserverEvent::remove,
                                                                &type_info<T>};

/// The component that a notice is about, or else T itself.
template <class T>
struct SubjectOf {
  using Type = T;
};

template <template <class> class Notice, class T>
  requires(notice_of<Notice<T>>.is_notice)
struct SubjectOf<Notice<T>> {
  using Type = T;
};

/// An element of a queue of T, as its readers see it. Every notice is stored as the same struct, so
/// a notice is returned by value, and any other event by reference.
template <class T, class Element>
decltype(auto) as_event(const Element& element) noexcept {
  if constexpr (notice_of<T>.is_notice) {
    return T{element.entity};
  } else {
    return element;
  }
}

template <class T>
inline constexpr bool is_never_component<ComponentAdded<T>> = true;
template <class T>
inline constexpr bool is_never_component<ComponentChanged<T>> = true;
template <class T>
inline constexpr bool is_never_component<ComponentRemoved<T>> = true;

}  // namespace detail
}  // namespace inlay
