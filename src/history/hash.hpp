// A world's hash is a sum over tables, and a table's a sum over blocks, so that one block's share
// can be taken out and put back. What holds nothing adds nothing.
#pragma once

#include <inlay/history/hash.hpp>

#include <array>

#include "io/tables.hpp"

namespace inlay::detail {

class WorldHasher {
 public:
  /// Unless it `keeps` each block's share, it is good for one call.
  WorldHasher(const World& world, const Schema& schema, bool keeps)
      : registry_(schema), storage_(Internals::storage(world)), keeps_(keeps) {}

  std::uint64_t hash();
  std::map<std::string, std::uint64_t> by_type();

 private:
  /// The share of one column, or of the entity table.
  struct Share {
    /// Empty until the column first holds anything.
    std::optional<Table> table;
    bool ignored = false;
    std::uint64_t name = 0;
    Bookmark bookmark;
    Bookmark resource_bookmark;
    std::uint64_t resource = 0;
    std::uint64_t sum = 0;
    std::vector<std::unique_ptr<std::array<std::uint64_t, 64>>> pages;

    [[nodiscard]] std::uint64_t total() const noexcept;
  };

  template <class HashOf>
  void update_blocks(Share& share, const ColumnHead* column, HashOf hash_of);
  void update(Share& share, const ColumnHead& column);
  std::uint64_t hash_slots(std::uint32_t block);
  std::uint64_t hash_kind(const KindRecord& kind);
  std::uint64_t hash_block(const Table& table, std::uint32_t block);

  SharedRegistry registry_;
  StorageRef storage_;
  bool keeps_;
  Share entities_;
  /// In the order of all_columns.
  std::vector<Share> shares_;
  /// By KindRecord::id. Zero until it is needed.
  std::vector<std::uint64_t> kinds_;
  std::vector<std::uint32_t> blocks_;
  std::string bytes_;
};

}  // namespace inlay::detail
