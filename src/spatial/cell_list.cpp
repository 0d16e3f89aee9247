#include "spatial/cell_list.hpp"

#include <bit>

namespace inlay::detail {

template <std::size_t D>
void CellList<D>::build(std::span<const PointIn<D>> points, double side, const SharedWork& work,
                        std::span<std::uint32_t> numbers) {
  scale_ = 1 / side;
  find_bounds(points, work);
  resize_to_overwrite(keyed_, points.size());
  resize_to_overwrite(spare_, points.size());
  double cells = 1;
  for (const std::uint32_t extent : extent_) cells *= extent;
  const bool was_dense = std::exchange(
      is_dense_, cells <= std::min(4 * static_cast<double>(points.size()) + 1024, 0x1p31));
  if (!was_dense) chunks_ = {};
  is_dense_ ? build_dense(points, static_cast<std::uint32_t>(cells), work)
            : build_sparse(points, work);
  work.run(points.size(), [&](std::size_t, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) numbers[i] = static_cast<std::uint32_t>(keyed_[i]);
  });
}

template <std::size_t D>
void CellList<D>::find_bounds(std::span<const PointIn<D>> points, const SharedWork& work) {
  boxes_.assign(work.tasks, BoundingBox<D>(points[0]));
  work.run(points.size(), [&](std::size_t task, std::size_t first, std::size_t end) {
    BoundingBox<D> box(points[first]);
    for (std::size_t i = first; i < end; ++i) box.add(points[i]);
    boxes_[task] = box;
  });
  BoundingBox<D> all(points[0]);
  for (const BoundingBox<D>& box : boxes_) all.add(box.low), all.add(box.high);
  for (std::size_t i = 0; i < D; ++i) {
    low_[i] = cell_at(all.low[i]);
    extent_[i] = cell_at(all.high[i]) - low_[i] + 1;
  }
}

template <std::size_t D>
auto CellList<D>::cell_of(const PointIn<D>& point) const noexcept -> Cell {
  if constexpr (D == 2) {
    return {cell_at(point[0]) - low_[0], cell_at(point[1]) - low_[1], 0};
  } else {
    return {cell_at(point[0]) - low_[0], cell_at(point[1]) - low_[1], cell_at(point[2]) - low_[2]};
  }
}

template <std::size_t D>
void CellList<D>::sort(std::uint32_t limit, const SharedWork& work) {
  // Wider digits would scatter to more places than the first-level cache holds.
  const auto widest = std::clamp(static_cast<unsigned>(std::bit_width(keyed_.size())), 4U, 11U);
  const auto bits = static_cast<unsigned>(std::bit_width(limit - 1));
  if (bits == 0) return;
  const unsigned passes = (bits + widest - 1) / widest;
  const unsigned width = (bits + passes - 1) / passes;
  const std::size_t digits = std::size_t{1} << width;
  for (unsigned shift = 32; shift < 32 + bits; shift += width) {
    counts_.assign(work.tasks * digits, 0);
    const auto for_each_item = [&](auto visit) {
      work.run(keyed_.size(), [&](std::size_t task, std::size_t first, std::size_t end) {
        std::uint32_t* const counts = &counts_[task * digits];
        const auto by = shift;
        const auto mask = digits - 1;
        for (const Keyed item : std::span(keyed_).subspan(first, end - first)) {
          visit(item, counts[item >> by & mask]);
        }
      });
    };
    for_each_item([](Keyed, std::uint32_t& count) { ++count; });
    std::uint32_t next = 0;
    for (std::size_t digit = 0; digit < digits; ++digit) {
      for (std::size_t i = digit; i < counts_.size(); i += digits) {
        next += std::exchange(counts_[i], next);
      }
    }
    for_each_item([to = spare_.data()](Keyed item, std::uint32_t& place) { to[place++] = item; });
    keyed_.swap(spare_);
  }
}

template <std::size_t D>
void CellList<D>::build_dense(std::span<const PointIn<D>> points, std::uint32_t cells,
                              const SharedWork& work) {
  work.run(points.size(), [&](std::size_t, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const auto [x, y, z] = cell_of(points[i]);
      keyed_[i] = Keyed{(z * extent_[1] + y) * extent_[0] + x} << 32 | i;
    }
  });
  sort(cells, work);
  starts_.resize(std::size_t{cells} + 1);
  work.run(starts_.size(), [&](std::size_t, std::size_t first, std::size_t end) {
    const auto row_of = [&](std::size_t cell) {
      return static_cast<std::uint32_t>(std::ranges::lower_bound(keyed_, Keyed{cell} << 32) -
                                        keyed_.begin());
    };
    const std::span own = std::span(starts_).subspan(first, end - first);
    std::uint32_t next = row_of(first);
    std::ranges::fill(own, 0);
    for (std::uint32_t i = next, last = row_of(end); i < last; ++i) ++starts_[keyed_[i] >> 32];
    for (std::uint32_t& start : own) next += std::exchange(start, next);
  });
}

template <std::size_t D>
void CellList<D>::build_sparse(std::span<const PointIn<D>> points, const SharedWork& work) {
  for (std::size_t axis = 0; axis < D; ++axis) {
    work.run(points.size(), [&](std::size_t, std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) {
        const auto number = static_cast<std::uint32_t>(axis == 0 ? i : keyed_[i]);
        keyed_[i] = Keyed{cell_at(points[number][axis]) - low_[axis]} << 32 | number;
      }
    });
    sort(extent_[axis], work);
  }
  starts_.clear();
  const auto cell_of_row = [&](std::size_t row) {
    return cell_of(points[static_cast<std::uint32_t>(keyed_[row])]);
  };
  for (std::uint32_t row = 0; row < points.size();) {
    const auto chunk_of = [](const Cell& cell) { return Cell{cell[0] / 64, cell[1], cell[2]}; };
    const Cell key = chunk_of(cell_of_row(row));
    Chunk chunk{0, static_cast<std::uint32_t>(starts_.size())};
    for (; row < points.size(); ++row) {
      const Cell cell = cell_of_row(row);
      if (chunk_of(cell) != key) break;
      if (!has_bit(chunk.occupied, cell[0])) starts_.push_back(row);
      chunk.occupied |= bit_at(cell[0]);
    }
    chunks_.insert(key, chunk);
  }
  starts_.push_back(static_cast<std::uint32_t>(points.size()));
}

template class CellList<2>;
template class CellList<3>;

}  // namespace inlay::detail
