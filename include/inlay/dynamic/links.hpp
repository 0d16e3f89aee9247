// Links by run-time types. Each call does what its namesake in <inlay/relation/links.hpp> does, and
// also throws unless the type is a relation. A relation is always a C++ type that was added to the
// schema. The hierarchy needs no type: use set_parent, parent and children.
#pragma once

#include <inlay/core/world.hpp>
#include <inlay/dynamic/values.hpp>
#include <inlay/relation/entity_list.hpp>
#include <inlay/relation/relations.hpp>

namespace inlay::dynamic {

/// Links `source` to `target`, or replaces the data of that link. Throws if either is dead.
///
///     dynamic::link(world, ship, station, {docked_at, Value::Record{{"bay", 2}}}).value();
Result<void> link(World& world, Entity source, Entity target, const Init& relation);

/// False if there is no such link. The cost follows the number of the source's links.
bool unlink(World& world, Entity source, Entity target, const Type& relation);

/// Removes all of the source's links. False if it has none.
bool unlink(World& world, Entity source, const Type& relation);

/// The link's data, or null if there is no such link. It is good until the relation's links next
/// change. The cost follows the number of the source's links.
[[nodiscard]] ConstRef find_link(Relations world, Entity source, Entity target,
                                 const Type& relation);

/// At most one for a ToOne relation.
[[nodiscard]] EntityList targets(Relations world, Entity source, const Type& relation);
[[nodiscard]] EntityList sources(Relations world, Entity target, const Type& relation);

}  // namespace inlay::dynamic
