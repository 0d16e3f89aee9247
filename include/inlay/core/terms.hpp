#pragma once

namespace inlay {

/// A query term: the entity must have all of these. The callback is not given them.
template <class... Components>
struct With {};

/// A query term: the entity must have none of these.
///
///     world.query<Position, inlay::With<Hostile>, inlay::Without<Corpse>>().each([](Position& p) {
///       p.y += 1;
///     });
template <class... Components>
struct Without {};

/// A query term: the entity must match at least one of these. Each is a component, or a With,
/// Without, Linked, Unlinked, Added or Changed. The callback is given nothing for it, so add
/// optional terms to read the values.
///
///     world.query<Health, const Burning*, inlay::AnyOf<Burning, Poisoned>>();
template <class... Alternatives>
struct AnyOf {};

/// The tag that World::disable adds. A query skips entities that have it, unless one of its terms
/// names it: `With<Disabled>` finds only those, and `const Disabled*` finds both sorts.
struct Disabled {};

namespace distributed {

/// The tag of a *ghost*: a read-only copy of an entity that another process owns. Neighbours finds
/// ghosts. A query skips them, even one that names Disabled, unless it names this:
/// `const Ghost*` finds both sorts, and cannot be combined with a term that writes.
struct Ghost {};

}  // namespace distributed

}  // namespace inlay
