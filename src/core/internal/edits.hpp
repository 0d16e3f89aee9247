// World::edit, World::set and the observers of one type, without its C++ type. With
// core/internal/changes.hpp, that makes up the calls of a World.
#pragma once

#include "core/internal/changes.hpp"

namespace inlay::detail {

/// Marks the entity's value as written, and returns it. Null if there is none. The caller has
/// checked that the world is unlocked.
void* edit_value(World& world, Entity entity, const TypeInfo& type);

/// The same for each entity. `values` has room for as many.
void edit_values(World& world, std::span<const Entity> entities, const TypeInfo& type,
                 void** values);

// These destroy a value that exists, and build another at the same address. If building throws, the
// value is gone, and no observer is told. They mark nothing, and `part` must not read the old
// value.

void rebuild_value(World& world, Entity entity, const Part& part);
void rebuild_resource(World& world, const Part& part);

/// Throws what World::get does, which suggests the call `alternative`.
[[noreturn]] void fail_absent(const World& world, Entity entity, const TypeInfo& type,
                              const char* call, const char* alternative);
[[noreturn]] void fail_no_resource(const World& world, const TypeInfo& type, const char* call);

Observer observe(World& world, ObserverEvent event, const TypeInfo& type,
                 Function<void(World&, Entity)> observer);

}  // namespace inlay::detail
