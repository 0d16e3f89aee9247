#include "io/distributed/migration.hpp"

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>

#include "io/internal/world_builder.hpp"

namespace inlay::detail {
namespace {

enum Coverage : unsigned char { no_entity, every_entity, some_entities };

/// A copy of a size that is known when it is compiled takes a fraction of a call of memcpy.
template <std::size_t Size>
void gather_sized(std::span<const void* const> values, char* to) noexcept {
  for (const void* value : values) {
    std::memcpy(to, value, Size);
    to += Size;
  }
}

void gather_dense(std::span<const void* const> values, std::size_t size, std::string& out) {
  out.resize(out.size() + values.size() * size);
  char* to = out.data() + out.size() - values.size() * size;
  switch (size) {
    case 4:
      return gather_sized<4>(values, to);
    case 8:
      return gather_sized<8>(values, to);
    case 12:
      return gather_sized<12>(values, to);
    case 16:
      return gather_sized<16>(values, to);
    case 24:
      return gather_sized<24>(values, to);
    default:
      for (const void* value : values) to = std::copy_n(static_cast<const char*>(value), size, to);
  }
}

/// The tables of a pack: those that the world's entities have, and any more that a kind names.
class PackedTables {
 public:
  explicit PackedTables(TableCache& cache)
      : cache_(cache), tables_(cache.components().begin(), cache.components().end()) {}

  /// Appends the positions of a kind's tables.
  Result<void> put_kind(KindView kind, std::string& out) {
    const std::vector<ColumnView> columns = columns_of(kind);
    put_varint(out, columns.size());
    for (const ColumnView column : columns) {
      const Result<const KnownTable*> table = cache_.find(column);
      if (!table) return table.error();
      const auto found = std::ranges::find(tables_, *table);
      put_varint(out, static_cast<std::uint64_t>(found - tables_.begin()));
      if (found == tables_.end()) tables_.push_back(*table);
    }
    return {};
  }

  [[nodiscard]] std::span<const KnownTable* const> list() const noexcept { return tables_; }

 private:
  TableCache& cache_;
  std::vector<const KnownTable*> tables_;
};

/// Appends the kinds, and then each run of entities of one kind.
Result<void> pack_kinds(const World& world, std::span<const Entity> entities, PackedTables& tables,
                        std::string& out) {
  std::unordered_map<std::uint32_t, std::size_t> numbers;
  std::string kinds;
  std::string runs;
  for (std::size_t first = 0, end = 0; first < entities.size(); first = end) {
    end = first + count_same_kind(world, entities.subspan(first));
    const KindView kind = entity_block(world, block_of(entities[first].index())).kind;
    const auto [number, is_new] = numbers.try_emplace(kind.id(), numbers.size());
    if (Result<void> put = is_new ? tables.put_kind(kind, kinds) : Result<void>(); !put) return put;
    put_varint(runs, number->second);
    put_varint(runs, end - first);
  }
  put_varint(out, tables.list().size());
  for (const KnownTable* table : tables.list()) out += table->packed_key;
  put_varint(out, numbers.size());
  out.append(kinds).append(runs);
  return {};
}

/// Fills the new entities that have a value of one table, a run within a block at a time.
Outcome unpack_column(WorldBuilder& builder, std::size_t table, std::span<const Entity> born,
                      ByteReader& in) {
  const Presence presence(in, born.size());
  for (std::size_t i = 0; presence.any() && i < born.size() && in.ok();) {
    const std::uint32_t block = block_of(born[i].index());
    Word slots = 0;
    for (; i < born.size() && block_of(born[i].index()) == block && bit_at(born[i].index()) > slots;
         ++i) {
      if (presence.has(i)) slots |= bit_at(born[i].index());
    }
    if (slots == 0) continue;
    if (Outcome problem = builder.decode_block(table, block, slots, in)) return problem;
  }
  return {};
}

void restore_all_handles(const Table& table, std::span<const Entity> born,
                         std::span<const std::uint32_t> from_parent) {
  if (table.shape == nullptr || !facts_of(*table.shape).has_entities) return;
  for (std::size_t root = 0, end = 0; root < born.size(); root = end) {
    for (end = root + 1; end < from_parent.size() && from_parent[end] != 0;) ++end;
    const std::span<const Entity> tree = born.subspan(root, end - root);
    for (const Entity entity : tree) {
      if (void* const value = table.column.find(entity)) restore_handles(*table.shape, value, tree);
    }
  }
}

Error damaged_pack(const ByteReader& in) { return Error("the packed entities: " + in.problem()); }

}  // namespace

Outcome pack_column(const Table& table, const TreeList& trees, std::string& out) {
  const std::span<const Entity> entities = trees.entities();
  const auto found = std::make_unique_for_overwrite<const void*[]>(entities.size());
  const std::span values(found.get(), entities.size());
  const std::size_t count = table.column.find_all(entities, values.data());
  put_varint(out, count == 0 ? no_entity : count == values.size() ? every_entity : some_entities);
  if (count == 0) return {};
  if (count != values.size()) {
    const std::size_t start = out.size();
    out.resize(start + (values.size() + 7) / 8);
    for (std::size_t i = 0; i < values.size(); ++i) {
      char& byte = out[start + i / 8];
      byte = static_cast<char>(byte | (values[i] != nullptr ? 1 : 0) << i % 8);
    }
  }
  if (table.shape == nullptr) return {};
  if (Outcome problem = why_unloadable(table)) return problem;
  if (const Facts& facts = facts_of(*table.shape);
      facts.plain && !facts.has_entities && is_dense(facts, table.shape->bytes)) {
    if (count != values.size()) static_cast<void>(std::ranges::remove(values, nullptr));
    gather_dense(values.first(count), facts.packed, out);
    return {};
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == nullptr) continue;
    if (Outcome problem = trees.encode(table, i, values[i], out)) return problem;
  }
  return {};
}

Presence::Presence(ByteReader& in, std::size_t count) {
  const std::uint64_t coverage = in.varint(some_entities);
  all_ = coverage == every_entity;
  if (coverage == some_entities) bits_ = in.bytes((count + 7) / 8);
}

Result<void> pack_trees(TableCache& cache, std::span<const Entity> roots, std::string& out) {
  const TreeList trees(cache.world(), roots);
  const std::size_t count = trees.entities().size();
  OnExit undo([&, size = out.size()] { out.resize(size); });
  put_varint(out, count);
  PackedTables tables(cache);
  if (Result<void> kinds = pack_kinds(cache.world(), trees.entities(), tables, out); !kinds) {
    return kinds;
  }
  put_varint(out, trees.is_flat() ? 0 : 1);
  for (std::size_t i = 0; i < count && !trees.is_flat(); ++i) put_varint(out, trees.from_parent(i));
  for (const KnownTable* table : tables.list()) {
    if (const Outcome problem = pack_column(*table, trees, out)) return Error(problem->what);
  }
  undo.cancel();
  return {};
}

void erase_trees(World& world, std::span<const Entity> roots) {
  require_idle(world, "erase");
  const TreeList trees(world, roots);
  for (const ColumnView column : all_columns(world)) {
    const TypeInfo& type = column.type();
    if (!type.transient || type.role != TypeRole::user || !column.has_components()) continue;
    for (const Entity entity : trees.entities()) remove_value(world, entity, type);
  }
  for (const Entity entity : trees.entities()) {
    if (world.alive(entity)) erase_unannounced(world, entity);
  }
}

Result<void> unpack_trees(World& world, const Registry& registry, std::string_view bytes) {
  require_idle(world, "unpack");
  ByteReader in(bytes);
  const std::size_t count = in.varint32(most_slots);
  std::vector<Table> tables;
  for (std::uint64_t left = in.varint(most_types); left > 0 && in.ok(); --left) {
    const TableKey key = read_table_key(in);
    std::optional<Table> table = find_table(registry, key);
    if (!in.ok()) return damaged_pack(in);
    if (!table)
      return Error("the packed entities have " + key.name() + ", which the schema lacks.");
    tables.push_back(std::move(*table));
  }
  std::vector<std::vector<std::uint32_t>> kinds(in.varint32(most_kinds));
  for (std::vector<std::uint32_t>& kind : kinds) {
    for (std::uint64_t left = in.varint(tables.size()); left > 0 && in.ok(); --left) {
      kind.push_back(in.varint32(static_cast<std::uint32_t>(tables.size() - 1)));
      if (tables[kind.back()].shape == nullptr) in.refuse("a kind has a change mark.");
    }
  }
  if (count != 0 && kinds.empty()) in.refuse("there are no kinds.");
  if (!in.ok()) return damaged_pack(in);

  WorldBuilder builder(world, std::move(tables), kinds);
  std::vector<Entity> born;
  OnExit undo([&] {
    for (const Entity entity : born) erase_unannounced(world, entity);
  });
  while (born.size() < count) {
    const KindView kind = builder.kind(in.varint32(static_cast<std::uint32_t>(kinds.size() - 1)));
    const std::size_t run = in.varint32(static_cast<std::uint32_t>(count - born.size()));
    if (!in.ok()) return damaged_pack(in);
    spawn_unannounced(world, kind, run, born);
  }
  std::vector<std::uint32_t> from_parent(in.varint(1) != 0 ? count : 0);
  for (std::uint32_t i = 0; i < from_parent.size(); ++i) from_parent[i] = in.varint32(i);
  for (std::size_t table = 0; table < builder.tables().size(); ++table) {
    if (const Outcome problem = unpack_column(builder, table, born, in))
      return Error(problem->what);
    if (in.ok()) restore_all_handles(builder.tables()[table], born, from_parent);
  }
  if (in.left() != 0) in.refuse("there is more after the end.");
  if (!in.ok()) return damaged_pack(in);

  undo.cancel();
  for (std::size_t i = 0; i < from_parent.size(); ++i) {
    if (from_parent[i] != 0) set_parent(world, born[i], born[i - from_parent[i]]);
  }
  return {};
}

}  // namespace inlay::detail
