#include "io/distributed/trees.hpp"

#include <inlay/relation/hierarchy.hpp>

#include "io/internal/binary_values.hpp"
#include "io/internal/packing.hpp"

namespace inlay::detail {
namespace {

/// What every dead handle becomes. No entity has generation zero.
constexpr Entity never_alive = Entity::from_bits(std::uint64_t{1} << 31);

std::uint64_t scramble(std::uint64_t word) noexcept {
  return hash_bytes({reinterpret_cast<const char*>(&word), sizeof word});
}

}  // namespace

TableKey read_table_key(ByteReader& in) {
  TableKey key;
  key.subject = in.text();
  key.role = static_cast<StorageRole>(in.varint(static_cast<std::uint64_t>(StorageRole::mark)));
  key.mark = in.text();
  key.lost_on_write = in.varint(1) != 0;
  return key;
}

Result<const KnownTable*> TableCache::find(ColumnView column) {
  const auto known = tables_.find(column);
  // A type that is redefined gets another shape.
  if (known != tables_.end() &&
      (!known->second || known->second->layout == column.type().layout_hash)) {
    return known->second ? &*known->second : nullptr;
  }
  const Result<std::optional<Table>> table = table_of(registry_, column);
  if (!table) return table.error();
  std::optional<KnownTable>& kept = tables_[column];
  if (!*table) return nullptr;
  kept = {**table, hash_bytes((*table)->name), column.type().layout_hash, {}};
  put_text(kept->packed_key, kept->key.subject);
  put_varint(kept->packed_key, static_cast<std::uint64_t>(kept->key.role));
  put_text(kept->packed_key, kept->key.mark);
  put_varint(kept->packed_key, kept->key.lost_on_write ? 1 : 0);
  return &*kept;
}

Result<void> TableCache::update() {
  for (const ColumnView column : all_columns(world_, columns_.size())) columns_.push_back(column);
  components_.clear();
  resources_.clear();
  for (const ColumnView column : columns_) {
    if (column.empty()) continue;
    const Result<const KnownTable*> found = find(column);
    if (!found) return found.error();
    const KnownTable* const table = *found;
    if (table == nullptr) continue;
    if (table->key.role == StorageRole::links) {
      return Error(describe_entity(world_, column.entities().front()) + " has a link of " +
                   table->key.subject + ", which cannot lead from one rank to another. Store the " +
                   "target's GlobalId in a component.");
    }
    const TypeInfo& type = column.type();
    if (column.resource() != nullptr) resources_.push_back(table);
    if (column.has_components() && !same_type(type, type_info<Child>) &&
        !same_type(type, type_info<Siblings>)) {
      components_.push_back(table);
    }
  }
  return {};
}

std::vector<Entity> roots_of(const World& world) {
  const ColumnView ghosts = find_column(world, type_info<distributed::Ghost>);
  const ColumnView children = find_column(world, type_info<Child>);
  std::vector<Entity> roots;
  roots.reserve(world.size());
  for (std::uint32_t number = 0, end = block_count(world); number < end; ++number) {
    const EntityBlock block = entity_block(world, number);
    const Word others = ghosts.present(number) | children.present(number);
    for (const std::uint32_t slot : SetBits(block.alive & ~others)) {
      roots.push_back(block.entity(slot));
    }
  }
  return roots;
}

TreeList::TreeList(const World& world, std::span<const Entity> roots)
    : world_(world), roots_(roots) {
  for (const Entity root : roots) {
    if (!world.alive(root)) fail_dead(world, root, "Shard");
  }
  if (!find_column(world, type_info<Child>).has_components()) return;
  bool has_children = false;
  for (const Entity root : roots) {
    if (parent(world, root)) fail("Shard: " + describe_entity(world, root) + " has a parent.");
    has_children = has_children || child_count(world, root) != 0;
  }
  for (const Entity root : has_children ? roots : roots.first(0)) {
    const auto start = static_cast<std::uint32_t>(listed_.size());
    listed_.push_back(root);
    places_.emplace_back();
    if (child_count(world, root) == 0) continue;
    for (const Entity entity : subtree(world, root)) {
      const auto position = entity == root ? start : static_cast<std::uint32_t>(listed_.size());
      positions_.emplace(entity, position);
      if (entity == root) continue;
      listed_.push_back(entity);
      places_.push_back({position - start, position - positions_.at(parent(world, entity))});
    }
  }
}

Outcome TreeList::encode(const Table& table, std::size_t i, const void* value,
                         std::string& out) const {
  const Shape& shape = *table.shape;
  const auto problem_here = [&](const Problem& problem) {
    return Problem{problem.text(describe_entity(world_, entities()[i]) + ": " + table.name)};
  };
  if (!facts_of(shape).has_entities) {
    const Outcome problem = encode_value(shape, value, out);
    return problem ? problem_here(*problem) : Outcome();
  }
  const std::size_t root = i - from_root(i);
  Entity outsider;
  const EntityChange to_position([&](Entity& handle) {
    if (!handle) return;
    const auto found = positions_.find(handle);
    if (handle == entities()[root]) {
      handle = make_entity(0, 1);
    } else if (found != positions_.end() && found->second - from_root(found->second) == root) {
      handle = make_entity(from_root(found->second), 1);
    } else {
      if (world_.alive(handle)) outsider = handle;
      handle = never_alive;
    }
  });
  const TemporaryValue copy(shape, value);
  const bool is_whole = change_entities(shape, copy.get(), to_position);
  if (outsider) {
    return problem_here({"it holds the handle of " + describe_entity(world_, outsider) +
                         ", which means nothing on another rank. Store a GlobalId."});
  }
  if (!is_whole) return problem_here({"several of its keys are dead handles. Erase them."});
  const Outcome problem = encode_value(shape, copy.get(), out);
  return problem ? problem_here(*problem) : Outcome();
}

void restore_handles(const Shape& shape, void* value, std::span<const Entity> tree) {
  change_entities(shape, value, EntityChange([&](Entity& handle) {
                    if (!handle) return;
                    handle = handle.index() < tree.size() ? tree[handle.index()] : never_alive;
                  }));
}

// A tree's hash is a sum over its entities' kinds and values, each hashed with the entity's place
// in the tree. So neither the order of the tables nor any handle shows in it.
Result<void> hash_trees(TableCache& tables, std::span<const Entity> roots, bool marks,
                        std::span<std::uint64_t> hashes) {
  const World& world = tables.world();
  const TreeList trees(world, roots);
  const std::span<const Entity> entities = trees.entities();
  const auto seed_of = [&](std::size_t i) {
    return mix_hash(trees.from_root(i), std::uint64_t{trees.from_parent(i)} << 32);
  };

  std::vector<std::uint64_t> sums(entities.size());
  KindView kind;
  std::uint64_t kind_hash = 0;
  for (std::size_t i = 0; i < entities.size(); ++i) {
    if (const KindView own = entity_block(world, block_of(entities[i].index())).kind; own != kind) {
      kind = own;
      kind_hash = 0;
      for (const ColumnView column : columns_of(kind)) {
        const Result<const KnownTable*> table = tables.find(column);
        if (!table) return table.error();
        if (*table != nullptr) kind_hash += (*table)->name_hash;
      }
    }
    sums[i] = scramble(kind_hash + seed_of(i));
  }

  std::vector<const void*> values(entities.size());
  std::string bytes;
  for (const KnownTable* table : tables.components()) {
    if (table->shape == nullptr && !marks) continue;
    if (table->column.find_all(entities, values.data()) == 0) continue;
    for (std::size_t i = 0; i < entities.size(); ++i) {
      if (values[i] == nullptr) continue;
      bytes.clear();
      if (table->shape != nullptr) {
        if (const Outcome problem = trees.encode(*table, i, values[i], bytes)) {
          return Error(problem->what);
        }
      }
      sums[i] += hash_bytes(bytes, table->name_hash + seed_of(i));
    }
  }

  for (std::size_t i = 0, root = 0; i < entities.size(); ++root) {
    std::uint64_t sum = sums[i];
    while (++i < entities.size() && trees.from_root(i) != 0) sum += sums[i];
    hashes[root] = scramble(sum);
  }
  return {};
}

}  // namespace inlay::detail
