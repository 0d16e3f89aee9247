// The data behind a Neighbours: a *row* for each match of its terms, which holds the handle and
// copies of the components. Rows are sorted by cell, then by GlobalId, and then by entity index.
//
// A search has two halves. The first, in src/spatial, knows only coordinates, and lists the numbers
// of the rows that it finds. The second is inlined with the user's callback, and goes through that
// list. So the distance tests need no branch, and little code is compiled for each component type.
#pragma once

#include <inlay/schedule/detail/context.hpp>
#include <inlay/schedule/detail/parallel.hpp>
#include <inlay/spatial/detail/search_terms.hpp>
#include <inlay/spatial/detail/small_buffer.hpp>
#include <inlay/spatial/space.hpp>

#include <memory>
#include <optional>

namespace inlay::detail {

/// What the table needs to know of the C++ type of its rows.
struct RowType {
  const TypeInfo* position;
  std::size_t size;
  std::size_t alignment;
  /// Whether a copy of a position can be given the coordinates of a periodic image.
  bool has_images;
  /// Builds a row for each of the cursor's matches.
  void (*gather)(MatchCursor& cursor, void* rows);
  /// Writes the coordinates and the entity index of each row.
  void (*read)(const void* rows, std::size_t count, void* points, std::uint32_t* indices);
  /// Builds row `i` of `to` from row `numbers[i]` of `from`.
  void (*copy)(const void* from, const std::uint32_t* numbers, std::size_t count, void* to);
};

template <std::size_t D>
struct FoundRows : SmallBuffer<std::uint32_t, 256> {
  /// If set, the positions that were found are to be shown as their periodic images nearest to it.
  std::optional<PointIn<D>> image_centre;
};

/// Any number of threads may search one at once.
template <std::size_t D>
class NeighbourTable {
 public:
  using Point = PointIn<D>;
  using Axes = std::array<Axis, D>;

  static std::shared_ptr<NeighbourTable> make(const RowType& type);

  NeighbourTable() = default;
  NeighbourTable(const NeighbourTable&) = delete;
  NeighbourTable& operator=(const NeighbourTable&) = delete;
  virtual ~NeighbourTable() = default;

  /// Replaces the rows with those of the query's matches, on its system's threads if it has one.
  virtual void build(const Selection& selection, double reach, bool periodic, const Axes& axes) = 0;

  // Each of these lists rows in ascending order, except `nearest`.

  virtual void within(const Point& centre, double radius, FoundRows<D>& found) const = 0;
  /// Those after `row` that are within `radius` of it. None for a ghost, whose owner lists them.
  virtual void after(std::uint32_t row, double radius, FoundRows<D>& found) const = 0;
  virtual void in_box(const Point& low, const Point& high, FoundRows<D>& found) const = 0;
  virtual void nearest(const Point& centre, std::size_t count, double radius,
                       FoundRows<D>& found) const = 0;

  [[nodiscard]] virtual Point image(std::uint32_t row, const Point& centre) const noexcept = 0;

  const void* rows = nullptr;
  /// The rows' entities.
  VisitOrder order;
};

template <>
std::shared_ptr<NeighbourTable<2>> NeighbourTable<2>::make(const RowType& type);
template <>
std::shared_ptr<NeighbourTable<3>> NeighbourTable<3>::make(const RowType& type);

/// A row's copy of what a term hands out.
template <class Argument>
struct CopyOf {
  INLAY_INLINE explicit CopyOf(Argument original) : value(original) {}
  [[nodiscard]] INLAY_INLINE Argument get() const noexcept { return value; }

  std::remove_cvref_t<Argument> value;
};

template <class T>
struct CopyOf<const T*> {
  INLAY_INLINE explicit CopyOf(const T* original) {
    if (original != nullptr) value.emplace(*original);
  }
  [[nodiscard]] INLAY_INLINE const T* get() const noexcept { return value ? &*value : nullptr; }

  std::optional<T> value;
};

template <class Handed>
struct NeighbourRow;

template <class First, class... Others>
struct NeighbourRow<List<First, Others...>> {
  using Position = typename First::Component;
  using Place = Coordinates<Position>;

  Entity entity;
  Position position;
  INLAY_NO_UNIQUE_ADDRESS std::tuple<CopyOf<typename Others::Argument>...> copies;

  /// What a callback takes for this row, with `shown` as its position.
  [[nodiscard]] INLAY_INLINE auto values(const Position& shown) const noexcept {
    return std::apply(
        [&](const auto&... each) {
          return std::tuple<const Position&, typename Others::Argument...>(shown, each.get()...);
        },
        copies);
  }

  static void gather(MatchCursor& cursor, void* rows) {
    auto* next = static_cast<NeighbourRow*>(rows);
    auto add = [&](Entity found, const Position& place, typename Others::Argument... others) {
      ::new (next++) NeighbourRow{found, place, decltype(copies)(others...)};
    };
    Walk<List<First, Others...>>::walk(cursor, add);
  }

  static void read(const void* rows, std::size_t count, void* points, std::uint32_t* indices) {
    for (std::size_t i = 0; i < count; ++i) {
      const NeighbourRow& row = static_cast<const NeighbourRow*>(rows)[i];
      static_cast<typename Place::Point*>(points)[i] = Place::of(row.position);
      indices[i] = row.entity.index();
    }
  }

  static void copy(const void* from, const std::uint32_t* numbers, std::size_t count, void* to) {
    for (std::size_t i = 0; i < count; ++i) {
      ::new (static_cast<NeighbourRow*>(to) + i)
          NeighbourRow(static_cast<const NeighbourRow*>(from)[numbers[i]]);
    }
  }

  static constexpr bool has_images = Place::is_writable && std::is_signed_v<typename Place::Number>;

  static constexpr RowType type() noexcept {
    return {&type_info<Position>,
            sizeof(NeighbourRow),
            alignof(NeighbourRow),
            has_images,
            gather,
            read,
            copy};
  }
};

}  // namespace inlay::detail
