#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "core/changed_slots.hpp"
#include "core/internal/columns.hpp"
#include "core/internal/types.hpp"

namespace inlay::detail {

std::string_view name_of(const Storage& storage, Entity entity) noexcept;

/// Finds entities by name. The first search builds it, and later ones reread the slots that have
/// changed, so a world that never searches pays nothing for it. Any number of threads may search.
class NameIndex {
 public:
  /// The one with the lowest index, or null.
  Entity find(const Storage& storage, std::string_view name);
  /// In index order.
  std::vector<Entity> find_all(const Storage& storage, std::string_view name);

  /// Frees its memory. The next search builds it again.
  void clear();

 private:
  /// By slot: the hash that it is listed under, or zero.
  using Hashes = std::array<std::uint32_t, 64>;
  /// Each entry is a hash in the high half and an index in the low half. It is ordered, so that the
  /// lowest of many entities with one name is found at once.
  using Bucket = std::set<std::uint64_t>;

  /// Calls `visit(entity)` for those with the name, in index order, while it returns true.
  template <class Visit>
  void search(const Storage& storage, std::string_view name, Visit visit);
  void catch_up(Column& names);
  void refresh(const Column& names, std::uint32_t block, Word slots);
  void grow();
  Bucket& bucket_of(std::uint64_t entry) noexcept;

  std::mutex mutex_;
  bool stale_ = true;
  /// The column that reports to `changed_`, once the index is built.
  Column* watched_ = nullptr;
  std::unique_ptr<ChangedSlots> changed_;
  /// By block. Null where there are no names.
  std::vector<std::unique_ptr<Hashes>> hashes_;
  /// A power of two of them.
  std::vector<Bucket> buckets_;
  std::size_t size_ = 0;
};

}  // namespace inlay::detail
