// The hierarchy's and the links' own components, for the modules that rebuild them after a load,
// and the check that a hierarchy has no cycle.
#pragma once

#include <inlay/relation/detail/link_storage.hpp>
#include <inlay/relation/hierarchy.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace inlay::detail {

/// Climbs from each of `starts` through `parent_of(entity)`, which is null at a root, and returns
/// an entity that is its own ancestor, or null. On a cycle through the start, that is the entity
/// whose parent is the start. The cost follows the number of entities passed. With one start, it
/// allocates nothing.
template <class ParentOf>
Entity find_cycle(std::span<const Entity> starts, ParentOf parent_of) {
  // By index: an earlier climb from there has reached a root.
  std::vector<bool> rooted;
  const auto goes_on = [&](Entity at) {
    return at && (at.index() >= rooted.size() || !rooted[at.index()]);
  };
  for (const Entity start : starts) {
    // Brent's algorithm: a marker jumps to the climber after 1, 2, 4... steps, until it is met.
    Entity marker = start;
    std::size_t steps = 0;
    for (Entity at = start; goes_on(at);) {
      const Entity above = parent_of(at);
      if (above == start || above == marker) return at;
      at = above;
      ++steps;
      if ((steps & (steps - 1)) == 0) marker = at;
    }
    for (Entity at = start; starts.size() > 1 && goes_on(at); at = parent_of(at)) {
      if (at.index() >= rooted.size()) rooted.resize(std::size_t{at.index()} + 1);
      rooted[at.index()] = true;
    }
  }
  return {};
}

/// The same for the world's hierarchy, as it would be if `child` had this parent.
inline Entity find_cycle(const World& world, Entity child, Entity new_parent) {
  if (child != new_parent && !world.has<Children>(child)) return {};
  return find_cycle({&child, 1},
                    [&](Entity at) { return at == child ? new_parent : parent(world, at); });
}

}  // namespace inlay::detail
