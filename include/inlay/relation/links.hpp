// Typed relations. A relation is a struct, whose fields are each link's data, with a declaration:
//
//     struct DockedAt { int bay; };
//     template <> struct inlay::Traits<DockedAt> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
//
// A link goes when either end is destroyed, after that entity's observers, so none ever dangles.
// Links are kept as components, and snapshots hold them.
#pragma once

#include <inlay/core/commands.hpp>
#include <inlay/relation/detail/link_storage.hpp>
#include <inlay/relation/entity_list.hpp>
#include <inlay/relation/relations.hpp>

namespace inlay {

enum class OnTargetDeath : unsigned char {
  unlink,
  /// Before the call that destroyed the target returns.
  destroy_source,
};

/// A source has at most one link, which a new one replaces.
template <OnTargetDeath Policy>
struct ToOne {
  static constexpr bool to_many = false;
  static constexpr bool destroys_source = Policy == OnTargetDeath::destroy_source;
};

/// A source has any number of links, each to a different target.
template <OnTargetDeath Policy>
struct ToMany : ToOne<Policy> {
  static constexpr bool to_many = true;
};

/// Links `source` to `target`, or replaces the data of that link. Throws if either is dead.
///
///     inlay::link(world, ship, station, DockedAt{7});
///     inlay::Entity dock = inlay::target<DockedAt>(world, ship);
///     for (inlay::Entity docked : inlay::sources<DockedAt>(world, dock)) {
///       inlay::unlink<DockedAt>(world, docked);
///     }
template <class R>
void link(World& world, Entity source, Entity target, R data = {}) {
  if constexpr (detail::check_relation<R>()) {
    detail::LinkTable<R>::add(world, source, target, std::move(data));
  }
}

/// False if there is no such link.
template <class R>
bool unlink(World& world, Entity source, Entity target) {
  if constexpr (detail::check_relation<R>()) {
    const detail::Storage& storage = detail::Internals::storage(world);
    if (storage.locked) detail::fail_locked(storage, "unlink", &detail::type_info<R>);
    const std::uint32_t place = detail::LinkTable<R>::find(storage, source, target);
    if (place == detail::no_place) return false;
    detail::LinkTable<R>::remove(world, source, place);
  }
  return true;
}

/// Removes all of the source's links. False if it has none.
template <class R>
bool unlink(World& world, Entity source) {
  if constexpr (detail::check_relation<R>()) {
    const detail::Storage& storage = detail::Internals::storage(world);
    if (storage.locked) detail::fail_locked(storage, "unlink", &detail::type_info<R>);
    if (detail::LinkTable<R>::links_of(storage, source).empty()) return false;
    detail::LinkTable<R>::remove_all(world, source);
  }
  return true;
}

/// The link's data, or null if there is no such link. It is good until R's links next change.
template <class R>
[[nodiscard]] const R* find_link(Relations world, Entity source, Entity target) {
  if constexpr (detail::check_relation<R>()) {
    using Table = detail::LinkTable<R>;
    const std::uint32_t place = Table::find(storage_of(world), source, target);
    if (place != detail::no_place) return &Table::links_of(storage_of(world), source)[place].data;
  }
  return nullptr;
}

/// The target of a ToOne relation, or null.
template <class R>
[[nodiscard]] Entity target(Relations world, Entity source) {
  if constexpr (detail::check_relation<R>()) {
    static_assert(!Traits<R>::to_many, "inlay: a ToMany relation has several. Call targets.");
    const auto links = detail::LinkTable<R>::links_of(storage_of(world), source);
    if (!links.empty()) return links[0].target;
  }
  return {};
}

/// In the order linked, except that removing a link moves the last one into its place.
template <class R>
[[nodiscard]] EntityList targets(Relations world, Entity source) {
  EntityList list;
  if constexpr (detail::check_relation<R>()) {
    for (const auto& each : detail::LinkTable<R>::links_of(storage_of(world), source)) {
      list.push_back(each.target);
    }
  }
  return list;
}

/// Those that link to `target`, ordered as targets are.
template <class R>
[[nodiscard]] EntityList sources(Relations world, Entity target) {
  EntityList list;
  if constexpr (detail::check_relation<R>()) {
    for (const auto& each : detail::LinkTable<R>::sources_of(storage_of(world), target)) {
      list.push_back(each.entity);
    }
  }
  return list;
}

/// How Commands, which cannot include this header, makes and removes links.
template <class R>
struct detail::Linker {
  static void add(World& world, Entity source, Entity target, R&& data) {
    link<R>(world, source, target, std::move(data));
  }
  static void remove(World& world, Entity source, Entity target) {
    unlink<R>(world, source, target);
  }
  static void remove_all(World& world, Entity source) { unlink<R>(world, source); }
};

}  // namespace inlay
