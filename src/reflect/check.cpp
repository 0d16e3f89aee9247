// Schema::check and Schema::enforce: find early what would otherwise show when a value is first
// read or saved.

#include <algorithm>
#include <set>

#include "core/internal/changes.hpp"
#include "core/internal/columns.hpp"
#include "reflect/internal/auxiliary.hpp"
#include "reflect/internal/enums.hpp"
#include "reflect/internal/fill.hpp"
#include "reflect/internal/locals.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/places.hpp"

namespace inlay {
namespace detail {
namespace {

/// What the values of a column are to a schema. The subject is null if saves need none for them.
/// Fails if they need one that the schema lacks.
Result<ColumnIdentity> identify_saved(const Registry& registry, const TypeInfo& type) {
  if (type.transient || type.role == TypeRole::derived || type.follows != nullptr) {
    return ColumnIdentity{};
  }
  if (type.role == TypeRole::system_local) {
    const Result<LocalType> local = type_of_local(registry, type);
    if (!local) return local.error();
    return ColumnIdentity{local->shape, StorageRole::values};
  }
  const ColumnIdentity identity = registry.identify(type);
  if (identity.subject != nullptr) return identity;
  if (type.binary == nullptr)
    return Error(user_name_of(type) + ": it was defined in another schema.");
  const TypeInfo* const noticed = noticed_component(type);
  const std::string name = as_in_source(user_name_of(noticed != nullptr ? *noticed : type));
  if (noticed != nullptr && noticed->transient) return Error(why_notices_are_state(type));
  return Error(name + ": it is not in the schema. Write schema.add<" + name + ">(" +
               (name.ends_with('>') ? "\"Name\"" : "") + "), or make it transient.");
}

class SchemaChecker {
 public:
  explicit SchemaChecker(const Registry& registry) : registry_(registry) {
    for (const auto& [name, shape] : registry.listed()) {
      if (!name.starts_with(own_prefix)) check_type(*shape);
    }
  }

  void check_world(const World& world) {
    for (const ColumnView column : all_columns(world)) {
      if (column.empty()) continue;
      const Result<ColumnIdentity> found = identify_saved(registry_, column.type());
      if (!found) {
        lines_.insert(found.error().what());
      } else if (found->role <= StorageRole::events && with_enums_.contains(found->subject)) {
        check_column(column, *found->subject, found->role);
      }
    }
  }

  [[nodiscard]] Result<void> result() const {
    if (lines_.empty()) return {};
    std::string text = "the schema has " + std::to_string(lines_.size()) +
                       (lines_.size() == 1 ? " mistake:" : " mistakes:");
    for (const std::string& line : lines_) text.append("\n  ").append(line);
    return Error(text);
  }

 private:
  void report(const std::string& path, const std::string& what) {
    lines_.insert(path + ": " + what);
  }

  void check_type(const Shape& root) {
    const bool is_saved = !root.binding.info->transient;
    const bool is_described = find_opaque(root) == nullptr;
    for (const TypePlace& place : places_in(root)) {
      const Shape& type = *place.type;
      if (type.opaque) {
        report(place.path, source_name(type) + " has not been described. " + advice_for(place));
      } else if (type.declares_quaternion && !type.is_quaternion()) {
        report(place.path, "it is declared a quaternion, but is not four floating-point numbers.");
      } else if (is_saved && type.kind == Form::enumeration) {
        check_enum(place, root);
      } else if (is_saved && is_described && type.kind > Form::array && type.kind != Form::custom) {
        if (const Outcome problem = why_unfillable(type)) report(place.path, problem->what);
      }
    }
    if (!is_saved || !is_described) return;
    if (const Outcome problem = why_unbuildable(root)) {
      report(root.name() + problem->path, "it cannot be loaded: " + problem->what);
    }
    if (with_enums_.contains(&root) && !ZeroFilled::applies_to(root)) {
      check_value({&root, Draft(root).get()}, root.name(), true);
    }
  }

  void check_enum(const TypePlace& place, const Shape& root) {
    const Shape& type = *place.type;
    if (!type.names.empty()) {
      with_enums_.insert(&root);
    } else if (!type.spelling.ends_with("std::byte")) {
      report(place.path, "no names of " + source_name(type) +
                             " were found, so its values would be saved by number. Write " +
                             add_call(type) +
                             ".range<Low, High>() or .value(name, value), or if it is meant as a "
                             "number, .as<Other>(to, from).");
    }
  }

  void check_column(ColumnView column, const Shape& subject, StorageRole role) {
    const Shape& kept = *auxiliary_of(subject, role);
    const auto check = [&](const void* value) {
      if (role == StorageRole::values) return check_value({&subject, value}, subject.name(), false);
      if (role == StorageRole::links) {
        for (const LinkView& link : links_in(subject, value)) {
          check_value({&subject, link.data}, subject.name(), false);
        }
        return;
      }
      const Field& field = events_field(kept);
      const ValueView events({&shape_of(*field.type), field_of(field, value)});
      for (std::size_t i = 0; i < events.size(); ++i) check_value(events[i], subject.name(), false);
    };
    for (const Entity entity : column.entities()) check(column.value(entity.index()));
    if (column.resource() != nullptr) check(column.resource());
  }

  /// Of a default, it leaves out zero, which is what a field with no initialiser has, and custom
  /// values, whose `to` need not take a default.
  void check_value(ValueRef value, const std::string& path, bool is_default) {
    if (value.shape->opaque || (is_default && value.shape->kind == Form::custom)) return;
    if (written_as(*value.shape).opaque ||
        (has_entries(*value.shape) && find_opaque(*value.shape) != nullptr))
      return;
    const ValueView view(value);
    const Shape& shape = view.shape();
    if (shape.kind == Form::enumeration) {
      const Value number = read_scalar(inner_of(shape), view.value());
      const std::uint64_t bits = enum_bits(shape, number);
      if (is_meaningful(shape, bits) || (is_default && bits == 0)) return;
      const std::string digits = to_string(number);
      return report(path, "the value " + digits + " of " + source_name(shape) +
                              " has no name, so it would be saved by number. If C++ has a name "
                              "for it, write " +
                              add_call(shape) + ".range<" + digits + ", " + digits + ">().");
    }
    const bool is_named = shape.kind == Form::record || shape.kind == Form::variant;
    for (std::size_t i = 0; i < view.size(); ++i) {
      const Shape& part = *view[i].shape;
      if (is_scalar(part) && part.kind != Form::enumeration) continue;
      const std::string step = is_named ? view.step(i) : shape.kind == Form::optional ? "" : "[]";
      check_value(view[i], path + step, is_default);
    }
  }

  const Registry& registry_;
  /// The types that hold an enum with names.
  std::set<const Shape*> with_enums_;
  std::set<std::string> lines_;
};

}  // namespace
}  // namespace detail

Result<void> Schema::check() const { return detail::SchemaChecker(registry_of(*this)).result(); }

Result<void> Schema::check(const World& world) const {
  detail::SchemaChecker checker(registry_of(*this));
  checker.check_world(world);
  return checker.result();
}

void Schema::enforce(World& world) const {
  detail::require_unlocked(world, "enforce");
  const auto check = [registry = detail::SharedRegistry(*this)](const detail::TypeInfo& type) {
    const Result<detail::ColumnIdentity> found = detail::identify_saved(*registry, type);
    if (!found) detail::fail(std::string("the world enforces a schema: ") + found.error().what());
  };
  detail::set_type_check(world, detail::Function<void(const detail::TypeInfo&)>(check));
}

}  // namespace inlay
