#include "io/saves/local_tables.hpp"

#include <charconv>

#include "reflect/internal/locals.hpp"
#include "reflect/internal/naming.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {
namespace {

constexpr std::string_view local_prefix = "inlay::Local::";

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

}  // namespace

Result<Table> local_table_of(const Registry& registry, ColumnView column) {
  const std::string_view owner = column.type().subject;
  const Result<LocalType> type = type_of_local(registry, column.type());
  if (!type) return type.error();
  Table table = make_local_table(owner, type->name, *type->shape);
  if (check_name(table.name)) {
    return Error(describe_local(column.type()) +
                 ", whose table would have a name of more than 200 bytes. Shorten the system's.");
  }
  table.column = column;
  return table;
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

  const auto& built_in = built_in_locals();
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
