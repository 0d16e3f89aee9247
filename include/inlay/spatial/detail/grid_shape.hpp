// The arithmetic of a grid's cells: its edges, and the offsets that a neighbourhood covers.
#pragma once

#include <inlay/core/detail/type_info.hpp>
#include <inlay/schedule/random.hpp>
#include <inlay/spatial/detail/coordinates.hpp>
#include <inlay/spatial/neighbourhood.hpp>

#include <cmath>
#include <cstdint>
#include <span>

namespace inlay::detail {

template <std::size_t D>
using CellIn = std::array<std::int32_t, D>;

/// A cell's coordinates are smaller than this, and no size or radius is larger. So their sums fit.
inline constexpr std::int32_t cell_limit = 1 << 30;

[[noreturn]] void fail_on_grid(const char* call, const TypeInfo& position, const char* why);
[[noreturn]] void fail_not_a_cell(const char* call, const TypeInfo& position,
                                  std::span<const double> point);

/// Unlike an array's `==`, it never becomes a call of memcmp.
template <std::size_t D>
INLAY_INLINE bool is_same_cell(const CellIn<D>& one, const CellIn<D>& other) noexcept {
  return ((one[0] ^ other[0]) | (one[1] ^ other[1]) | (one[D - 1] ^ other[D - 1])) == 0;
}

/// The cell that a position lies in. False if there is none, as for NaN.
template <class Position, std::size_t D>
INLAY_INLINE bool find_cell(const Position& position, CellIn<D>& cell) {
  bool is_valid = true;
  const auto convert = [&]<class Number>(Number x) -> std::int32_t {
    const auto wide =
        static_cast<std::conditional_t<std::is_same_v<Number, std::int32_t>, Number, double>>(x);
    if (!INLAY_LIKELY(wide >= 1 - cell_limit && wide < cell_limit)) return is_valid = false, 0;
    const auto whole = static_cast<std::int32_t>(x);
    return std::is_floating_point_v<Number> && whole > wide ? whole - 1 : whole;
  };
  cell = std::apply([&](auto... each) { return CellIn<D>{convert(each)...}; },
                    tie_coordinates(position));
  return is_valid;
}

template <class Position>
INLAY_INLINE auto cell_for(const Position& position, const char* call) {
  CellIn<Coordinates<Position>::dimensions> cell;
  if (INLAY_LIKELY(find_cell(position, cell))) return cell;
  fail_not_a_cell(call, type_info<Position>, Coordinates<Position>::of(position));
}

/// A copy of `position` that lies in `cell`: at its middle, if the coordinates are not integers.
template <class Position, std::size_t D>
INLAY_INLINE Position moved_to_cell(const Position& position, const CellIn<D>& cell) {
  constexpr bool is_whole = std::is_integral_v<typename Coordinates<Position>::Number>;
  std::array<std::conditional_t<is_whole, std::int32_t, double>, D> point;
  for_each_axis<D>([&](std::size_t i) {
    point[i] = cell[i];
    if constexpr (!is_whole) point[i] += 0.5;
  });
  const Position moved = Coordinates<Position>::moved(position, point);
  using Number = typename Coordinates<Position>::Number;
  if constexpr (!std::is_same_v<Number, double> &&
                !(is_whole && std::is_signed_v<Number> && sizeof(Number) >= 4)) {
    if (CellIn<D> reached;
        !INLAY_LIKELY(find_cell(moved, reached) && is_same_cell(reached, cell))) {
      fail_on_grid("GridSpace", type_info<Position>,
                   "the type of the coordinates cannot name every cell. Use a wider one, or a "
                   "smaller size.");
    }
  }
  return moved;
}

/// The box of offsets from `centre` that holds a neighbourhood. It stops at a grid's edges, and on
/// a periodic grid it reaches each cell once, by the shortest way.
template <std::size_t D>
struct Offsets {
  /// How many steps an offset is from the centre.
  [[nodiscard]] INLAY_INLINE std::int64_t steps(const CellIn<D>& offset) const noexcept {
    std::int64_t total = 0;
    for_each_axis<D>([&](std::size_t i) {
      const std::int64_t own = offset[i] < 0 ? -std::int64_t{offset[i]} : offset[i];
      total = wanted.has_diagonals ? (std::max)(total, own) : total + own;
    });
    return total;
  }

  [[nodiscard]] INLAY_INLINE bool includes(const CellIn<D>& offset) const noexcept {
    const std::int64_t count = steps(offset);
    return count >= wanted.min_radius && count <= wanted.radius;
  }

  [[nodiscard]] INLAY_INLINE bool is_empty() const noexcept {
    CellIn<D> nearest{};
    CellIn<D> farthest{};
    bool has_box = wanted.min_radius <= wanted.radius;
    for_each_axis<D>([&](std::size_t i) {
      has_box = has_box && low[i] <= high[i];
      nearest[i] = (std::min)((std::max)(0, low[i]), high[i]);
      farthest[i] = (std::max)(-low[i], high[i]);
    });
    return !has_box || steps(nearest) > wanted.radius || steps(farthest) < wanted.min_radius;
  }

  /// Calls `visit(offset)` for each of the neighbourhood's offsets, row after row.
  template <class Visit>
  INLAY_INLINE void for_each(Visit visit) const {
    const auto visit_line = [&](CellIn<D> at) {
      const std::int64_t used = steps(at);
      const std::int64_t outer = wanted.radius - (wanted.has_diagonals ? 0 : used);
      const std::int64_t inner = wanted.has_diagonals
                                     ? (used < wanted.min_radius ? wanted.min_radius : 0)
                                     : wanted.min_radius - used;
      const auto visit_between = [&](std::int64_t first, std::int64_t last) {
        first = std::max<std::int64_t>(first, low[0]);
        last = std::min<std::int64_t>(last, high[0]);
        for (; first <= last; ++first) {
          at[0] = static_cast<std::int32_t>(first);
          visit(at);
        }
      };
      if (inner > 0) visit_between(-outer, -inner);
      visit_between(inner > 0 ? inner : -outer, outer);
    };
    if constexpr (D == 2) {
      for (std::int32_t y = low[1]; y <= high[1]; ++y) visit_line({0, y});
    } else {
      for (std::int32_t z = low[2]; z <= high[2]; ++z) {
        for (std::int32_t y = low[1]; y <= high[1]; ++y) visit_line({0, y, z});
      }
    }
  }

  Neighbourhood wanted;
  CellIn<D> centre;
  CellIn<D> low;
  CellIn<D> high;
};

template <std::size_t D>
struct GridShape {
  /// Throws unless every size is allowed.
  INLAY_INLINE void check(const TypeInfo& position) const {
    for_each_axis<D>([&](std::size_t i) {
      if (INLAY_LIKELY(size[i] >= 0 && size[i] <= cell_limit)) return;
      fail_on_grid("GridSpace", position, "a size must be from 1 to 2^30, or 0 for no bounds.");
    });
    if (periodic && (size[0] | size[1] | size[D - 1]) == 0) {
      fail_on_grid("GridSpace", position, "it is periodic, but has no size.");
    }
  }

  [[nodiscard]] INLAY_INLINE bool is_inside(std::size_t axis, std::int32_t x) const noexcept {
    return static_cast<std::uint32_t>(x) < static_cast<std::uint32_t>(size[axis]) ||
           size[axis] == 0;
  }

  /// Wraps a cell of a periodic grid. False if it is outside any other.
  INLAY_INLINE bool bring_inside(CellIn<D>& cell) const noexcept {
    bool result = true;
    for_each_axis<D>([&](std::size_t i) {
      if (INLAY_LIKELY(is_inside(i, cell[i]))) return;
      if (!periodic) return void(result = false);
      cell[i] %= size[i];
      cell[i] += cell[i] < 0 ? size[i] : 0;
    });
    return result;
  }

  [[nodiscard]] INLAY_INLINE Offsets<D> offsets(CellIn<D> centre, Neighbourhood wanted,
                                                const char* call, const TypeInfo& position) const {
    if (!INLAY_LIKELY(wanted.min_radius <= 1 || wanted.min_radius <= wanted.radius)) {
      fail_on_grid(call, position,
                   "the neighbourhood starts beyond its radius. The radius comes first: moore(3, "
                   "2) is from 2 to 3 steps away.");
    }
    if (INLAY_LIKELY(holds(centre, wanted.radius))) {
      Offsets<D> whole{wanted, centre, {}, {}};
      for_each_axis<D>([&](std::size_t i) { whole.low[i] = -(whole.high[i] = wanted.radius); });
      return whole;
    }
    if (!INLAY_LIKELY(wanted.radius >= 0 && wanted.radius <= cell_limit)) {
      fail_on_grid(call, position, "a neighbourhood's radius must be from 0 to 2^30.");
    }
    if (periodic) bring_inside(centre);
    Offsets<D> box{wanted, centre, {}, {}};
    for_each_axis<D>([&](std::size_t i) {
      const bool wraps = periodic && size[i] != 0;
      const std::int32_t first = size[i] != 0 ? 0 : 1 - cell_limit;
      const std::int32_t last = (size[i] != 0 ? size[i] : cell_limit) - 1;
      box.low[i] = (std::max)(-wanted.radius, wraps ? -(last / 2) : first - centre[i]);
      box.high[i] = (std::min)(wanted.radius, wraps ? size[i] / 2 : last - centre[i]);
    });
    return box;
  }

  /// Whether a radius is valid, and reaches no edge from a centre that is inside.
  [[nodiscard]] INLAY_INLINE bool holds(const CellIn<D>& centre,
                                        std::int32_t radius) const noexcept {
    bool result = radius >= 0;
    for_each_axis<D>([&](std::size_t i) {
      result = result && centre[i] >= radius && centre[i] < size[i] - radius;
    });
    return result;
  }

  /// The cell at one of the offsets of a box that this shape has made.
  [[nodiscard]] INLAY_INLINE CellIn<D> cell_at(const Offsets<D>& box,
                                               CellIn<D> offset) const noexcept {
    for_each_axis<D>([&](std::size_t i) {
      const std::int32_t x = box.centre[i] + offset[i];
      offset[i] = x < 0 ? x + size[i] : x >= size[i] ? x - size[i] : x;
    });
    return offset;
  }

  [[nodiscard]] INLAY_INLINE CellIn<D> random_cell(Random& random, const char* call,
                                                   const TypeInfo& position) const {
    if (std::ranges::count(size, 0) != 0) {
      fail_on_grid(call, position, "the grid has no end. Give its GridSpace a size on every axis.");
    }
    CellIn<D> cell;
    for_each_axis<D>([&](std::size_t i) { cell[i] = random.below(size[i]); });
    return cell;
  }

  CellIn<D> size{};
  bool periodic = false;
};

}  // namespace inlay::detail
