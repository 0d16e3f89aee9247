// A Shape's layout never changes, since values and snapshots depend on it. So redefine makes a new
// shape, moves the name over to it, and has the kernel convert the world's values.

#include <inlay/dynamic/redefine.hpp>

#include <algorithm>
#include <memory>
#include <set>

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
Result<void> list_in_place_of(const Shape& old, const Shape* now) {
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
  return {};
}

/// Changes to a schema's run-time types, which are undone unless a world is converted to them.
class Redefinition {
 public:
  explicit Redefinition(Registry& registry) noexcept : registry_(registry) {}
  Redefinition(const Redefinition&) = delete;
  Redefinition& operator=(const Redefinition&) = delete;

  ~Redefinition() {
    for (auto at = replaced_.rbegin(); at != replaced_.rend(); ++at) registry_.replace(**at);
    for (const auto& [kept, made] : kept_) swap_defaults(*kept, *made);
  }

  /// Lists the first of `definitions`, and new shapes for the types that hold it, apart from those
  /// that have a definition of their own still to come.
  Result<void> list_first(std::span<const dynamic::TypeDefinition> definitions) {
    const auto& [name, fields, description] = definitions.front();
    const auto comes_later = [&](const std::string& other) {
      return std::ranges::count(definitions.subspan(1), other, &dynamic::TypeDefinition::name) != 0;
    };
    const Shape* const old = registry_.find_exactly(name);
    if (old == nullptr)
      return Error("the schema has no type of exactly this name. Define it first.");
    if (!is_defined(*old)) return Error("it is a C++ type, and not one that define made.");
    if (old->kind != Form::record) return Error("only a type that has fields can be redefined.");
    if (comes_later(name)) return Error("it is given twice.");
    const Result<Shape*> made = define_record(registry_, name, fields, description);
    if (!made) return made.error();
    if (holds_type(**made, *old)) return Error("a type cannot hold itself.");

    // A type is always newer than those that it holds, so in this order each finds its parts done.
    std::vector<const Shape*> affected{old};
    for (const auto& [other, shape] : registry_.listed()) {
      if (holds_type(*shape, *old) && !comes_later(other)) affected.push_back(shape);
    }
    std::ranges::sort(affected, {}, &Shape::serial);
    // Even with the same layout, since the schema may have been redefined for another world first.
    for (const Shape* shape : affected) names_.insert(shape->own_name);

    if ((*made)->binding.info->layout_hash == old->binding.info->layout_hash) {
      changes_types_ = changes_types_ || old->defaults != (*made)->defaults;
      const auto& [kept, fresh] = kept_.emplace_back(const_cast<Shape*>(old), *made);
      swap_defaults(*kept, *fresh);
      return {};
    }
    changes_types_ = true;
    for (const Shape* shape : affected) {
      replaced_.push_back(shape);
      Result<void> listed = list_in_place_of(*shape, shape == old ? *made : nullptr);
      if (!listed) return listed;
    }
    return {};
  }

  Result<void> convert(World& world) {
    std::vector<const TypeInfo*> types;
    types.reserve(names_.size());
    for (const std::string& name : names_)
      types.push_back(registry_.find_exactly(name)->binding.info);
    // Once the values are converted the types must stay, even if an on_reset observer then throws.
    Observer converted = world.on_reset([this](World&) { commit(); });
    const OnExit disconnect([&] { converted.disconnect(); });
    if (const Result<void> changed = change_layouts(world, types, make_converter); !changed) {
      return Error(changed.error().what() +
                   std::string(" A reload runs no migration, so give the field a type that fits, "
                               "or a new name."));
    }
    commit();
    return {};
  }

 private:
  void commit() noexcept {
    replaced_.clear();
    kept_.clear();
    if (std::exchange(changes_types_, false)) ++registry_.redefinitions;
  }

  static void swap_defaults(Shape& left, Shape& right) noexcept {
    std::swap(left.defaults, right.defaults);
    std::swap(left.about, right.about);
  }

  Registry& registry_;
  /// Of the types whose values may need converting.
  std::set<std::string> names_;
  /// The shapes that have lost their names, earliest first.
  std::vector<const Shape*> replaced_;
  /// Each shape whose layout stays, with the one that it has swapped initial values with.
  std::vector<std::pair<Shape*, Shape*>> kept_;
  bool changes_types_ = false;
};

Error refuse_redefining(std::string_view name, const std::string& why) {
  return Error("redefine " + shown(name) + ": " + why);
}

}  // namespace
}  // namespace detail

Result<void> dynamic::redefine(World& world, Schema& schema,
                               const std::vector<TypeDefinition>& types) {
  using namespace detail;
  require_idle(world, "redefine");
  Redefinition redefinition(registry_of(schema));
  for (std::span rest(types); !rest.empty(); rest = rest.subspan(1)) {
    const Result<void> listed = redefinition.list_first(rest);
    if (!listed) return refuse_redefining(rest.front().name, listed.error().what());
  }
  const Result<void> converted = redefinition.convert(world);
  if (converted) return {};
  if (types.size() == 1) return refuse_redefining(types.front().name, converted.error().what());
  return Error(std::string("redefine: ") + converted.error().what());
}

Result<const Type*> dynamic::redefine(World& world, Schema& schema, std::string_view name,
                                      const std::vector<FieldDefinition>& fields,
                                      std::string_view description) {
  using namespace detail;
  require_idle(world, "redefine");
  const Registry& registry = registry_of(schema);
  if (registry.find_exactly(name) == nullptr) {
    for (const auto& [from, to] : registry.evolution.renamed) {
      if (to != name || registry.find_exactly(from) == nullptr) continue;
      return refuse_redefining(
          name, "it cannot rename " + from + ". Save the world, and load it with a new schema.");
    }
    return schema.define(name, fields, description);
  }
  const TypeDefinition type{std::string(name), fields, std::string(description)};
  if (const Result<void> done = redefine(world, schema, {type}); !done) return done.error();
  return registry.find_exactly(type.name);
}

}  // namespace inlay
