#include "io/tables.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/text.hpp"
#include "reflect/own_types.hpp"
#include "reflect/purpose.hpp"
#include "schedule/marks.hpp"

namespace inlay::detail {
namespace {

Table make_table(const Shape& subject, TableKey key, const ColumnHead* column) {
  std::string name = key.name();
  const Shape* const shape = companion_of(subject, key.keeping);
  return {std::move(key), std::move(name), &subject, shape, column};
}

bool is_derived(const TypeInfo& type) noexcept {
  return same_type(type, type_info<Children>) || same_type(type, type_info<AheadOfParent>) ||
         type.name.starts_with("inlay::detail::Sources<");
}

Error not_in_schema(const TypeInfo& type) {
  constexpr std::string_view queue = "inlay::detail::Events<";
  const bool is_queue = type.name.starts_with(queue);
  std::string name = user_name_of(type);
  if (is_queue) name = trimmed(type.name.substr(queue.size(), type.name.size() - queue.size() - 1));
  const bool is_notice = name.starts_with("inlay::Component");
  return Error("the world has " + (is_queue ? "a queue of " + name : name) +
               ", which is not in the schema. Add " + (is_notice ? "its component" : "it") +
               ", or make it transient.");
}

/// A type in the table's values whose fields are unknown, or null.
const Shape* find_opaque(const Table& table) {
  std::unordered_set<const Type*> seen;
  std::vector<const Type*> waiting;
  if (table.shape != nullptr) waiting.push_back(table.shape);
  while (!waiting.empty()) {
    const Shape& shape = shape_of(*waiting.back());
    waiting.pop_back();
    if (shape.opaque) return &shape;
    // An opaque type counts as having handles, and so does whatever holds one.
    if (!facts_of(shape).has_entities || !seen.insert(&shape).second) continue;
    waiting.insert(waiting.end(), shape.inner.begin(), shape.inner.end());
    for (const Field& field : shape.members) waiting.push_back(field.type);
  }
  return nullptr;
}

void add_empty_tables(const Storage& storage, const Registry& registry,
                      std::map<std::string, Table>& tables) {
  for (const auto& [name, shape] : registry.listed()) {
    const Keeping keeping = shape->relation != nullptr ? Keeping::links : Keeping::values;
    std::optional<Table> table = find_table(registry, {name, keeping, {}});
    if (!table || name.starts_with(own_prefix) || find_opaque(*table) != nullptr) continue;
    table->column = &find_column(storage, *table->shape->info);
    tables.try_emplace(table->name, *table);
  }
}

}  // namespace

std::string TableKey::name() const {
  if (keeping == Keeping::values) return subject;
  return std::string(keeping_words[static_cast<std::size_t>(keeping)]) + '<' + subject +
         (keeping == Keeping::mark ? ", " + mark : "") + '>';
}

std::optional<Table> find_table(const Registry& registry, const TableKey& key) {
  const Shape* const subject = registry.find_exactly(key.subject);
  if (subject == nullptr) return std::nullopt;
  const Shape* const kept =
      key.keeping == Keeping::mark ? subject : companion_of(*subject, key.keeping);
  if (kept == nullptr || kept->info->transient) return std::nullopt;
  return make_table(*subject, key, nullptr);
}

Result<std::optional<Table>> table_of(const Registry& registry, const ColumnHead& column) {
  const TypeInfo& type = type_of(column);
  if (type.transient || is_derived(type)) return std::optional<Table>();
  const TypeInfo& named = type.follows != nullptr ? *type.follows : type;
  const Kept kept = registry.find_kept(named);
  if (kept.subject == nullptr) return not_in_schema(named);

  TableKey key{kept.subject->own_name, kept.keeping, {}};
  if (type.follows != nullptr) {
    key = {key.subject, Keeping::mark, std::string(type.name), type.lost_on_write};
  }
  Table table = make_table(*kept.subject, std::move(key), &column);
  if (const Shape* const opaque = find_opaque(table)) return Error(why_opaque(*opaque));
  return std::optional(std::move(table));
}

ColumnHead& ensure_column(Storage& storage, const Table& table) {
  if (table.shape != nullptr) return ensure_column(storage, *table.shape->info);
  return ensure_mark(state_of(storage), *table.subject->info,
                     {table.key.mark, table.key.lost_on_write});
}

bool holds_any(const ColumnHead& column) noexcept {
  const BlockSet& blocks = blocks_of(column);
  if (column.resource != nullptr || blocks.empty()) return column.resource != nullptr;
  // An open cell may be empty.
  bool found = presence(column, blocks.lowest()) != 0;
  if (!found) blocks.each([&](std::uint32_t block) { found |= presence(column, block) != 0; });
  return found;
}

bool was_used(const Storage& storage, std::uint32_t block) noexcept {
  const std::span<const std::uint32_t> generations(storage.generations + (block << 6), 64);
  return std::ranges::any_of(generations, [](std::uint32_t number) { return number != 0; });
}

std::uint32_t used_blocks(const Storage& storage) noexcept {
  std::uint32_t count = storage.slots >> 6;
  while (count > 0 && !was_used(storage, count - 1)) --count;
  return count;
}

namespace {

/// `selection` is null for the whole world.
Result<Contents> gather(const Storage& storage, const Registry& registry, bool whole_schema,
                        const SlotSelection* selection) {
  const auto is_wanted = [&](const ColumnHead& column) {
    if (selection == nullptr) return holds_any(column);
    return std::ranges::any_of(*selection, [&](const SelectedSlots& each) {
      return (presence(column, each.block) & each.slots) != 0;
    });
  };
  Contents contents;
  contents.blocks = used_blocks(storage);
  std::vector<const KindRecord*> kinds;
  std::unordered_set<const ColumnHead*> in_kinds;
  const std::size_t count = selection != nullptr ? selection->size() : contents.blocks;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto [block, slots] =
        selection != nullptr ? (*selection)[i] : SelectedSlots{i, storage.alive[i]};
    if (slots == 0) continue;
    const KindRecord& kind = *storage.blocks[block].kind;
    std::vector<std::uint32_t>& numbers = contents.kind_numbers;
    if (kind.id >= numbers.size()) numbers.resize(kind.id + 1, no_block);
    if (numbers[kind.id] != no_block) continue;
    numbers[kind.id] = static_cast<std::uint32_t>(kinds.size());
    kinds.push_back(&kind);
    for (const ColumnHead* column : columns_of(kind)) in_kinds.insert(column);
  }

  std::map<std::string, Table> tables;
  for (const ColumnHead* column : all_columns(storage)) {
    if (!is_wanted(*column) && !in_kinds.contains(column)) continue;
    const Result<std::optional<Table>> table = table_of(registry, *column);
    if (!table) return table.error();
    if (*table) tables.emplace((*table)->name, **table);
  }
  if (whole_schema) add_empty_tables(storage, registry, tables);

  std::unordered_map<const ColumnHead*, std::uint32_t> positions;
  for (auto& [name, table] : tables) {
    positions[table.column] = static_cast<std::uint32_t>(contents.tables.size());
    contents.tables.push_back(std::move(table));
  }
  for (const KindRecord* kind : kinds) {
    std::vector<std::uint32_t>& members = contents.kinds.emplace_back();
    for (const ColumnHead* column : columns_of(*kind)) members.push_back(positions[column]);
    std::ranges::sort(members);
  }
  return contents;
}

}  // namespace

Result<Contents> contents_of(const Storage& storage, const Registry& registry, bool whole_schema) {
  return gather(storage, registry, whole_schema, nullptr);
}

Result<Contents> contents_of_part(const Storage& storage, const Registry& registry,
                                  const SlotSelection& selection) {
  return gather(storage, registry, false, &selection);
}

}  // namespace inlay::detail
