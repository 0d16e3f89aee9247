// The data behind a Grid: for each cell, the entities whose position lies in it.
//
// It learns of changes as an Index does (see relation/detail/index_table.hpp): a write only records
// the slot, and the next lookup reads those slots again. It is a transient resource, which all the
// Grids of one position type share. Each applies its own terms to what it finds there.
//
// The cells are an array while that takes no more than a few hundred bytes for each entity, and
// otherwise a hash map of the occupied ones. The entities of one cell form a pairing heap, by
// index. So joining a cell takes constant time however crowded it is, and its lowest entity is at
// hand.
#pragma once

#include <inlay/relation/detail/index_table.hpp>
#include <inlay/spatial/detail/small_buffer.hpp>
#include <inlay/spatial/grid_space.hpp>

#include <atomic>
#include <mutex>

namespace inlay::detail {

/// The bits of their handles.
using FoundEntities = SmallBuffer<std::uint64_t, 128>;

struct Occupants {
  /// The one with the lowest index, or null.
  Entity first;
  std::uint32_t count = 0;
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

  /// Appends a cell's entities, in index order.
  void list(Occupants occupants, FoundEntities& found) const;
  /// The same for each cell of a neighbourhood, row after row.
  void list_around(Cell centre, Neighbourhood wanted, FoundEntities& found) const;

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
  CellTable(World& world, const TypeInfo& position, const TypeInfo& space);

  /// Whether it was built for this shape. Thread-safe.
  [[nodiscard]] INLAY_INLINE bool has_shape(const GridShape<D>& shape) const noexcept {
    const auto [low, high] = as_words(shape);
    return shape_words_[0].load(std::memory_order_acquire) == low &&
           shape_words_[1].load(std::memory_order_acquire) == high;
  }

  /// Starts over with another shape, unless another thread has just done so.
  void reshape(const GridShape<D>& shape);

  /// Takes in the `changed` slots of a block. Those that are `present` are at `cells[slot]`.
  void update(std::uint32_t block, Word changed, Word present, const Cell* cells);

  [[noreturn]] void fail_misplaced(std::uint32_t index, const PointIn<D>& point) const;

  const Storage& storage_;
  const ColumnHead& positions_;
  const ColumnHead& space_;
  ColumnWatch watch_;

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  /// An entity's cell, and its links in that cell's heap. `previous` is its parent if it is the
  /// first child.
  struct Node {
    Cell cell;
    std::uint32_t child, next, previous;
  };

  struct NodeBlock {
    Word used = 0;
    Node nodes[64];
  };

  INLAY_INLINE static std::array<std::uint64_t, 2> as_words(const GridShape<D>& shape) noexcept {
    const auto pair = [](std::int32_t high, std::int32_t low) {
      return std::uint64_t{static_cast<std::uint32_t>(high)} << 32 |
             static_cast<std::uint32_t>(low);
    };
    return {pair(shape.size[1], shape.size[0]), pair(shape.periodic ? 1 : 0, shape.size[D - 1])};
  }

  [[nodiscard]] INLAY_INLINE std::size_t number_of(const Cell& cell) const noexcept {
    std::size_t number = 0;
    for_each_axis<D>([&](std::size_t i) {
      number = number * static_cast<std::size_t>(shape_.size[D - 1 - i]) +
               static_cast<std::size_t>(cell[D - 1 - i]);
    });
    return number;
  }

  [[nodiscard]] Node& node(std::uint32_t index) const noexcept {
    return blocks_[block_of(index)]->nodes[slot_of(index)];
  }

  /// The inverse of number_of.
  [[nodiscard]] Cell cell_with(std::size_t number) const noexcept;
  /// Picks a cell that holds no entity by its rank, through the counts of occupied cells.
  [[nodiscard]] std::optional<Cell> random_vacancy(Random& random) const;
  [[nodiscard]] Occupants in_map(const Cell& cell) const;
  void list_by_entity(const Offsets<D>& box, FoundEntities& found) const;
  template <class Visit>
  void for_each_entity(Visit visit) const;

  void join(std::uint32_t index, const Cell& cell);
  void leave(std::uint32_t index);
  Occupants& occupants_of(const Cell& cell);
  void count_occupied(const Cell& cell, int change) noexcept;
  std::uint32_t meld(std::uint32_t one, std::uint32_t other) noexcept;
  std::uint32_t meld_siblings(std::uint32_t first) noexcept;
  void choose_form();

  const TypeInfo& position_type_;
  GridShape<D> shape_;
  std::atomic<std::uint64_t> shape_words_[2] = {};
  std::mutex shape_mutex_;

  /// Row after row. Empty while the map is used instead.
  std::vector<Occupants> cells_;
  /// How many of each 64 of those, and of each 4096, are occupied.
  std::vector<std::uint16_t> occupied_by_64_;
  std::vector<std::uint16_t> occupied_by_4096_;
  mutable KeyMap<Cell, Occupants> map_;
  std::size_t occupied_ = 0;

  /// By block number. Null where no entity has a position.
  std::vector<std::unique_ptr<NodeBlock>> blocks_;
  std::size_t size_ = 0;
  /// The sizes between which the cells keep their form.
  std::size_t least_size_ = 0;
  std::size_t most_size_ = 0;
};

extern template class CellTable<2>;
extern template class CellTable<3>;

template <class Position>
class GridTable : public CellTable<Coordinates<Position>::dimensions> {
  static constexpr std::size_t dimensions = Coordinates<Position>::dimensions;

 public:
  explicit GridTable(World& world)
      : CellTable<dimensions>(world, type_info<Position>, type_info<GridSpace<Position>>) {}

  INLAY_INLINE void catch_up() {
    const auto* const space = static_cast<const GridSpace<Position>*>(this->space_.resource);
    GridShape<dimensions> shape;
    if (space != nullptr) shape = {space->size, space->periodic};
    if (!INLAY_LIKELY(this->has_shape(shape))) this->reshape(shape);
    if (!INLAY_LIKELY(!this->watch_.is_stale())) this->watch_.catch_up(read_block, this);
  }

 private:
  static void read_block(void* table, std::uint32_t block, Word changed) {
    auto& self = *static_cast<GridTable*>(table);
    const Word present = changed & presence(self.positions_, block);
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

template <class Position>
struct inlay::Traits<inlay::detail::GridTable<Position>> {
  static constexpr bool transient = true;

  static void on_lifecycle(World& world, const detail::LifecycleEvent& event) {
    if (event.kind != detail::LifecycleEvent::shrinking) return;
    world.edit_resource<detail::GridTable<Position>>().clear();
  }
};
