#include "relation/internal/hierarchy.hpp"

#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay {
namespace detail {
namespace {

template <class T>
const T* find(const Storage& storage, Entity entity) {
  return find_value<const T>(storage, entity, storage.slots);
}

/// Takes a child out of its parent's list, and leaves its own components as they are.
void unlink_child(World& world, Entity parent, Siblings child) {
  auto& family = world.edit<Children>(parent);
  (child.previous ? world.edit<Siblings>(child.previous).next : family.first) = child.next;
  (child.next ? world.edit<Siblings>(child.next).previous : family.last) = child.previous;
  if (--family.count == 0) discard<Children>(world, parent);
}

void require_can_adopt(const Storage& storage, Entity child, Entity parent, Entity before) {
  if (!storage.is_alive(parent)) fail_dead(storage, parent, "set_parent");
  if (before && inlay::parent(*storage.owner, before) != parent) {
    fail("set_parent: " + describe_entity(storage, before) + " is not a child of " +
         describe_entity(storage, parent) + ", so nothing can go before it there.");
  }
  if (!find_cycle(*storage.owner, child, parent)) return;
  fail("set_parent: " + describe_entity(storage, child) + " cannot be a child of " +
       (child == parent
            ? "itself."
            : describe_entity(storage, parent) +
                  ", which is its own descendant. Move that out of its subtree first."));
}

}  // namespace

void leave_parent(World& world, const Entity& child) {
  unlink_child(world, world.get<Child>(child).target, world.get<Siblings>(child));
  discard<Siblings>(world, child);
  discard<AheadOfParent>(world, child);
}

void leave_children(World& world, const Entity& parent) {
  for (Entity child = world.get<Children>(parent).first; child;) {
    const Entity next = world.get<Siblings>(child).next;
    queue_destruction(Internals::storage(world), child);
    discard<Child>(world, std::exchange(child, next));
  }
}

}  // namespace detail

using detail::Child;
using detail::Children;
using detail::find;
using detail::Siblings;

void set_parent(World& world, Entity child, Entity parent, Entity before) {
  detail::Storage& storage = detail::Internals::storage(world);
  if (storage.locked) fail_locked(storage, "set_parent");
  if (!storage.is_alive(child)) fail_dead(storage, child, "set_parent");
  if (!parent) {
    if (before) detail::fail("set_parent: roots have no order, so there can be no `before`.");
    world.remove<Child>(child);
    return;
  }
  detail::require_can_adopt(storage, child, parent, before);
  if (before == child) return;

  // All that can fail comes first. The count goes up early, so that the family cannot be dropped.
  if (child < parent) world.set(child, detail::AheadOfParent{});
  auto& siblings = detail::edit_or_add<Siblings>(world, child);
  auto& link = detail::edit_or_add<Child>(world, child);
  detail::OnExit undo([&] {
    if (!link.target) detail::discard<Child>(world, child);
  });
  auto& family = detail::edit_or_add<Children>(world, parent);
  undo.cancel();
  ++family.count;
  if (parent < child) world.remove<detail::AheadOfParent>(child);
  if (link.target) detail::unlink_child(world, link.target, siblings);

  link.target = parent;
  Entity& from_next = before ? world.edit<Siblings>(before).previous : family.last;
  siblings = {std::exchange(from_next, child), before};
  (siblings.previous ? world.edit<Siblings>(siblings.previous).next : family.first) = child;
  // Which entities match a Via has changed.
  storage.restructure();
}

Entity parent(Relations world, Entity child) noexcept {
  const auto* const link = find<Child>(storage_of(world), child);
  return link != nullptr ? link->target : Entity{};
}

EntityList children(Relations world, Entity parent) {
  EntityList list;
  const auto* const family = find<Children>(storage_of(world), parent);
  for (Entity child = family != nullptr ? family->first : Entity{}; child;
       child = find<Siblings>(storage_of(world), child)->next) {
    list.push_back(child);
  }
  return list;
}

std::size_t child_count(Relations world, Entity parent) noexcept {
  const auto* const family = find<Children>(storage_of(world), parent);
  return family != nullptr ? static_cast<std::size_t>(family->count) : 0;
}

std::vector<Entity> subtree(Relations world, Entity root) {
  const detail::Storage& storage = storage_of(world);
  std::vector<Entity> found;
  for (Entity at = storage.is_alive(root) ? root : Entity{}; at;) {
    found.push_back(at);
    if (const auto* const family = find<Children>(storage, at)) {
      at = family->first;
      continue;
    }
    while (at != root && !find<Siblings>(storage, at)->next) at = parent(world, at);
    at = at != root ? find<Siblings>(storage, at)->next : Entity{};
  }
  return found;
}

}  // namespace inlay
