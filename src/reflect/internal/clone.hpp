// The parts of `clone` that merging a save and spawning a blueprint also use.
#pragma once

#include <inlay/reflect/clone.hpp>

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// As clone_all into another world, but it also takes values that cannot be copied, field by field.
/// A handle that points outside the set becomes one that is never alive, a different one for each.
/// The caller runs the observers, with announce_spawned.
std::vector<Entity> merge_entities(const World& world, const Registry& registry,
                                   std::span<const Entity> entities, World& destination);

/// Destroys entities that observers have not been told of, and their links to any others.
void destroy_unannounced(World& world, std::span<const Entity> unannounced) noexcept;

}  // namespace inlay::detail
