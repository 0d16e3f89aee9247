// Puts the rows of each cell in the order of their GlobalIds. Indices differ between the processes
// of a distributed simulation, so an order by index would change sums of floats.
#pragma once

#include <inlay/core/detail/storage.hpp>
#include <inlay/core/global_id.hpp>

#include <span>

#include "spatial/shared_work.hpp"

namespace inlay::detail {

class IdOrder {
 public:
  /// `indices` are the entities of the rows, in index order. One without an id comes first, unless
  /// ids are `required`: then that throws, and so does an id that two rows of a cell have.
  IdOrder(const Storage& storage, std::span<const std::uint32_t> indices, const SharedWork& work,
          bool required);

  /// False if index order is the order of the ids too.
  [[nodiscard]] bool is_needed() const noexcept { return is_needed_; }

  /// Copies the ids of the same rows to `room`, which must keep them until they are sorted.
  void gather(std::span<const std::uint32_t> indices, void* room);

  /// Sorts the row numbers between each two neighbouring `starts`, which are in ascending order.
  void sort(std::span<const std::uint32_t> starts, std::span<std::uint32_t> numbers) const;

 private:
  [[nodiscard]] GlobalId id_at(std::uint32_t index) const;
  void sort_cell(std::span<std::uint32_t> numbers) const;

  const Storage& storage_;
  const ColumnHead& column_;
  SharedWork work_;
  bool required_;
  bool is_needed_ = false;
  /// By row.
  const GlobalId* ids_ = nullptr;
};

}  // namespace inlay::detail
