#include "io/saves/local_tables.hpp"

#include <charconv>
#include <map>

#include "reflect/internal/naming.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {
namespace {

constexpr std::string_view local_prefix = "inlay::Local::";

/// The types that a Local may have with nothing added to a schema: the primitives, and vectors of
/// them. They have a schema to themselves, so a game may also add any of them under a name.
class BuiltInLocals {
 public:
  static const std::map<std::string, const Shape*, std::less<>>& by_name() {
    // Never destroyed, since a save may run as the program ends.
    static const auto* const all = new BuiltInLocals;
    return all->shapes_;
  }

 private:
  BuiltInLocals() {
    add<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
        std::uint32_t, std::uint64_t, float, double, std::string, Entity>();
  }

  template <class... Types>
  void add() {
    Registry& registry = registry_of(schema_);
    (add(shape_for<Types>(registry), shape_for<std::vector<Types>>(registry),
         type_info<std::vector<Types>>),
     ...);
  }

  void add(const Shape& primitive, Shape& list, const TypeInfo& list_info) {
    list.binding.info = &list_info;
    shapes_.emplace(primitive.name(), &primitive);
    shapes_.emplace("inlay::vector::" + primitive.name(), &list);
  }

  Schema schema_;
  std::map<std::string, const Shape*, std::less<>> shapes_;
};

/// "main::wave::0" for "main/wave/0". Only a system's name may hold slashes of its own.
std::string escape_owner(std::string_view owner) {
  const bool is_utf8 = valid_utf8(owner) == owner;
  std::string name;
  for (std::size_t i = 0; i < owner.size(); ++i) {
    const auto byte = static_cast<unsigned char>(owner[i]);
    if (i == owner.find('/') || i == owner.rfind('/')) {
      name += "::";
    } else if (is_name_letter(owner[i]) && (byte < 0x80 || is_utf8)) {
      name += owner[i];
    } else {
      name += {':', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
  }
  return name;
}

/// Takes from the front of `name` what escape_owner made, and the two colons after it.
std::optional<std::string> take_owner(std::string_view& name) {
  const std::string_view whole = name;
  std::string owner;
  for (int separators = 0; separators < 3;) {
    if (name.size() < 3) return std::nullopt;
    if (name.starts_with("::")) {
      if (++separators < 3) owner += '/';
      name.remove_prefix(2);
    } else if (name.front() == ':') {
      unsigned char byte = 0;
      std::from_chars(name.data() + 1, name.data() + 3, byte, 16);
      owner += static_cast<char>(byte);
      name.remove_prefix(3);
    } else {
      owner += name.front();
      name.remove_prefix(1);
    }
  }
  // This refuses bad digits, and any second spelling of one owner.
  if (escape_owner(owner) + "::" + std::string(name) != whole) return std::nullopt;
  return owner;
}

Table make_local_table(std::string_view owner, const std::string& type, const Shape& shape) {
  std::string name = std::string(local_prefix) + escape_owner(owner) + "::" + type;
  return {{name, StorageRole::values, {}}, name, &shape, &shape, {}, std::string(owner)};
}

/// A type's name as a program may write it.
std::string as_in_source(std::string_view spelling) {
  std::string name(spelling);
  for (const std::string_view part : {"(anonymous namespace)::", "{anonymous}::", "__cxx11::"}) {
    for (auto at = name.find(part); at != std::string::npos; at = name.find(part)) {
      name.erase(at, part.size());
    }
  }
  return name;
}

std::optional<Table> table_for_type(const Registry& registry, std::string_view owner,
                                    const TypeInfo& type) {
  for (const auto& [name, shape] : BuiltInLocals::by_name()) {
    if (same_type(*shape->binding.info, type)) return make_local_table(owner, name, *shape);
  }
  const Shape* const added = registry.identify(type).subject;
  if (added == nullptr) return std::nullopt;
  return make_local_table(owner, added->own_name, *added);
}

}  // namespace

Result<Table> local_table_of(const Registry& registry, ColumnView column) {
  const std::string_view owner = column.type().subject;
  const TypeInfo type = value_type_of_local(column.type());
  const auto refuse = [&](const std::string& why) {
    return Error('"' + std::string(owner.substr(0, owner.rfind('/'))) + "\" keeps a Local<" +
                 as_in_source(type.name) + ">, " + why);
  };
  std::optional<Table> table = table_for_type(registry, owner, type);
  if (!table) {
    return refuse("whose type is not in the schema. Write schema.add<" + as_in_source(type.name) +
                  ">(\"" + unqualified(type.name) + "\"), or make the type transient.");
  }
  if (check_name(table->name)) {
    return refuse("whose table would have a name of more than 200 bytes. Shorten the system's.");
  }
  table->column = column;
  return std::move(*table);
}

std::string type_of_local_table(std::string_view name) {
  if (!name.starts_with(local_prefix)) return {};
  name.remove_prefix(local_prefix.size());
  return take_owner(name) ? std::string(name) : std::string();
}

std::optional<Table> find_local_table(const Registry& registry, const std::string& name) {
  const Evolution& evolution = registry.evolution;
  const auto is_added = [&](const std::string& each) {
    return registry.find_exactly(each) != nullptr;
  };
  const std::string latest = evolution.latest({}, name, is_added);
  if (!latest.starts_with(local_prefix) || evolution.dropped.contains(latest)) return std::nullopt;
  std::string_view rest = std::string_view(latest).substr(local_prefix.size());
  const std::optional<std::string> owner = take_owner(rest);
  if (!owner) return std::nullopt;

  const auto& built_in = BuiltInLocals::by_name();
  if (const auto found = built_in.find(rest); found != built_in.end()) {
    return make_local_table(*owner, found->first, *found->second);
  }
  const std::string type = evolution.latest({}, std::string(rest), is_added);
  const Shape* const shape = registry.find_exactly(type);
  if (shape == nullptr) return std::nullopt;
  // No system can take a Local of a type that is made at run time.
  const TypeInfo& info = *shape->binding.info;
  if (info.transient || info.binary == nullptr) return std::nullopt;
  return make_local_table(*owner, type, *shape);
}

}  // namespace inlay::detail
