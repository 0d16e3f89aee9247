#pragma once

#include <array>
#include <mutex>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/internal/columns.hpp"
#include "core/internal/types.hpp"

namespace inlay::detail {

std::string_view name_of(const Storage& storage, Entity entity) noexcept;

/// Finds entities by name. It catches up with the names' versions when asked, so naming, destroying
/// and restoring pay nothing for it.
class NameIndex {
 public:
  /// The one with the lowest index, or null.
  Entity find(const Storage& storage, std::string_view name);
  /// In index order.
  std::vector<Entity> find_all(const Storage& storage, std::string_view name);

  /// Frees its memory. The next search builds it again.
  void clear();

 private:
  /// By slot: the hash that `entries_` lists it under, or zero.
  using Hashes = std::array<std::size_t, 64>;

  /// Calls `visit(entity)` for those with the name, in index order, while it returns true.
  template <class Visit>
  void search(const Storage& storage, std::string_view name, Visit visit);
  void refresh(const ColumnHead& names, std::uint32_t block);

  std::mutex mutex_;
  ChangeCursor cursor_;
  std::vector<std::uint32_t> changed_;
  std::unordered_map<std::uint32_t, Hashes> blocks_;
  /// A name's hash, and an index.
  std::set<std::pair<std::size_t, std::uint32_t>> entries_;
};

}  // namespace inlay::detail
