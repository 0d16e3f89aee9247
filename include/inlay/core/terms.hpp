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

/// The tag that World::disable adds. A query skips entities that have it, unless one of its terms
/// names it: `With<Disabled>` finds only those, and `const Disabled*` finds both sorts.
struct Disabled {};

}  // namespace inlay
