// How a game opens the saves of its earlier releases.
//
// With nothing declared, types, fields, enum values, flags and the alternatives of variants are
// matched by name, new fields get their defaults, and a number may change type if it keeps its
// value. Whatever would be lost, or could change its meaning, fails the load.
#pragma once

#include <inlay/reflect/value.hpp>

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace inlay {
namespace detail {
class Conversion;
class Registry;
}  // namespace detail

class Schema;

/// An old save while it is being loaded. A type goes by any of its names, old or new, and values
/// have the fields that they were saved with, or that earlier migrations gave them. A pointer is
/// good until its value is taken.
///
/// A combination of flags has its old number, and a variant its old name or position. Such a Value,
/// or a copy of it, is mapped to the game's type after the migrations. One that a migration builds
/// must use the game's own numbers and positions, or names such as "fire|frost".
class Migration {
 public:
  /// Calls `change(value)` for every value of a type: components, the resource, Locals, the data of
  /// links, and unread events.
  void each(std::string_view type, const std::function<void(Value&)>& change);

  /// Those that have the component, in index order.
  [[nodiscard]] std::vector<Entity> entities(std::string_view type);

  /// Null if it is absent.
  [[nodiscard]] Value* try_edit(Entity entity, std::string_view type);
  /// Adds or replaces. A Record may leave fields out. Throws if the entity is dead.
  void set(Entity entity, std::string_view type, Value value);
  /// Removes the component and returns it. Throws if it is absent.
  Value take(Entity entity, std::string_view type);

  [[nodiscard]] Value* try_edit_resource(std::string_view type);
  void set_resource(std::string_view type, Value value);
  Value take_resource(std::string_view type);

 private:
  friend class detail::Conversion;
  explicit Migration(detail::Conversion& conversion) noexcept : conversion_(&conversion) {}

  detail::Conversion* conversion_;
};

/// Declares, in a schema, how its types have changed. It must not outlive the schema.
///
///     inlay::Upgrades(schema).rename("Hp", "Health").rename("Health.hp", "points").drop("Old");
class Upgrades {
 public:
  explicit Upgrades(Schema& schema);

  /// `old_name` is a type, or "Type.field" or "Enum.name" with the type as it is called now. It
  /// applies wherever the game no longer has the old name. Throws if that is already declared.
  Upgrades rename(std::string_view old_name, std::string_view new_name) const;

  /// Lets the data of a type or field, named likewise, be lost. A dropped name of an enum becomes
  /// the default value, or as the key of a map or a set takes its entry with it. A dropped flag is
  /// left out of a combination.
  Upgrades drop(std::string_view name) const;

  /// Has `step(migration)` bring saves of lower versions up to this one, before renames and drops.
  /// The highest version is the one that saves are given, and it starts as 0. An Error that a step
  /// throws fails the load. Throws if the version is 0 or already has a step.
  Upgrades migrate(std::uint32_t version, std::function<void(Migration&)> step) const;

 private:
  detail::Registry* registry_;
};

}  // namespace inlay
