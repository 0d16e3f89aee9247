// A world's hash is a sum over tables, and a table's is a sum over its blocks' hashes. So when a
// block changes, its old hash can be subtracted and its new one added, without reading the others.
// An empty block or table adds nothing, so the hash does not depend on which columns exist.
#pragma once

#include <inlay/history/hash.hpp>

#include <array>

#include "io/internal/tables.hpp"

namespace inlay::detail {

class WorldHasher {
 public:
  /// An `incremental` one remembers each block's hash. Any other is good for one call.
  WorldHasher(const World& world, const Schema& schema, bool incremental)
      : registry_(schema), world_(world, "hash"), incremental_(incremental) {}

  std::uint64_t hash();
  std::map<std::string, std::uint64_t> by_type();

 private:
  static constexpr std::uint32_t group_size = 64;
  using BlockHashes = std::array<std::uint64_t, group_size>;

  /// What one column, or the entities' slots, add to the hash.
  struct Subtotal {
    /// Null for the slots.
    ColumnView column;
    /// Empty until the column first holds anything.
    std::optional<Table> table;
    bool ignored = false;
    std::uint64_t name = 0;
    std::uint64_t layout = 0;
    ChangeCursor cursor;
    ChangeCursor resource_cursor;
    std::uint64_t resource = 0;
    std::uint64_t sum = 0;
    /// Each block's hash, in groups that are made as they are needed.
    std::vector<std::unique_ptr<BlockHashes>> groups;

    [[nodiscard]] std::uint64_t total() const noexcept;
  };

  template <class HashOf>
  void update_blocks(Subtotal& subtotal, HashOf hash_of);
  void update(Subtotal& subtotal);
  std::uint64_t hash_slots(const EntityBlock& block);
  std::uint64_t hash_kind(KindView kind);
  std::uint64_t hash_block(const Table& table, std::uint32_t block);

  SharedRegistry registry_;
  WorldRef world_;
  bool incremental_;
  Subtotal entities_;
  /// In the order of all_columns.
  std::vector<Subtotal> subtotals_;
  /// By KindView::id. Zero until it is needed.
  std::vector<std::uint64_t> kinds_;
  std::vector<std::uint32_t> blocks_;
  std::string bytes_;
};

}  // namespace inlay::detail
