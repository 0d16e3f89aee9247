// A Shape's layout never changes, since values and snapshots depend on it. So redefine makes a new
// shape, moves the name over to it, and has the kernel convert the world's values.

#include <inlay/dynamic/redefine.hpp>

#include <algorithm>
#include <memory>

#include "core/internal/changes.hpp"
#include "core/internal/conversion.hpp"
#include "reflect/internal/assign.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/registry.hpp"
#include "reflect/internal/upgrade.hpp"

namespace inlay {
namespace detail {
namespace {

bool is_defined(const Shape& shape) noexcept {
  return shape.binding.info != nullptr && shape.binding.info->owner != nullptr;
}

/// The run-time records that lie in a type, or in its containers, starting with the type itself.
void list_defined_records(const Shape& shape, std::vector<const Shape*>& found) {
  if (!is_defined(shape) || std::ranges::count(found, &shape) != 0) return;
  if (shape.kind == Form::record) found.push_back(&shape);
  for (const Field& field : shape.members) list_defined_records(shape_of(*field.type), found);
  for (const Type* part : shape.inner) list_defined_records(shape_of(*part), found);
}

bool holds_type(const Shape& outer, const Shape& inner) {
  std::vector<const Shape*> records;
  list_defined_records(outer, records);
  return &outer != &inner && std::ranges::count(records, &inner) != 0;
}

std::vector<FieldDefinition> definitions_of(const Shape& record) {
  std::vector<FieldDefinition> fields;
  fields.reserve(record.members.size());
  for (const Field& field : record.members) fields.push_back({field.name, field.type->name()});
  if (const auto* const defaults = record.defaults.get_if<Value::Record>()) {
    for (const Value::Member& member : *defaults) {
      std::ranges::find(fields, member.name, &FieldDefinition::name)->initial = member.value;
    }
  }
  return fields;
}

/// Converts as a load does, except that any field which the new type lacks may be dropped.
Converter make_converter(const TypeInfo& from, const TypeInfo& to) {
  const Shape& old = *static_cast<const DefinedInfo&>(*from.owner).shape;
  const Shape& now = *static_cast<const DefinedInfo&>(*to.owner).shape;
  auto evolution = std::make_unique<Evolution>(now.registry->evolution);
  std::vector<const Shape*> old_records;
  std::vector<const Shape*> new_records;
  list_defined_records(old, old_records);
  list_defined_records(now, new_records);
  for (const Shape* record : old_records) {
    if (std::ranges::count(new_records, record->own_name, &Shape::own_name) == 0) continue;
    for (const Field& field : record->members) {
      evolution->dropped.insert(record->own_name + '.' + field.name);
    }
  }
  auto upgrade = std::make_unique<Upgrade>(*old.registry, *evolution);
  return Converter([&old, &now, evolution = std::move(evolution), upgrade = std::move(upgrade)](
                       void* place, const void* value) {
    build_default(now, place);
    OnExit undo([&] { destroy_default(now, place); });
    Outcome problem = assign(now, place, saved_value_of(old, value), {.upgrade = upgrade.get()});
    if (!problem) undo.cancel();
    return problem;
  });
}

/// Gives the name of `old` to `now` or, if that is null, to a new shape with the same definition,
/// which so gets the latest of the types that it holds.
Result<const Shape*> list_in_place_of(const Shape& old, const Shape* now) {
  Registry& registry = *old.registry;
  if (old.binding.events != nullptr) {
    return Error(old.name() +
                 " is an event, whose queue cannot be converted. Define a type of another name.");
  }
  if (now == nullptr) {
    const Result<Shape*> made =
        define_record(registry, old.own_name, definitions_of(old), old.about);
    if (!made) return Error("in " + old.name() + ", " + made.error().what());
    now = *made;
  }
  registry.add_identity(*now->binding.info, {now});
  registry.replace(*now);
  return now;
}

}  // namespace
}  // namespace detail

Result<const Type*> dynamic::redefine(World& world, Schema& schema, std::string_view name,
                                      const std::vector<FieldDefinition>& fields,
                                      std::string_view description) {
  using namespace detail;
  require_idle(world, "redefine");
  Registry& registry = registry_of(schema);
  const auto refuse = [&](const std::string& why) {
    return Error("redefine " + shown(name) + ": " + why);
  };
  const Shape* const old = registry.find_exactly(name);
  if (old == nullptr) {
    for (const auto& [from, to] : registry.evolution.renamed) {
      if (to != name || registry.find_exactly(from) == nullptr) continue;
      return refuse("it cannot rename " + from +
                    ". Save the world, and load it with a new schema.");
    }
    return schema.define(name, fields, description);
  }
  if (!is_defined(*old)) return refuse("it is a C++ type, and not one that define made.");
  const Result<Shape*> made = define_record(registry, name, fields, description);
  if (!made) return refuse(made.error().what());
  if (holds_type(**made, *old)) return refuse("a type cannot hold itself.");

  // A type is always newer than those that it holds, so in this order each finds its parts done.
  std::vector<const Shape*> affected{old};
  for (const auto& [ignored, shape] : registry.listed()) {
    if (holds_type(*shape, *old)) affected.push_back(shape);
  }
  std::ranges::sort(affected, {}, &Shape::serial);
  OnExit undo([&] {
    for (const Shape* shape : affected) registry.replace(*shape);
  });
  const bool same_layout = (*made)->binding.info->layout_hash == old->binding.info->layout_hash;
  std::vector<const TypeInfo*> types;
  for (const Shape* shape : affected) {
    const Result<const Shape*> now =
        same_layout ? shape : list_in_place_of(*shape, shape == old ? *made : nullptr);
    if (!now) return refuse(now.error().what());
    types.push_back((*now)->binding.info);
  }
  // Even with the same layout, since the schema may have been redefined for another world first.
  if (const Result<void> changed = change_layouts(world, types, make_converter); !changed) {
    return refuse(changed.error().what() +
                  std::string(" A reload runs no migration, so give the field a type that fits, "
                              "or a new name."));
  }
  undo.cancel();
  if (!same_layout || old->defaults != (*made)->defaults) ++registry.redefinitions;
  if (!same_layout) return *made;
  auto& kept = const_cast<Shape&>(*old);
  kept.defaults = std::move((*made)->defaults);
  kept.about = std::move((*made)->about);
  return old;
}

}  // namespace inlay
