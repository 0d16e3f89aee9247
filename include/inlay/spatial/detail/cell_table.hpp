// The data behind a Grid: for each cell, the entities whose position lies in it.
//
// It learns of changes as an Index does (see relation/detail/index_table.hpp): a write only records
// the slot, and the next lookup reads those slots again. It is a transient resource, which the
// Grids share that have the same position and With terms. Each applies its other terms to what it
// finds there.
//
// The cells are an array while that takes no more than a few hundred bytes for each entity, and
// otherwise a hash map of the occupied ones. A cell holds up to two entities itself, so that most
// moves and lookups need no branch on how many there are. More go into an EntitySet.
#pragma once

#include <inlay/relation/detail/index_table.hpp>
#include <inlay/spatial/detail/small_buffer.hpp>
#include <inlay/spatial/grid_space.hpp>

#include <atomic>
#include <mutex>

namespace inlay::detail {

/// Entity indices.
using FoundEntities = SmallBuffer<std::uint32_t, 256>;

/// The entities of one cell.
struct alignas(8) Occupants {
  /// No entity has these indices.
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  static constexpr std::uint32_t crowd = none - 1;

  [[nodiscard]] INLAY_INLINE bool is_empty() const noexcept { return first == none; }
  [[nodiscard]] INLAY_INLINE bool is_crowded() const noexcept { return first == crowd; }

  /// Only if it is not crowded.
  [[nodiscard]] INLAY_INLINE std::size_t count() const noexcept {
    return static_cast<std::size_t>(first != none) + static_cast<std::size_t>(second != none);
  }

  /// Ascending indices, padded with `none`. Or else `crowd`, and the number of the cell's set.
  std::uint32_t first = none;
  std::uint32_t second = none;
};

template <std::size_t D>
class CellTable {
 public:
  using Cell = CellIn<D>;

  /// Empty for a cell outside the grid.
  [[nodiscard]] INLAY_INLINE Occupants at(Cell cell) const {
    if (!shape_.bring_inside(cell)) return {};
    return INLAY_LIKELY(!cells_.empty()) ? cells_[number_of(cell)] : in_map(cell);
  }

  [[nodiscard]] INLAY_INLINE const EntitySet& crowd_of(Occupants occupants) const noexcept {
    return crowds_[occupants.second];
  }

  /// Appends a cell's entities, in index order.
  void list(Occupants occupants, FoundEntities& found) const;
  /// The same for each cell of a neighbourhood, row after row.
  INLAY_INLINE void list_around(Cell centre, Neighbourhood wanted, FoundEntities& found) const {
    const bool is_usual =
        !cells_.empty() && wanted.min_radius <= 1 && shape_.holds(centre, wanted.radius);
    if (!INLAY_LIKELY(is_usual)) return list_anywhere(centre, Neighbourhood(wanted), found);
    const Occupants* const middle = &cells_[number_of(centre)];
    const Occupants* const skipped = wanted.min_radius == 1 ? middle : nullptr;
    const std::int32_t radius = wanted.radius;
    const std::int32_t depth = D == 3 ? radius : 0;
    const std::ptrdiff_t width = shape_.size[0];
    for (std::int32_t y = -radius; y <= radius; ++y) {
      INLAY_PREFETCH(middle + y * width - radius);
      INLAY_PREFETCH(middle + y * width + radius);
    }
    for (std::int32_t z = -depth; z <= depth; ++z) {
      for (std::int32_t y = -radius; y <= radius; ++y) {
        const std::int32_t half = radius - (wanted.has_diagonals ? 0 : std::abs(y) + std::abs(z));
        if (D == 3 && half < 0) continue;
        const Occupants* const line = middle + (std::ptrdiff_t{z} * shape_.size[1] + y) * width;
        list_line(line - half, line + half + 1, skipped, found);
      }
    }
  }

  [[nodiscard]] const GridShape<D>& shape() const noexcept { return shape_; }

  /// A cell that passes `is_empty`, as all do that hold no entity. If `takes_all`, no others do.
  /// What it draws depends only on which cells those are, and not on the form that they are in.
  template <class IsEmpty>
  std::optional<Cell> random_empty(Random& random, bool takes_all, IsEmpty is_empty) const {
    // A grid that is anywhere near so full is an array.
    const bool is_nearly_full = !cells_.empty() && 16 * (cells_.size() - occupied_) < cells_.size();
    if (is_nearly_full && takes_all) return random_vacancy(random);
    for (std::size_t tries = 0; !is_nearly_full || tries < cells_.size(); ++tries) {
      const Cell cell = shape_.random_cell(random, "random_empty", position_type_);
      if (is_empty(cell)) return cell;
    }
    std::vector<Cell> empty;
    for (std::size_t number = 0; number < cells_.size(); ++number) {
      if (is_empty(cell_with(number))) empty.push_back(cell_with(number));
    }
    return empty.empty() ? std::nullopt : std::optional(random.pick(empty));
  }

  /// Frees its memory. The next lookup builds it again.
  void clear();

 protected:
  CellTable(World& world, const TypeInfo& position, const TypeInfo& space,
            std::initializer_list<const TypeInfo*> required);

  /// Whether it was built for this shape. Thread-safe.
  [[nodiscard]] INLAY_INLINE bool has_shape(const Cell& size, bool periodic) const noexcept {
    const auto [low, high] = as_words(size, periodic);
    return shape_words_[0].load(std::memory_order_acquire) == low &&
           shape_words_[1].load(std::memory_order_acquire) == high;
  }

  /// Starts over with another shape, unless another thread has just done so.
  void reshape(Cell size, bool periodic);

  /// Takes in the `changed` slots of a block. Those that are `present` are at `cells[slot]`.
  void update(std::uint32_t block, Word changed, Word present, const Cell* cells);

  [[noreturn]] void fail_misplaced(std::uint32_t index, const PointIn<D>& point) const;

  const Storage& storage_;
  const ColumnHead& positions_;
  const ColumnHead& space_;
  ColumnWatch watch_;

 private:
  /// The cells that a block's entities are listed in.
  struct Placed {
    Word listed = 0;
    Cell cells[64];
  };

  INLAY_INLINE static std::array<std::uint64_t, 2> as_words(const Cell& size,
                                                            bool periodic) noexcept {
    const auto pair = [](std::int32_t high, std::int32_t low) {
      return std::uint64_t{static_cast<std::uint32_t>(high)} << 32 |
             static_cast<std::uint32_t>(low);
    };
    return {pair(size[1], size[0]), pair(D == 3 ? size[D - 1] : 0, periodic ? 1 : 0)};
  }

  [[nodiscard]] INLAY_INLINE std::size_t number_of(const Cell& cell) const noexcept {
    std::size_t number = 0;
    for_each_axis<D>([&](std::size_t i) {
      number = number * static_cast<std::size_t>(shape_.size[D - 1 - i]) +
               static_cast<std::size_t>(cell[D - 1 - i]);
    });
    return number;
  }

  INLAY_INLINE void list_line(const Occupants* cell, const Occupants* end, const Occupants* skipped,
                              FoundEntities& found) const {
    const std::size_t room = 2 * static_cast<std::size_t>(end - cell);
    std::uint32_t* next = found.room_for(room);
    for (; cell != end; ++cell) {
      if (cell == skipped) continue;
      const Occupants own = *cell;
      if (INLAY_LIKELY(!own.is_crowded())) {
        next[0] = own.first;
        next[1] = own.second;
        next += own.count();
      } else {
        found.end_at(next);
        list(own, found);
        next = found.room_for(room);
      }
    }
    found.end_at(next);
  }

  /// The inverse of number_of.
  [[nodiscard]] Cell cell_with(std::size_t number) const noexcept;
  /// Picks a cell that holds no entity by its rank, through the counts of occupied cells.
  [[nodiscard]] std::optional<Cell> random_vacancy(Random& random) const;
  [[nodiscard]] Occupants in_map(const Cell& cell) const;
  void list_anywhere(Cell centre, const Neighbourhood& wanted, FoundEntities& found) const;
  void list_by_entity(const Offsets<D>& box, FoundEntities& found) const;
  template <class Visit>
  void for_each_entity(Visit visit) const;

  INLAY_INLINE void join(std::uint32_t index, const Cell& cell);
  INLAY_INLINE void leave(std::uint32_t index, const Cell& cell);
  void join_crowd(std::uint32_t index, Occupants& occupants);
  void leave_crowd(std::uint32_t index, Occupants& occupants) noexcept;
  INLAY_INLINE void count_occupied(std::size_t number, int change) noexcept;
  void choose_form();

  const TypeInfo& position_type_;
  GridShape<D> shape_;
  std::atomic<std::uint64_t> shape_words_[2] = {};
  std::mutex shape_mutex_;

  /// Row after row. Empty while the map is used instead.
  std::vector<Occupants> cells_;
  /// How many are occupied: of each 64 of those, of each 4096, and of all.
  std::vector<std::uint16_t> occupied_by_64_;
  std::vector<std::uint16_t> occupied_by_4096_;
  std::size_t occupied_ = 0;
  mutable KeyMap<Cell, Occupants> map_;
  /// The sets of the crowded cells, and the numbers of those that are free.
  std::vector<EntitySet> crowds_;
  std::vector<std::uint32_t> free_crowds_;

  /// By block number. Null where no entity has a position.
  std::vector<std::unique_ptr<Placed>> blocks_;
  std::size_t size_ = 0;
  /// The sizes between which the cells keep their form.
  std::size_t least_size_ = 0;
  std::size_t most_size_ = 0;
};

extern template class CellTable<2>;
extern template class CellTable<3>;

/// Holds the entities that have a position and all the `Required` types.
template <class Position, class... Required>
class GridTable : public CellTable<Coordinates<Position>::dimensions> {
  static constexpr std::size_t dimensions = Coordinates<Position>::dimensions;

 public:
  explicit GridTable(World& world)
      : CellTable<dimensions>(world, type_info<Position>, type_info<GridSpace<Position>>,
                              {&type_info<Required>...}) {}

  INLAY_INLINE void catch_up() {
    const auto* const space = static_cast<const GridSpace<Position>*>(this->space_.resource);
    const GridSpace<Position>& own = space != nullptr ? *space : unbounded;
    if (!INLAY_LIKELY(this->has_shape(own.size, own.periodic)))
      this->reshape(own.size, own.periodic);
    if (!INLAY_LIKELY(!this->watch_.is_stale())) this->watch_.catch_up(read_block, this);
  }

 private:
  static constexpr GridSpace<Position> unbounded{};

  static void read_block(void* table, std::uint32_t block, Word changed) {
    auto& self = *static_cast<GridTable*>(table);
    const Word present = ((changed & presence(self.positions_, block)) & ... &
                          presence(column_of<Required>(self.storage_), block));
    CellIn<dimensions> cells[64];
    for (const std::uint32_t slot : SetBits(present)) {
      const Position& position = value_at<const Position>(self.positions_, index_at(block, slot));
      if (!INLAY_LIKELY(find_cell(position, cells[slot]) &&
                        self.shape().bring_inside(cells[slot]))) {
        self.fail_misplaced(index_at(block, slot), Coordinates<Position>::of(position));
      }
    }
    self.update(block, changed, present, cells);
  }
};

}  // namespace inlay::detail

template <class... Types>
struct inlay::Traits<inlay::detail::GridTable<Types...>> {
  static constexpr bool transient = true;

  static void on_lifecycle(World& world, const detail::LifecycleEvent& event) {
    if (event.kind != detail::LifecycleEvent::shrinking) return;
    world.edit_resource<detail::GridTable<Types...>>().clear();
  }
};
