#include "io/internal/tables.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/internal/types.hpp"
#include "io/saves/local_tables.hpp"
#include "reflect/internal/naming.hpp"
#include "schedule/internal/state.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

Table make_table(const Shape& subject, TableKey key, ColumnView column) {
  std::string name = key.name();
  const Shape* const shape = auxiliary_of(subject, key.role);
  return {std::move(key), std::move(name), &subject, shape, column};
}

Error not_in_schema(const TypeInfo& type) {
  if (const TypeInfo* const noticed = noticed_component(type);
      noticed != nullptr && noticed->transient) {
    return Error(why_notices_are_state(type));
  }
  return Error((is_queue(type) ? "the world has a queue of " : "the world has ") +
               user_name_of(type) + ", which is not in the schema. Add " +
               (type.role == TypeRole::notice_queue ? "its component" : "it") +
               ", or make it transient.");
}

/// A type in the table's values whose fields are unknown, or null.
const Shape* opaque_type_in(const Table& table) {
  return table.shape != nullptr ? find_opaque(*table.shape) : nullptr;
}

Result<std::optional<Table>> if_described(Table table) {
  if (const Shape* const opaque = opaque_type_in(table)) return Error(why_opaque(*opaque));
  return std::optional(std::move(table));
}

void add_empty_tables(const World& world, const Registry& registry,
                      std::map<std::string, Table>& tables) {
  for (const auto& [name, shape] : registry.listed()) {
    const StorageRole role =
        shape->binding.relation != nullptr ? StorageRole::links : StorageRole::values;
    std::optional<Table> table = find_table(registry, {name, role, {}});
    if (!table || name.starts_with(own_prefix) || opaque_type_in(*table) != nullptr) continue;
    table->column = find_column(world, *table->shape->binding.info);
    tables.try_emplace(table->name, *table);
  }
}

}  // namespace

std::string TableKey::name() const {
  if (role == StorageRole::values) return subject;
  return std::string(role_names[static_cast<std::size_t>(role)]) + '<' + subject +
         (role == StorageRole::mark ? ", " + mark : "") + '>';
}

std::optional<Table> find_table(const Registry& registry, const TableKey& key) {
  const Shape* const subject = registry.find_exactly(key.subject);
  if (subject == nullptr) {
    return key.role == StorageRole::values ? find_local_table(registry, key.subject) : std::nullopt;
  }
  const Shape* const stored =
      key.role == StorageRole::mark ? subject : auxiliary_of(*subject, key.role);
  if (stored == nullptr || stored->binding.info->transient) return std::nullopt;
  return make_table(*subject, key, {});
}

Result<std::optional<Table>> table_of(const Registry& registry, ColumnView column) {
  const TypeInfo& type = column.type();
  if (type.transient || type.role == TypeRole::derived) return std::optional<Table>();
  if (type.role == TypeRole::system_local) {
    Result<Table> local = local_table_of(registry, column);
    return local ? if_described(std::move(*local)) : local.error();
  }
  const TypeInfo& named = type.follows != nullptr ? *type.follows : type;
  const ColumnIdentity identity = registry.identify(named);
  if (identity.subject == nullptr) return not_in_schema(named);

  TableKey key{identity.subject->own_name, identity.role, {}};
  if (type.follows != nullptr) {
    key = {key.subject, StorageRole::mark, std::string(type.name), type.lost_on_write};
  }
  return if_described(make_table(*identity.subject, std::move(key), column));
}

ColumnView ensure_column(World& world, const Table& table) {
  if (!table.local_owner.empty())
    return ensure_local(world, *table.shape->binding.info, table.local_owner);
  if (table.shape != nullptr) return ensure_column(world, *table.shape->binding.info);
  return ensure_mark(world, *table.subject->binding.info,
                     {table.key.mark, table.key.lost_on_write});
}

bool was_used(const EntityBlock& block) noexcept {
  return std::ranges::any_of(block.generations, [](std::uint32_t number) { return number != 0; });
}

std::uint32_t used_blocks(const World& world) noexcept {
  std::uint32_t count = block_count(world);
  while (count > 0 && !was_used(entity_block(world, count - 1))) --count;
  return count;
}

Result<Contents> contents_of(const World& world, const Registry& registry, bool whole_schema,
                             const SlotSelection* selection) {
  const auto is_wanted = [&](ColumnView column) {
    if (selection == nullptr) return !column.empty();
    return std::ranges::any_of(*selection, [&](const SelectedSlots& each) {
      return (column.present(each.block) & each.slots) != 0;
    });
  };
  Contents contents;
  contents.blocks = used_blocks(world);
  std::vector<KindView> kinds;
  std::set<ColumnView> in_kinds;
  const std::size_t count = selection != nullptr ? selection->size() : contents.blocks;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (selection != nullptr && (*selection)[i].slots == 0) continue;
    const KindView kind =
        entity_block(world, selection != nullptr ? (*selection)[i].block : i).kind;
    if (!kind) continue;
    std::vector<std::uint32_t>& numbers = contents.kind_numbers;
    if (kind.id() >= numbers.size()) numbers.resize(kind.id() + 1, no_block);
    if (numbers[kind.id()] != no_block) continue;
    numbers[kind.id()] = static_cast<std::uint32_t>(kinds.size());
    kinds.push_back(kind);
    for (const ColumnView column : columns_of(kind)) in_kinds.insert(column);
  }

  std::map<std::string, Table> tables;
  for (const ColumnView column : all_columns(world)) {
    if (!is_wanted(column) && !in_kinds.contains(column)) continue;
    const Result<std::optional<Table>> table = table_of(registry, column);
    if (!table) return table.error();
    if (*table) tables.emplace((*table)->name, **table);
  }
  if (whole_schema) add_empty_tables(world, registry, tables);

  std::map<ColumnView, std::uint32_t> positions;
  for (auto& [name, table] : tables) {
    positions[table.column] = static_cast<std::uint32_t>(contents.tables.size());
    contents.tables.push_back(std::move(table));
  }
  for (const KindView kind : kinds) {
    std::vector<std::uint32_t>& members = contents.kinds.emplace_back();
    for (const ColumnView column : columns_of(kind)) members.push_back(positions.at(column));
    std::ranges::sort(members);
  }
  return contents;
}

}  // namespace inlay::detail
