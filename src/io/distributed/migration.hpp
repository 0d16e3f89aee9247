// Trees as bytes. A pack lists its tables, its kinds and its entities, and then each table's values
// side by side, so that the cost of a type is paid once for all of its entities.
#pragma once

#include "io/distributed/trees.hpp"

namespace inlay::detail {

/// Appends which of the entities have a table's value, and then those values.
Outcome pack_column(const Table& table, const TreeList& trees, std::string& out);

/// Reads the first part of that.
class Presence {
 public:
  Presence(ByteReader& in, std::size_t count);

  [[nodiscard]] bool any() const noexcept { return all_ || !bits_.empty(); }
  [[nodiscard]] bool has(std::size_t i) const noexcept {
    return all_ || (!bits_.empty() && (static_cast<unsigned char>(bits_[i / 8]) >> i % 8 & 1) != 0);
  }

 private:
  bool all_ = false;
  std::string_view bits_;
};

// What Shard's calls of these names do. The cache is up to date.

Result<void> pack_trees(TableCache& tables, std::span<const Entity> roots, std::string& out);
void erase_trees(World& world, std::span<const Entity> roots);
Result<void> unpack_trees(World& world, const Registry& registry, std::string_view bytes);

}  // namespace inlay::detail
