// Entities, components, resources and observers by run-time types. Each call does what World's of
// the same name does, and also throws unless the type is a TypeTraits::component. Calls that need
// no type, such as destroy, set_name and on_spawn, are World's own.
#pragma once

#include <inlay/core/commands.hpp>
#include <inlay/core/world.hpp>
#include <inlay/dynamic/values.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace inlay {
class Schema;
}

namespace inlay::dynamic {

// Entities

/// The entity has the kind and the handle that World::spawn would give it. Throws if a type is
/// listed twice.
///
///     const Value::Record low = {{"points", 3}};
///     const Entity mage = *dynamic::spawn(world, {position, {mana, low}});
Result<Entity> spawn(World& world, const std::vector<Init>& components);

/// All start alike. Unlike World::spawn_many, it also takes types that cannot be copied.
Result<std::vector<Entity>> spawn_many(World& world, std::size_t count,
                                       const std::vector<Init>& components);

/// Changes `count` values that lie in an array at `values`. They are of the type at position
/// `component` in the list, and for the new entities from position `first` on.
using Fill =
    std::function<void(std::size_t component, std::size_t first, std::size_t count, void* values)>;

/// The same, for entities that differ, as when they come from a table. Each value starts as its
/// Init says, and is given to `fill` before any observer or index sees it. Tags are not. If `fill`
/// throws, nothing is spawned.
///
///     dynamic::spawn_many(world, places.size(), {position},
///                         [&](std::size_t, std::size_t first, std::size_t count, void* values) {
///                           std::copy_n(&places[first], count, static_cast<Position*>(values));
///                         });
Result<std::vector<Entity>> spawn_many(World& world, std::size_t count,
                                       const std::vector<Init>& components, const Fill& fill);

// Components

/// Throws if the component is absent or the entity is dead.
[[nodiscard]] ConstRef get(const World& world, Entity entity, const Type& type);

/// Null if the component is absent or the entity is dead.
[[nodiscard]] ConstRef try_get(const World& world, Entity entity, const Type& type);

/// As get, for writing. It marks the component changed, and runs no observer.
///
///     dynamic::edit(world, mage, mana).assign(Value::Record{{"points", 2}}).value();
Ref edit(World& world, Entity entity, const Type& type);

/// For many entities, at a small part of the cost of a call for each: puts the address of each
/// one's component in `values`, or null if it is absent or the entity is dead. `try_edit_many`
/// marks those changed. Both throw unless the spans are equally long.
void try_get_many(const World& world, std::span<const Entity> entities, const Type& type,
                  std::span<const void*> values);
void try_edit_many(World& world, std::span<const Entity> entities, const Type& type,
                   std::span<void*> values);

/// Marks the component changed after a write through a kept address, and runs on_change.
void touch(World& world, Entity entity, const Type& type);

/// Adds the component, or replaces its whole value at the same address. Throws if the entity is
/// dead. A value that is not trivially copyable is replaced by destroying it and building another,
/// after a trial elsewhere. If only that second build throws, the entity has lost the component.
Result<void> set(World& world, Entity entity, const Init& component);

/// False if the component is absent or the entity is dead.
bool remove(World& world, Entity entity, const Type& type);

// Resources

/// Throws if there is none.
[[nodiscard]] ConstRef resource(const World& world, const Type& type);
[[nodiscard]] ConstRef try_resource(const World& world, const Type& type);

/// Throws if there is none. It marks the resource changed.
Ref edit_resource(World& world, const Type& type);

/// Adds the resource, or replaces it as `set` does a component.
Result<void> set_resource(World& world, const Init& value);

/// False if there is none.
bool remove_resource(World& world, const Type& type);

// Deferred changes. Values are checked and copied at once, and the world changes at apply. For any
// other change, use Commands::run.

/// `then`, if it is given, is called with the new entity.
Result<void> spawn(Commands& commands, const std::vector<Init>& components,
                   std::function<void(World&, Entity)> then = {});
Result<void> set(Commands& commands, Entity entity, const Init& component);
void remove(Commands& commands, Entity entity, const Type& type);

// Observers. They hear typed and dynamic calls alike.

Observer on_add(World& world, const Type& type, std::function<void(World&, Entity)> observer);
Observer on_remove(World& world, const Type& type, std::function<void(World&, Entity)> observer);
Observer on_change(World& world, const Type& type, std::function<void(World&, Entity)> observer);

// What a world holds. inlay::components lists one entity's components.

/// Each list is ordered by name. They have Inlay's own public types too, such as inlay::Disabled.
struct Contents {
  /// The types that some entity has.
  std::vector<const Type*> components;
  std::vector<const Type*> resources;
  /// The relations that have a link.
  std::vector<const Type*> relations;
  /// The names of those of all three sorts that the schema lacks, apart from transient ones.
  std::vector<std::string> unknown;
};

[[nodiscard]] Contents contents(const World& world, const Schema& schema);

/// Those of the types that the entity was spawned with that the schema knows, by name. Throws if it
/// is dead.
[[nodiscard]] std::vector<const Type*> kind(const World& world, const Schema& schema,
                                            Entity entity);

}  // namespace inlay::dynamic
