// What clone shares with merging saves and spawning blueprints.
#pragma once

#include <inlay/reflect/clone.hpp>

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// As clone_all into another world, but it also takes values that cannot be copied, field by field.
/// A handle that points outside the set becomes one that is never alive, a different one for each.
/// The caller announces the births.
std::vector<Entity> transplant(const World& world, const Registry& registry,
                               std::span<const Entity> entities, World& destination);

/// Destroys entities that observers have not been told of, and their links to any others.
void take_back(World& world, std::span<const Entity> unannounced) noexcept;

}  // namespace inlay::detail
