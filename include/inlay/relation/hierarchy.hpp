// Parents and ordered children. They are kept as components, so they split no blocks, and snapshots
// hold them. Destroying a parent destroys its subtree before the call returns: the parent first,
// and then each child's subtree, in index order.
#pragma once

#include <inlay/relation/entity_list.hpp>
#include <inlay/relation/relations.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace inlay {

/// Stands for the hierarchy in the query terms Via, Linked, Unlinked, With and Without.
struct ChildOf {};

/// Makes `child` the last child of `parent`, or puts it just `before` one of them. A null parent
/// makes it a root. Throws if either is dead, or `parent` is `child` or one of its descendants. The
/// cost is constant for a child with no children, and otherwise follows the parent's depth.
///
///     inlay::set_parent(world, turret, ship);
///     for (inlay::Entity part : inlay::children(world, ship)) world.set(part, Health{10});
///     world.destroy(ship);  // and the turret with it
void set_parent(World& world, Entity child, Entity parent, Entity before = {});

/// Null for a root or a dead entity.
[[nodiscard]] Entity parent(Relations world, Entity child) noexcept;

/// In order. None for a dead entity.
[[nodiscard]] EntityList children(Relations world, Entity parent);
[[nodiscard]] std::size_t child_count(Relations world, Entity parent) noexcept;

/// The entity and all that are below it, each followed by its children's subtrees in order.
[[nodiscard]] std::vector<Entity> subtree(Relations world, Entity root);

/// The nearest of the entity's ancestors that has a T, or null. The entity itself does not count.
template <class T>
[[nodiscard]] Entity find_ancestor(Relations world, Entity entity) {
  const detail::Storage& storage = storage_of(world);
  const detail::ColumnHead& column =
      detail::column_of<std::remove_const_t<detail::FilteredBy<T>>>(storage);
  do {
    entity = parent(world, entity);
  } while (entity && !detail::has_value(column, entity.index()));
  return entity;
}

/// World::disable or World::enable, for each entity of the subtree as it is now. Both throw if
/// `root` is dead.
void disable_subtree(World& world, Entity root);
void enable_subtree(World& world, Entity root);

/// Follows names that are joined by slashes, as in "ship/turret/barrel", from the roots or else
/// from the children of `start`. Of several matches it gives the first, and null for none.
[[nodiscard]] Entity find_path(Relations world, std::string_view path, Entity start = {});

/// The names from its root down, with a handle such as "41v3" for an entity that has none, which
/// find_path takes too. A slash or backslash in a name gets a backslash before it, and so does a
/// name that looks like a handle. Throws if it is dead.
[[nodiscard]] std::string path_of(Relations world, Entity entity);

namespace detail {

// A parent's children form a doubly linked list, whose nodes are components: Children on the
// parent, and Child and Siblings on each child. So attaching or detaching a child takes constant
// time, and copying the components copies the hierarchy. When an entity is destroyed, the
// `on_leave` of Child unlinks it from its parent, and that of Children queues its children for
// destruction, so a subtree of any depth goes without recursion.

struct Child {
  /// The parent.
  Entity target;
};

/// Every Child has one. It is a separate component so that a loop that follows parents reads less.
struct Siblings {
  Entity previous;
  Entity next;
};

/// Tags a child whose index is lower than its parent's. If no entity has it, index order already
/// visits parents first, and each_top_down has nothing to reorder.
struct AheadOfParent {};

/// Only an entity that has children has this.
struct Children {
  Entity first;
  Entity last;
  std::uint64_t count = 0;
};

template <>
struct Filtered<ChildOf> {
  using Type = Child;
};

}  // namespace detail

template <>
struct Traits<detail::Child> {
  static constexpr detail::TypeRole role = detail::TypeRole::bookkeeping;
  static void on_leave(World& world, const Entity& child);
};

template <>
struct Traits<detail::Siblings> {
  static constexpr detail::TypeRole role = detail::TypeRole::bookkeeping;
};

template <>
struct Traits<detail::AheadOfParent> {
  static constexpr detail::TypeRole role = detail::TypeRole::derived;
};

template <>
struct Traits<detail::Children> {
  static constexpr detail::TypeRole role = detail::TypeRole::derived;
  static void on_leave(World& world, const Entity& parent);
};

}  // namespace inlay
