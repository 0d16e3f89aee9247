#pragma once

#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <inlay/reflect/schema.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace inlay::dynamic {

/// Schema::define for a hot reload: gives a run-time type other fields, and converts the world's
/// components and resource of that type. If the schema lacks the type, it is defined.
///
///     schema.define("Enemy", {{"health", "i32"}, {"speed", "f32"}}).value();
///     ...
///     redefine(world, schema, "Enemy", {{"health", "f64"}, {"armour", "i32", 5}}).value();
///
/// A field keeps its value by name, by the rules of loading an older save. A new field gets its
/// initial value, and one that is not listed is dropped. Run-time types that hold this one follow.
/// It fails, and changes nothing, if a definition is wrong or a value does not fit its new type.
/// It also fails if the fields of an event would change.
///
/// If the layout changes, then as after a load: references to those values are invalid, pending
/// commands are discarded, and on_reset runs. Handles and observers stay good. The world then
/// throws on the old Type, and on whatever was made from it, so look the type up again. `restore`
/// converts older snapshots, and throws if one does not fit.
///
/// Call it for each world that shares the schema, while no other thread uses either. Throws inside
/// a loop, an observer or a system.
Result<const Type*> redefine(World& world, Schema& schema, std::string_view name,
                             const std::vector<FieldDefinition>& fields,
                             std::string_view description = {});

/// What Schema::define takes.
struct TypeDefinition {
  std::string name;
  std::vector<FieldDefinition> fields;
  std::string description = {};
};

/// The same for several types, as when a script is reloaded: all of them change or none does, and
/// on_reset runs at most once. It fails on a type that the schema lacks, so define new ones first.
Result<void> redefine(World& world, Schema& schema, const std::vector<TypeDefinition>& types);

}  // namespace inlay::dynamic
