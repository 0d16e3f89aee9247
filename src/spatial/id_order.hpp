// Puts the rows of each cell in the order of their GlobalIds. Indices differ between the processes
// of a distributed simulation, so an order by index would change sums of floats.
#pragma once

#include <inlay/core/detail/storage.hpp>
#include <inlay/core/global_id.hpp>

#include <span>
#include <vector>

#include "spatial/shared_work.hpp"

namespace inlay::detail {

class IdOrder {
 public:
  /// Reads the ids of the entities at `indices`, which are rows in index order. Returns whether
  /// `sort` is needed. An entity without an id comes first, unless ids are `required`: then this
  /// throws on it, and `sort` throws on an id that two rows of a cell have.
  bool gather(const Storage& storage, std::span<const std::uint32_t> indices,
              const SharedWork& work, bool required);

  /// Sorts the row numbers between each two neighbouring `starts`, which are in ascending order.
  void sort(std::span<const std::uint32_t> starts, std::span<std::uint32_t> numbers,
            const SharedWork& work) const;

 private:
  void sort_cell(std::span<std::uint32_t> numbers) const;

  /// By row.
  std::vector<GlobalId> ids_;
  bool required_ = false;
};

}  // namespace inlay::detail
