#include <inlay/spatial/detail/cell_table.hpp>

#include "core/messages.hpp"
#include "core/state.hpp"
#include "spatial/spatial_errors.hpp"

namespace inlay::detail {
namespace {

/// The cells are an array if there are at most this many, and this many more for each entity.
constexpr double free_cells = 16384;
constexpr double cells_per_entity = 16;

const Column& column_for_grid(World& world, const TypeInfo& position) {
  require_no_loop(state_of(world), "starting a " + call_text("Grid", position));
  return column_for(state_of(world), position);
}

}  // namespace

template <std::size_t D>
CellTable<D>::CellTable(World& world, const TypeInfo& position, const TypeInfo& space)
    : storage_(state_of(world)),
      positions_(column_for_grid(world, position)),
      space_(column_for(state_of(world), space)),
      watch_(world, position),
      position_type_(column_of(positions_).type) {}

// Lookups

template <std::size_t D>
Occupants CellTable<D>::in_map(const Cell& cell) const {
  return map_.find(cell).mapped;
}

template <std::size_t D>
void CellTable<D>::list(Occupants occupants, FoundEntities& found) const {
  std::uint64_t* const first = found.room_for(std::size_t{occupants.count} + 1);
  *first = occupants.first.bits();
  found.end_at(first + occupants.count);
  if (occupants.count <= 1) return;
  // Breadth first, with the result as the queue.
  *first = occupants.first.index();
  for (std::uint64_t *parent = first, *end = first + 1; end != found.end(); ++parent) {
    std::uint32_t child = node(static_cast<std::uint32_t>(*parent)).child;
    for (; child != none; child = node(child).next) *end++ = child;
  }
  if (occupants.count > 2) std::sort(first + 1, found.end());
  for (std::uint64_t& each : std::span(first, occupants.count)) {
    each = storage_.entity_at(static_cast<std::uint32_t>(each)).bits();
  }
}

template <std::size_t D>
void CellTable<D>::list_around(Cell centre, Neighbourhood wanted, FoundEntities& found) const {
  const GridShape<D> shape = shape_;
  const Offsets<D> box = shape.offsets(centre, wanted, "around", position_type_);
  if (cells_.empty()) {
    double volume = 1;
    for (std::size_t i = 0; i < D; ++i) volume *= std::max(0.0, 1.0 + box.high[i] - box.low[i]);
    if (volume > 64 + static_cast<double>(size_)) return list_by_entity(box, found);
    return box.for_each_run([&](Cell offset, std::int32_t last) {
      for (; offset[0] <= last; ++offset[0]) list(in_map(shape.cell_at(box, offset)), found);
    });
  }
  const auto list_cells = [&](const Occupants* cell, std::int32_t count) {
    std::uint64_t* next = found.room_for(static_cast<std::size_t>(count));
    for (; count != 0; --count, ++cell) {
      if (INLAY_LIKELY(cell->count <= 1)) {
        *next = cell->first.bits();
        next += cell->count;
      } else {
        found.end_at(next);
        list(*cell, found);
        next = found.room_for(static_cast<std::size_t>(count));
      }
    }
    found.end_at(next);
  };
  box.for_each_run([&](const Cell& offset, std::int32_t last) {
    const Cell first = shape.cell_at(box, offset);
    const Occupants* const start = &cells_[number_of(first)];
    const std::int32_t count = last - offset[0] + 1;
    const std::int32_t before_edge = std::min(count, shape.size[0] - first[0]);
    list_cells(start, before_edge);
    if (before_edge != count) list_cells(start - first[0], count - before_edge);
  });
}

template <std::size_t D>
template <class Visit>
void CellTable<D>::for_each_entity(Visit visit) const {
  for (std::uint32_t block = 0; block < blocks_.size(); ++block) {
    if (!blocks_[block]) continue;
    for (const std::uint32_t slot : SetBits(blocks_[block]->used)) {
      visit(index_at(block, slot), blocks_[block]->nodes[slot]);
    }
  }
}

/// For a neighbourhood that has more cells than the grid has entities.
template <std::size_t D>
void CellTable<D>::list_by_entity(const Offsets<D>& box, FoundEntities& found) const {
  std::vector<std::pair<Cell, std::uint32_t>> inside;
  for_each_entity([&](std::uint32_t index, const Node& own) {
    Cell offset{};
    for (std::size_t i = 0; i < D; ++i) {
      const std::int32_t period = shape_.periodic ? shape_.size[i] : 0;
      const std::int32_t gap = own.cell[i] - box.centre[i];
      offset[i] = gap < box.low[i] ? gap + period : gap > box.high[i] ? gap - period : gap;
      if (offset[i] < box.low[i] || offset[i] > box.high[i]) return;
    }
    if (!box.includes(offset)) return;
    std::ranges::reverse(offset);
    inside.emplace_back(offset, index);
  });
  std::ranges::sort(inside);
  for (const auto& [offset, index] : inside) found.push_back(storage_.entity_at(index).bits());
}

template <std::size_t D>
auto CellTable<D>::cell_with(std::size_t number) const noexcept -> Cell {
  Cell cell{};
  for (std::size_t i = 0; i < D; ++i) {
    const auto size = static_cast<std::size_t>(shape_.size[i]);
    cell[i] = static_cast<std::int32_t>(std::exchange(number, number / size) % size);
  }
  return cell;
}

template <std::size_t D>
auto CellTable<D>::random_vacancy(Random& random) const -> std::optional<Cell> {
  if (occupied_ == cells_.size()) return std::nullopt;
  std::size_t rank = random.below(cells_.size() - occupied_);
  std::size_t number = 0;
  const auto skip = [&](std::size_t width, auto occupied_in) {
    for (; width - occupied_in(number / width) <= rank; number += width) {
      rank -= width - occupied_in(number / width);
    }
  };
  skip(4096, [&](std::size_t i) { return std::size_t{occupied_by_4096_[i]}; });
  skip(64, [&](std::size_t i) { return std::size_t{occupied_by_64_[i]}; });
  skip(1, [&](std::size_t i) { return std::size_t{cells_[i].count != 0 ? 1U : 0U}; });
  return cell_with(number);
}

// Changes

template <std::size_t D>
void CellTable<D>::clear() {
  cells_ = decltype(cells_)();
  occupied_by_64_ = decltype(occupied_by_64_)();
  occupied_by_4096_ = decltype(occupied_by_4096_)();
  blocks_ = decltype(blocks_)();
  map_ = {};
  occupied_ = size_ = least_size_ = most_size_ = 0;
  watch_.mark_all_changed();
}

template <std::size_t D>
void CellTable<D>::reshape(const GridShape<D>& shape) {
  const std::lock_guard lock(shape_mutex_);
  if (has_shape(shape)) return;
  shape.check(position_type_);
  clear();
  shape_ = shape;
  const auto [low, high] = as_words(shape);
  shape_words_[0].store(low, std::memory_order_release);
  shape_words_[1].store(high, std::memory_order_release);
}

template <std::size_t D>
void CellTable<D>::update(std::uint32_t block, Word changed, Word present, const Cell* cells) {
  if (block >= blocks_.size()) blocks_.resize(storage_.slots >> 6);
  if (!blocks_[block]) {
    if (present == 0) return;
    blocks_[block] = std::make_unique<NodeBlock>();
  }
  NodeBlock& own = *blocks_[block];
  for (const std::uint32_t slot : SetBits(changed & own.used)) leave(index_at(block, slot));
  if (!INLAY_LIKELY(size_ + 64 >= least_size_ && size_ < most_size_)) choose_form();
  for (const std::uint32_t slot : SetBits(present)) join(index_at(block, slot), cells[slot]);
  if (own.used == 0) blocks_[block].reset();
}

template <std::size_t D>
INLAY_INLINE void CellTable<D>::join(std::uint32_t index, const Cell& cell) {
  if (cells_.empty() && !map_.find(cell).key) map_.insert(cell, {});
  Occupants& occupants = occupants_of(cell);
  node(index) = {cell, none, none, none};
  blocks_[block_of(index)]->used |= bit_at(index);
  ++size_;
  if (occupants.count++ == 0) {
    count_occupied(cell, 1);
  } else if (meld(occupants.first.index(), index) != index) {
    return;
  }
  occupants.first = storage_.entity_at(index);
}

template <std::size_t D>
INLAY_INLINE void CellTable<D>::leave(std::uint32_t index) {
  const Node& own = node(index);
  Occupants& occupants = occupants_of(own.cell);
  blocks_[block_of(index)]->used &= ~bit_at(index);
  --size_;
  if (--occupants.count == 0) {
    occupants.first = {};
    count_occupied(own.cell, -1);
    if (cells_.empty()) map_.erase(map_.find(own.cell));
    return;
  }
  const std::uint32_t children = meld_siblings(own.child);
  if (own.previous == none) {
    occupants.first = storage_.entity_at(children);
    return;
  }
  Node& before = node(own.previous);
  (before.child == index ? before.child : before.next) = own.next;
  if (own.next != none) node(own.next).previous = own.previous;
  if (children != none) meld(occupants.first.index(), children);
}

template <std::size_t D>
INLAY_INLINE Occupants& CellTable<D>::occupants_of(const Cell& cell) {
  return INLAY_LIKELY(!cells_.empty()) ? cells_[number_of(cell)] : map_.find(cell).mapped;
}

template <std::size_t D>
INLAY_INLINE void CellTable<D>::count_occupied(const Cell& cell, int change) noexcept {
  occupied_ += static_cast<std::size_t>(change);
  if (cells_.empty()) return;
  const std::size_t number = number_of(cell);
  occupied_by_64_[number / 64] += static_cast<std::uint16_t>(change);
  occupied_by_4096_[number / 4096] += static_cast<std::uint16_t>(change);
}

/// Joins two heaps, and returns the root. The other becomes its first child.
template <std::size_t D>
std::uint32_t CellTable<D>::meld(std::uint32_t one, std::uint32_t other) noexcept {
  const std::uint32_t root = std::min(one, other);
  const std::uint32_t child = std::max(one, other);
  Node& parent = node(root);
  if (parent.child != none) node(parent.child).previous = child;
  node(child).next = std::exchange(parent.child, child);
  node(child).previous = root;
  parent.next = parent.previous = none;
  return root;
}

/// Joins a list of heaps: in pairs from the left, and then those from the right. That is what keeps
/// a removal's amortised time logarithmic.
template <std::size_t D>
std::uint32_t CellTable<D>::meld_siblings(std::uint32_t first) noexcept {
  std::uint32_t pairs = none;
  while (first != none) {
    const std::uint32_t second = node(first).next;
    const std::uint32_t rest = second != none ? node(second).next : none;
    const std::uint32_t pair = second != none ? meld(first, second) : first;
    node(pair).next = std::exchange(pairs, pair);
    first = rest;
  }
  if (pairs == none) return none;
  std::uint32_t root = pairs;
  for (std::uint32_t next = std::exchange(node(root).next, none); next != none;) {
    root = meld(root, std::exchange(next, node(next).next));
  }
  node(root).previous = none;
  return root;
}

/// Moves the cells to the array or to the map, whichever suits the number of entities.
template <std::size_t D>
void CellTable<D>::choose_form() {
  constexpr std::uint32_t any = ~std::uint32_t{0};
  // Zero if an axis has no size, and at most 2^90.
  double count = 1;
  for (const std::int32_t side : shape_.size) count *= side;
  const double needed = std::clamp<double>((count - free_cells) / cells_per_entity, 0, any);
  const std::size_t enough = count == 0 ? any : static_cast<std::size_t>(needed);
  const bool wants_array = size_ >= enough;

  const auto size = wants_array ? static_cast<std::size_t>(count) : 0;
  std::vector<Occupants> cells(size);
  std::vector<std::uint16_t> by_64((size + 63) / 64);
  std::vector<std::uint16_t> by_4096((size + 4095) / 4096);
  KeyMap<Cell, Occupants> map;
  for_each_entity([&](std::uint32_t, const Node& own) {
    if (own.previous != none) return;
    if (!wants_array) return map.insert(own.cell, occupants_of(own.cell));
    const std::size_t number = number_of(own.cell);
    cells[number] = occupants_of(own.cell);
    ++by_64[number / 64];
    ++by_4096[number / 4096];
  });
  cells_ = std::move(cells);
  occupied_by_64_ = std::move(by_64);
  occupied_by_4096_ = std::move(by_4096);
  map_ = std::move(map);
  least_size_ = wants_array ? enough / 4 : 0;
  most_size_ = wants_array ? any : enough;
}

template <std::size_t D>
void CellTable<D>::fail_misplaced(std::uint32_t index, const PointIn<D>& point) const {
  std::string why = ". A coordinate must be a number between -2^30 and 2^30.";
  for (std::size_t i = 0; i < D && !shape_.periodic; ++i) {
    if (shape_.size[i] == 0 || !(point[i] < 0 || point[i] >= shape_.size[i])) continue;
    why = ", but the cells' " + std::string(1, "xyz"[i]) + " runs from 0 to " +
          std::to_string(shape_.size[i] - 1) + ". Keep it inside with GridSpace::confine.";
  }
  fail(call_text("Grid", position_type_) + ": " +
       describe_entity(storage_, storage_.entity_at(index)) + " is at " + point_text(point) + why);
}

template class CellTable<2>;
template class CellTable<3>;

}  // namespace inlay::detail
