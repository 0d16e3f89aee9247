// A cell list: space is cut into square cells, and the rows are sorted by cell. The cells of one
// line along x are consecutive, so a search reads one run of rows for each line that it crosses.
//
// Where the rows' bounding box has few enough cells, an array gives each cell's first row.
// Otherwise only occupied cells have an entry, and a hash table finds them. The order is the same
// either way.
#pragma once

#include <inlay/core/detail/bits.hpp>
#include <inlay/relation/detail/key_map.hpp>

#include <cstdint>
#include <vector>

#include "spatial/region.hpp"
#include "spatial/shared_work.hpp"

namespace inlay::detail {

/// For a list that is filled anew at each build. It never holds an old and a new buffer at once,
/// and leaves room to grow.
template <class T>
void resize_to_overwrite(std::vector<T>& list, std::size_t count) {
  if (list.capacity() < count) {
    list = std::vector<T>();
    list.reserve(count + count / 8);
  }
  list.resize(count);
}

template <std::size_t D>
class CellList {
 public:
  /// Sorts `points` into cells of side `side`. Afterwards `numbers` lists them in cell order.
  void build(std::span<const PointIn<D>> points, double side, const SharedWork& work,
             std::span<std::uint32_t> numbers);

  /// Calls `visit(first, end)` for runs of rows, in ascending order, that hold all the rows in the
  /// region. It gives up and returns false if `visit` does. Before many lookups in the hash table,
  /// it asks `may_look_up(count)`.
  template <class Visit, class MayLookUp>
  INLAY_INLINE bool for_each_run(const Region<D>& region, Visit visit,
                                 MayLookUp may_look_up) const {
    Intervals<std::uint32_t> cells[D];
    for (std::size_t i = 0; i < D; ++i) {
      if (!find_cells(i, region[i], cells[i])) return true;
    }
    if (const double count = is_dense_ ? 0 : count_chunks(cells); count > 64 && !may_look_up(count))
      return false;
    const auto visit_plane = [&](std::uint32_t z) {
      for (const auto [first_y, last_y] : cells[1]) {
        for (std::uint32_t y = first_y; y <= last_y; ++y) {
          for (const auto [first_x, last_x] : cells[0]) {
            if (!visit_line(first_x, last_x, y, z, visit)) return false;
          }
        }
      }
      return true;
    };
    if constexpr (D == 2) {
      return visit_plane(0);
    } else {
      for (const auto [first_z, last_z] : cells[2]) {
        for (std::uint32_t z = first_z; z <= last_z; ++z) {
          if (!visit_plane(z)) return false;
        }
      }
      return true;
    }
  }

  /// The first row of each cell, and then the number of rows.
  [[nodiscard]] std::span<const std::uint32_t> starts() const noexcept { return starts_; }

 private:
  /// In two dimensions, z is zero.
  using Cell = std::array<std::uint32_t, 3>;
  /// A sort key in the high half, and the number of a point in the low half.
  using Keyed = std::uint64_t;

  /// 64 cells along x, and how many occupied cells come before them.
  struct Chunk {
    Word occupied = 0;
    std::uint32_t before = 0;
  };

  /// Cells count from 2^30 sides below zero. Points beyond that, on either side, share the last.
  [[nodiscard]] INLAY_INLINE std::uint32_t cell_at(double x) const noexcept {
    return static_cast<std::uint32_t>(
        static_cast<std::int32_t>(std::min(std::max(x * scale_ + 0x1p30, 0.0), 0x1p31 - 1)));
  }

  /// The cells on one axis that a search covers, counted from `low_`. False if there are none.
  INLAY_INLINE bool find_cells(std::size_t axis, const Intervals<double>& covered,
                               Intervals<std::uint32_t>& cells) const noexcept {
    cells.count = 0;
    std::uint32_t next = low_[axis];
    for (const auto [low, high] : covered) {
      const std::uint32_t first = std::max(cell_at(low), next);
      const std::uint32_t last = std::min(cell_at(high), low_[axis] + extent_[axis] - 1);
      if (first > last) continue;
      cells.parts[cells.count++] = {first - low_[axis], last - low_[axis]};
      next = last + 1;
    }
    return cells.count != 0;
  }

  static double count_chunks(const Intervals<std::uint32_t> (&cells)[D]) noexcept {
    double product = 1;
    for (std::size_t i = 0; i < D; ++i) {
      std::uint64_t sum = 0;
      for (const auto [first, last] : cells[i]) sum += 1 + (last - first) / (i == 0 ? 64 : 1);
      product *= static_cast<double>(sum);
    }
    return product;
  }

  template <class Visit>
  INLAY_INLINE bool visit_line(std::uint32_t first, std::uint32_t last, std::uint32_t y,
                               std::uint32_t z, Visit& visit) const {
    if (INLAY_LIKELY(is_dense_)) {
      const std::uint32_t* const line = &starts_[std::size_t{z * extent_[1] + y} * extent_[0]];
      return visit(line[first], line[last + 1]);
    }
    for (std::uint32_t x = first; x <= last; x = (x | 63) + 1) {
      const Chunk chunk = chunks_.find({x / 64, y, z}).mapped;
      const Word up_to_last = (x | 63) < last ? all_bits : ~bits_above(last);
      if (!visit(starts_[chunk.before + count_bits(chunk.occupied & bits_below(x))],
                 starts_[chunk.before + count_bits(chunk.occupied & up_to_last)])) {
        return false;
      }
    }
    return true;
  }

  void find_bounds(std::span<const PointIn<D>> points, const SharedWork& work);
  [[nodiscard]] Cell cell_of(const PointIn<D>& point) const noexcept;
  /// A stable radix sort of `keyed_`, whose keys are below `limit`.
  void sort(std::uint32_t limit, const SharedWork& work);
  void build_dense(std::span<const PointIn<D>> points, std::uint32_t cells, const SharedWork& work);
  void build_sparse(std::span<const PointIn<D>> points, const SharedWork& work);

  double scale_ = 1;
  /// The bounding box of the occupied cells.
  Cell low_{};
  Cell extent_{1, 1, 1};
  bool is_dense_ = true;
  /// The first row of each cell of the box, or of each occupied one, and then the number of rows.
  std::vector<std::uint32_t> starts_;
  mutable KeyMap<Cell, Chunk> chunks_;

  // Only for building
  std::vector<Keyed> keyed_;
  std::vector<Keyed> spare_;
  std::vector<std::uint32_t> counts_;
  std::vector<BoundingBox<D>> boxes_;
};

}  // namespace inlay::detail
