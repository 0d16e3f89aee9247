#include "io/internal/manifest.hpp"

#include <algorithm>
#include <unordered_map>

#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"

namespace inlay::detail {
namespace {

/// Describes types for a manifest, and gives each a name that is unique within it.
class TypeDescriber {
 public:
  explicit TypeDescriber(TypeDescriptions& types) noexcept : types_(types) {}

  /// Describes the type if it is new, and returns what the manifest calls it.
  std::string name_of(const Type& type) {
    const Shape& shape = shape_of(type);
    if (shape.kind == Form::custom) return name_of(inner_of(shape));
    if (is_scalar(shape) && shape.kind != Form::enumeration) return primitive_name(shape);
    if (const auto known = names_.find(&shape); known != names_.end()) return known->second;

    // A container is named after its parts, so that two that are alike are described once.
    const bool is_container = shape.kind > Form::record || shape.own_name.empty();
    if (is_container && shape.registry->find_exactly(shape.own_name) != &shape) {
      TypeDescription description = describe(shape);
      const std::string name = unused(spelling(description), &description);
      types_[name] = std::move(description);
      return names_[&shape] = name;
    }
    const std::string name = names_[&shape] = unused(shape.own_name, nullptr);
    types_.try_emplace(name);
    waiting_.push_back(&shape);
    return name;
  }

  /// Describes the named types that have been met. They wait, so that no chain of them is deep.
  void finish() {
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
      TypeDescription description = describe(*waiting_[i]);
      types_[names_[waiting_[i]]] = std::move(description);
    }
  }

 private:
  TypeDescription describe(const Shape& shape) {
    TypeDescription description;
    description.form = shape.kind;
    description.length = shape.extent;
    for (const Field& field : shape.members) {
      description.fields.emplace_back(field.name, name_of(*field.type));
    }
    for (std::size_t i = 0; i < shape.inner.size(); ++i) {
      if (shape.kind == Form::variant) {
        description.fields.emplace_back(alternative_name(shape, i), name_of(*shape.inner[i]));
      } else {
        description.parts.push_back(name_of(*shape.inner[i]));
      }
    }
    for (const Enumerator& each : shape.names)
      description.names.emplace_back(each.name, each.value);
    return description;
  }

  static std::string spelling(const TypeDescription& description) {
    std::vector<std::string> parts = description.parts;
    for (const auto& field : description.fields) parts.push_back(field.second);
    if (description.form == Form::array) parts.push_back(std::to_string(description.length));
    std::string name = description.form == Form::record ? "tuple" : form_name(description.form);
    for (const std::string& part : parts) name += (&part == parts.data() ? "<" : ", ") + part;
    // Names would otherwise double in length with each level of a hostile file's types.
    return name.size() < 200 ? name + (parts.empty() ? "<>" : ">") : "container<>";
  }

  /// Different types of one name become "Item", "Item#2" and so on.
  std::string unused(const std::string& wanted, const TypeDescription* same) const {
    std::string name = wanted;
    for (int number = 2;; ++number) {
      const auto taken = types_.find(name);
      const bool is_free = taken == types_.end() && !is_primitive_name(name);
      if (is_free || (same != nullptr && taken != types_.end() && taken->second == *same)) {
        return name;
      }
      name = wanted + '#' + std::to_string(number);
    }
  }

  TypeDescriptions& types_;
  std::unordered_map<const Shape*, std::string> names_;
  std::vector<const Shape*> waiting_;
};

}  // namespace

std::string newer_format(std::uint64_t version, std::uint32_t known) {
  return "it has format version " + std::to_string(version) +
         ", which is newer than this program reads (" + std::to_string(known) +
         "). Open it with a newer release.";
}

Manifest describe_tables(const Registry& registry, const std::vector<Table>& tables) {
  Manifest manifest;
  manifest.version = registry.evolution.version;
  TypeDescriber describer(manifest.types);
  for (const Table& table : tables) {
    TableDescription& description = manifest.tables.emplace_back();
    description.key = table.key;
    if (table.key.role > StorageRole::events) continue;
    description.type = describer.name_of(*table.subject);
    description.to_many =
        table.key.role == StorageRole::links && table.subject->binding.relation->to_many;
    description.about = table.subject->about;
  }
  describer.finish();
  return manifest;
}

bool same_layout(const Manifest& left, const Manifest& right) {
  const auto same = [](const TableDescription& one, const TableDescription& other) {
    return one.key == other.key && one.type == other.type && one.to_many == other.to_many;
  };
  return left.types == right.types && std::ranges::equal(left.tables, right.tables, same);
}

}  // namespace inlay::detail
