// Entities by tree, in a form that no handle shows in: see Shard.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "io/internal/tables.hpp"
#include "support/bytes.hpp"

namespace inlay::detail {

/// A table of a world, with what packing and hashing it need at each call.
struct KnownTable : Table {
  std::uint64_t name_hash = 0;
  std::uint64_t layout = 0;
  /// Its key, as `read_table_key` takes it.
  std::string packed_key;
};

TableKey read_table_key(ByteReader& in);

/// Remembers a world's tables, which take longer to work out than a few entities take to pack.
class TableCache {
 public:
  TableCache(const World& world, const Registry& registry) : world_(world), registry_(registry) {}

  /// Lists what the world holds now. It fails on a link, or a type that the schema lacks.
  Result<void> update();

  /// Those that some entity has, apart from the hierarchy's, and those that have a resource.
  [[nodiscard]] std::span<const KnownTable* const> components() const { return components_; }
  [[nodiscard]] std::span<const KnownTable* const> resources() const { return resources_; }
  /// Null for a column that is no part of the state.
  Result<const KnownTable*> find(ColumnView column);

  [[nodiscard]] const World& world() const noexcept { return world_; }

 private:
  const World& world_;
  const Registry& registry_;
  std::vector<ColumnView> columns_;
  std::map<ColumnView, std::optional<KnownTable>> tables_;
  std::vector<const KnownTable*> components_;
  std::vector<const KnownTable*> resources_;
};

/// The entities without parents, apart from ghosts, in index order.
std::vector<Entity> roots_of(const World& world);

/// Some trees, each listed depth first. In bytes, a handle is its entity's position in its tree.
class TreeList {
 public:
  /// Throws if a root is dead, or has a parent.
  TreeList(const World& world, std::span<const Entity> roots);
  /// Just these entities, as if none had a parent or a child.
  static TreeList flat(const World& world, std::span<const Entity> entities) {
    TreeList list(world, {});
    list.roots_ = entities;
    return list;
  }

  [[nodiscard]] std::span<const Entity> entities() const noexcept {
    return is_flat() ? roots_ : listed_;
  }
  /// Whether no root has a child.
  [[nodiscard]] bool is_flat() const noexcept { return listed_.empty(); }
  /// How far before an entity its root, or its parent, is listed. Zero for a root.
  [[nodiscard]] std::uint32_t from_root(std::size_t i) const noexcept {
    return is_flat() ? 0 : places_[i].from_root;
  }
  [[nodiscard]] std::uint32_t from_parent(std::size_t i) const noexcept {
    return is_flat() ? 0 : places_[i].from_parent;
  }

  /// Appends the value that entity `i` has of a table with a shape.
  Outcome encode(const Table& table, std::size_t i, const void* value, std::string& out) const;

 private:
  struct Place {
    std::uint32_t from_root = 0;
    std::uint32_t from_parent = 0;
  };

  const World& world_;
  std::span<const Entity> roots_;
  std::vector<Entity> listed_;
  std::vector<Place> places_;
  /// Of the entities in trees of more than one.
  std::unordered_map<Entity, std::uint32_t> positions_;
};

/// Turns the positions that TreeList::encode wrote back into the handles of `tree`.
void restore_handles(const Shape& shape, void* value, std::span<const Entity> tree);

/// Writes a hash for each root. Without `marks`, it leaves out what Added and Changed have seen.
Result<void> hash_trees(TableCache& tables, std::span<const Entity> roots, bool marks,
                        std::span<std::uint64_t> hashes);

}  // namespace inlay::detail
