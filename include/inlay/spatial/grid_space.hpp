#pragma once

#include <inlay/schedule/random.hpp>
#include <inlay/spatial/detail/grid_shape.hpp>

namespace inlay {

/// A resource: the cells that a Grid<Position> sorts entities into. A world without one has a grid
/// with no bounds.
///
/// A position stands for the cell that its coordinates, rounded down, name. Each call throws if one
/// is NaN, or 2^30 or more in size. The positions that it makes are at the middle of their cells,
/// unless the coordinates are integers.
///
///     world.set_resource(inlay::GridSpace<Cell>{.size = {100, 100}, .periodic = true});
template <class Position>
struct GridSpace {
  /// How many cells each axis has, from 0 on. An axis of size zero has no bounds.
  std::array<std::int32_t, detail::Coordinates<Position>::dimensions> size{};
  /// Whether the axes that have a size wrap around.
  bool periodic = false;

  /// Brings a position inside the grid: by wrapping if that is periodic, and else by clamping.
  [[nodiscard]] Position confine(const Position& position) const {
    const auto given = detail::cell_for(position, "confine");
    auto cell = given;
    if (!shape().bring_inside(cell)) {
      for (std::size_t i = 0; i < cell.size(); ++i) {
        if (size[i] != 0) cell[i] = std::clamp(cell[i], 0, size[i] - 1);
      }
    }
    return detail::is_same_cell(cell, given) ? position : detail::moved_to_cell(position, cell);
  }

  /// Calls `callback(position)` for each of a neighbourhood's cells that the grid has, once, row
  /// after row.
  template <class F>
  void cells_around(const Position& centre, Neighbourhood neighbourhood, F&& callback) const {
    const Position kept = centre;
    const auto box = offsets(centre, neighbourhood, "cells_around");
    box.for_each([&](const auto& offset) {
      callback(detail::moved_to_cell(kept, shape().cell_at(box, offset)));
    });
  }

  /// One of the same cells, each equally likely: a step of a random walk. Throws if there is none.
  [[nodiscard]] INLAY_INLINE Position random_around(const Position& centre,
                                                    Neighbourhood neighbourhood,
                                                    Random& random) const {
    const auto box = offsets(centre, neighbourhood, "random_around");
    if (box.is_empty()) refuse("random_around", "the grid has no cell in this neighbourhood.");
    for (auto offset = box.low;;) {
      detail::for_each_axis<dimensions>(
          [&](std::size_t i) { offset[i] = random.between(box.low[i], box.high[i]); });
      if (box.includes(offset)) return detail::moved_to_cell(centre, shape().cell_at(box, offset));
    }
  }

  /// Any cell, each equally likely. Throws unless every axis has a size.
  [[nodiscard]] Position random_cell(Random& random) const {
    return detail::moved_to_cell(
        Position{}, shape().random_cell(random, "random_cell", detail::type_info<Position>));
  }

 private:
  static constexpr std::size_t dimensions = detail::Coordinates<Position>::dimensions;

  [[nodiscard]] INLAY_INLINE detail::GridShape<dimensions> shape() const {
    const detail::GridShape<dimensions> own{size, periodic};
    own.check(detail::type_info<Position>);
    return own;
  }

  [[nodiscard]] INLAY_INLINE auto offsets(const Position& centre, Neighbourhood neighbourhood,
                                          const char* call) const {
    return shape().offsets(detail::cell_for(centre, call), neighbourhood, call,
                           detail::type_info<Position>);
  }

  [[noreturn]] static void refuse(const char* call, const char* why) {
    detail::fail_on_grid(call, detail::type_info<Position>, why);
  }
};

}  // namespace inlay
