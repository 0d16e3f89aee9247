#include "relation/internal/hierarchy.hpp"

#include <inlay/core/commands.hpp>

#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay {
namespace detail {
namespace {

template <class T>
const T* find(const Storage& storage, Entity entity) {
  return find_value<const T>(storage, entity, storage.slot_count);
}

/// Takes a child out of its parent's list, and leaves its own components as they are.
void unlink_child(World& world, Entity parent, Siblings child) {
  auto& list_head = world.edit<Children>(parent);
  (child.previous ? world.edit<Siblings>(child.previous).next : list_head.first) = child.next;
  (child.next ? world.edit<Siblings>(child.next).previous : list_head.last) = child.previous;
  if (--list_head.count == 0) discard<Children>(world, parent);
}

void require_valid_parent(const Storage& storage, Entity child, Entity parent, Entity before) {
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

void set_subtree_enabled(World& world, Entity root, bool enabled, const char* call) {
  require_unlocked(world, call);
  if (!world.alive(root)) fail_dead(Internals::storage(world), root, call);
  FirstFailure failure;
  for (const Entity entity : subtree(world, root)) {
    // An observer of Disabled may have destroyed it.
    if (!world.alive(entity)) continue;
    failure.attempt([&] { enabled ? world.enable(entity) : world.disable(entity); });
  }
  failure.rethrow();
}

}  // namespace
}  // namespace detail

using detail::Child;
using detail::Children;
using detail::find;
using detail::Siblings;

void Traits<Child>::on_leave(World& world, const Entity& child) {
  detail::unlink_child(world, world.get<Child>(child).target, world.get<Siblings>(child));
  detail::discard<Siblings>(world, child);
  detail::discard<detail::AheadOfParent>(world, child);
}

void Traits<Children>::on_leave(World& world, const Entity& parent) {
  for (Entity child = world.get<Children>(parent).first; child;) {
    const Entity next = world.get<Siblings>(child).next;
    queue_destruction(detail::Internals::storage(world), child);
    detail::discard<Child>(world, std::exchange(child, next));
  }
}

void set_parent(World& world, Entity child, Entity parent, Entity before) {
  detail::Storage& storage = detail::Internals::storage(world);
  if (storage.locked) fail_locked(storage, "set_parent");
  if (!storage.is_alive(child)) fail_dead(storage, child, "set_parent");
  if (!parent) {
    if (before) detail::fail("set_parent: roots have no order, so there can be no `before`.");
    world.remove<Child>(child);
    return;
  }
  detail::require_valid_parent(storage, child, parent, before);
  if (before == child) return;

  // Everything that can throw comes first. The count goes up before the child is unlinked, so that
  // moving an only child within its parent does not remove the parent's Children.
  if (child < parent) world.set(child, detail::AheadOfParent{});
  auto& siblings = detail::edit_or_add<Siblings>(world, child);
  auto& link = detail::edit_or_add<Child>(world, child);
  detail::OnExit undo([&] {
    if (!link.target) detail::discard<Child>(world, child);
  });
  auto& list_head = detail::edit_or_add<Children>(world, parent);
  undo.cancel();
  ++list_head.count;
  if (parent < child) world.remove<detail::AheadOfParent>(child);
  if (link.target) detail::unlink_child(world, link.target, siblings);

  link.target = parent;
  Entity& from_next = before ? world.edit<Siblings>(before).previous : list_head.last;
  siblings = {std::exchange(from_next, child), before};
  (siblings.previous ? world.edit<Siblings>(siblings.previous).next : list_head.first) = child;
  // Running loops must check their matches again, since a Via may now lead elsewhere.
  storage.restructure();
}

void Commands::set_parent(Target child, Target parent) {
  run_on(child, parent, "set_parent",
         [](World& world, Entity below, Entity above) { inlay::set_parent(world, below, above); });
  if (child.spawn_.born_ == nullptr) return;
  run_on(child.spawn_, "set_parent", [parent](World& world, Entity below) {
    if (parent.handle() && !world.alive(parent.handle())) world.destroy(below);
  });
}

void disable_subtree(World& world, Entity root) {
  detail::set_subtree_enabled(world, root, false, "disable_subtree");
}

void enable_subtree(World& world, Entity root) {
  detail::set_subtree_enabled(world, root, true, "enable_subtree");
}

Entity parent(Relations world, Entity child) noexcept {
  const auto* const link = find<Child>(storage_of(world), child);
  return link != nullptr ? link->target : Entity{};
}

EntityList children(Relations world, Entity parent) {
  EntityList list;
  const auto* const list_head = find<Children>(storage_of(world), parent);
  for (Entity child = list_head != nullptr ? list_head->first : Entity{}; child;
       child = find<Siblings>(storage_of(world), child)->next) {
    list.push_back(child);
  }
  return list;
}

std::size_t child_count(Relations world, Entity parent) noexcept {
  const auto* const list_head = find<Children>(storage_of(world), parent);
  return list_head != nullptr ? static_cast<std::size_t>(list_head->count) : 0;
}

std::vector<Entity> subtree(Relations world, Entity root) {
  const detail::Storage& storage = storage_of(world);
  std::vector<Entity> found;
  // Depth first with no stack: down to the first child, or else up to the nearest next sibling.
  for (Entity at = storage.is_alive(root) ? root : Entity{}; at;) {
    found.push_back(at);
    if (const auto* const list_head = find<Children>(storage, at)) {
      at = list_head->first;
      continue;
    }
    while (at != root && !find<Siblings>(storage, at)->next) at = parent(world, at);
    at = at != root ? find<Siblings>(storage, at)->next : Entity{};
  }
  return found;
}

}  // namespace inlay
