// Deep copies of entities, with their kinds, names, components, children and outgoing links.
//
// A handle that points inside the copied set, in a component or a link, points at the copy. One
// that points outside stays as it is within a world, and is null in another, where such a link or
// parent is left out. In a key of a set or a map it becomes a handle that is never alive, a
// different one for each, so that no entry is lost. Transient components are left out too.
// Observers run once all the copies are whole.
//
// These throw, changing nothing, if an entity is dead, or has a component that cannot be copied or
// is not in the schema. A tag need not be.
#pragma once

#include <inlay/core/world.hpp>

#include <span>
#include <vector>

namespace inlay {

class Schema;

/// Copies an entity and its subtree. The copy becomes the last child of the original's parent.
Entity clone(World& world, const Schema& schema, Entity root);

/// The same into `destination`, which may be another world.
Entity clone(const World& world, const Schema& schema, Entity root, World& destination);

/// Copies exactly these entities, which are distinct, and returns the copies in the same order.
std::vector<Entity> clone_all(const World& world, const Schema& schema,
                              std::span<const Entity> entities, World& destination);

}  // namespace inlay
