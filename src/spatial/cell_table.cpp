#include <inlay/spatial/detail/cell_table.hpp>

#include <bit>

#include "core/messages.hpp"
#include "core/state.hpp"
#include "spatial/spatial_errors.hpp"

namespace inlay::detail {
namespace {

/// The cells are an array if there are at most this many, and this many more for each entity.
constexpr double free_cells = 16384;
constexpr double cells_per_entity = 32;

const Column& column_for_grid(World& world, const TypeInfo& position) {
  require_no_loop(state_of(world), "starting a " + call_text("Grid", position));
  return column_for(state_of(world), position);
}

/// A set's entry for an index. Only the index counts.
Entity crowd_entry(std::uint32_t index) noexcept { return make_entity(index, 1); }

}  // namespace

template <std::size_t D>
CellTable<D>::CellTable(World& world, const TypeInfo& position, const TypeInfo& space,
                        std::initializer_list<const TypeInfo*> required)
    : storage_(state_of(world)),
      positions_(column_for_grid(world, position)),
      space_(column_for(state_of(world), space)),
      watch_(world, position, required),
      position_type_(column_of(positions_).type) {}

// Lookups

template <std::size_t D>
Occupants CellTable<D>::in_map(const Cell& cell) const {
  return map_.find(cell).mapped;
}

template <std::size_t D>
void CellTable<D>::list(Occupants occupants, FoundEntities& found) const {
  const std::size_t count = occupants.is_crowded() ? crowd_of(occupants).size() : occupants.count();
  std::uint32_t* const next = found.room_for(count + 2);
  next[0] = occupants.first;
  next[1] = occupants.second;
  if (occupants.is_crowded()) crowd_of(occupants).copy_indices(next);
  found.end_at(next + count);
}

template <std::size_t D>
void CellTable<D>::list_anywhere(Cell centre, const Neighbourhood& wanted,
                                 FoundEntities& found) const {
  const Offsets<D> box = shape_.offsets(centre, wanted, "around", position_type_);
  double volume = 1;
  for (std::size_t i = 0; i < D; ++i) volume *= std::max(0.0, 1.0 + box.high[i] - box.low[i]);
  if (cells_.empty() && volume > 64 + static_cast<double>(size_)) return list_by_entity(box, found);
  box.for_each([&](const Cell& offset) {
    const Cell cell = shape_.cell_at(box, offset);
    list(cells_.empty() ? in_map(cell) : cells_[number_of(cell)], found);
  });
}

template <std::size_t D>
template <class Visit>
void CellTable<D>::for_each_entity(Visit visit) const {
  for (std::uint32_t block = 0; block < blocks_.size(); ++block) {
    if (!blocks_[block]) continue;
    for (const std::uint32_t slot : SetBits(blocks_[block]->listed)) {
      visit(index_at(block, slot), blocks_[block]->cells[slot]);
    }
  }
}

/// For a neighbourhood that has more cells than the grid has entities.
template <std::size_t D>
void CellTable<D>::list_by_entity(const Offsets<D>& box, FoundEntities& found) const {
  std::vector<std::pair<Cell, std::uint32_t>> inside;
  for_each_entity([&](std::uint32_t index, const Cell& cell) {
    Cell offset{};
    for (std::size_t i = 0; i < D; ++i) {
      const std::int32_t period = shape_.periodic ? shape_.size[i] : 0;
      const std::int32_t gap = cell[i] - box.centre[i];
      offset[i] = gap < box.low[i] ? gap + period : gap > box.high[i] ? gap - period : gap;
      if (offset[i] < box.low[i] || offset[i] > box.high[i]) return;
    }
    if (!box.includes(offset)) return;
    std::ranges::reverse(offset);
    inside.emplace_back(offset, index);
  });
  std::ranges::sort(inside);
  for (const auto& [offset, index] : inside) found.push_back(index);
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
  skip(1, [&](std::size_t i) { return std::size_t{cells_[i].is_empty() ? 0U : 1U}; });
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
  crowds_ = decltype(crowds_)();
  free_crowds_ = decltype(free_crowds_)();
  occupied_ = size_ = least_size_ = most_size_ = 0;
  watch_.mark_all_changed();
}

template <std::size_t D>
void CellTable<D>::reshape(Cell size, bool periodic) {
  const std::lock_guard lock(shape_mutex_);
  if (has_shape(size, periodic)) return;
  const GridShape<D> shape{size, periodic};
  shape.check(position_type_);
  clear();
  shape_ = shape;
  const auto [low, high] = as_words(size, periodic);
  shape_words_[0].store(low, std::memory_order_release);
  shape_words_[1].store(high, std::memory_order_release);
}

template <std::size_t D>
void CellTable<D>::update(std::uint32_t block, Word changed, Word present, const Cell* cells) {
  if (block >= blocks_.size()) blocks_.resize(storage_.slot_count >> 6);
  if (!blocks_[block]) {
    if (present == 0) return;
    blocks_[block] = std::make_unique<Placed>();
  }
  if (!INLAY_LIKELY(size_ + 64 >= least_size_ && size_ < most_size_)) choose_form();
  Placed& placed = *blocks_[block];
  for (const std::uint32_t slot : SetBits(changed)) {
    if (has_bit(placed.listed, slot)) {
      if (has_bit(present, slot) && is_same_cell(placed.cells[slot], cells[slot])) continue;
      leave(index_at(block, slot), placed.cells[slot]);
      placed.listed &= ~bit_at(slot);
    }
    if (!has_bit(present, slot)) continue;
    join(index_at(block, slot), cells[slot]);
    placed.cells[slot] = cells[slot];
    placed.listed |= bit_at(slot);
  }
  if (placed.listed == 0) blocks_[block].reset();
}

template <std::size_t D>
INLAY_INLINE void CellTable<D>::join(std::uint32_t index, const Cell& cell) {
  const bool is_array = !cells_.empty();
  if (!INLAY_LIKELY(is_array) && !map_.find(cell).key) map_.insert(cell, {});
  Occupants& own = INLAY_LIKELY(is_array) ? cells_[number_of(cell)] : map_.find(cell).mapped;
  const Occupants before = own;
  if (INLAY_LIKELY(before.second == Occupants::none)) {
    own = {std::min(before.first, index), std::max(before.first, index)};
  } else {
    join_crowd(index, own);
  }
  ++size_;
  if (INLAY_LIKELY(is_array)) count_occupied(number_of(cell), before.is_empty() ? 1 : 0);
}

template <std::size_t D>
INLAY_INLINE void CellTable<D>::leave(std::uint32_t index, const Cell& cell) {
  const bool is_array = !cells_.empty();
  Occupants& own = INLAY_LIKELY(is_array) ? cells_[number_of(cell)] : map_.find(cell).mapped;
  if (INLAY_LIKELY(!own.is_crowded())) {
    // Whichever of the two is not `index`.
    own = {own.first ^ own.second ^ index, Occupants::none};
  } else {
    leave_crowd(index, own);
  }
  --size_;
  if (INLAY_LIKELY(is_array)) return count_occupied(number_of(cell), own.is_empty() ? -1 : 0);
  if (own.is_empty()) map_.erase(map_.find(cell));
}

template <std::size_t D>
INLAY_NOINLINE void CellTable<D>::join_crowd(std::uint32_t index, Occupants& occupants) {
  if (occupants.is_crowded()) return crowds_[occupants.second].insert(crowd_entry(index));
  EntitySet all(crowd_entry(index));
  all.insert(crowd_entry(occupants.first));
  all.insert(crowd_entry(occupants.second));
  if (free_crowds_.empty()) {
    // So that leaving never allocates.
    free_crowds_.reserve(std::bit_ceil(crowds_.size() + 1));
    crowds_.emplace_back();
    free_crowds_.push_back(static_cast<std::uint32_t>(crowds_.size() - 1));
  }
  occupants = {Occupants::crowd, free_crowds_.back()};
  free_crowds_.pop_back();
  crowds_[occupants.second] = std::move(all);
}

template <std::size_t D>
INLAY_NOINLINE void CellTable<D>::leave_crowd(std::uint32_t index, Occupants& occupants) noexcept {
  EntitySet& crowd = crowds_[occupants.second];
  crowd.erase(crowd_entry(index));
  if (crowd.size() > 2) return;
  std::uint32_t rest[2];
  std::exchange(crowd, {}).copy_indices(rest);
  free_crowds_.push_back(occupants.second);
  occupants = {rest[0], rest[1]};
}

template <std::size_t D>
INLAY_INLINE void CellTable<D>::count_occupied(std::size_t number, int change) noexcept {
  occupied_ += static_cast<std::size_t>(change);
  occupied_by_64_[number / 64] += static_cast<std::uint16_t>(change);
  occupied_by_4096_[number / 4096] += static_cast<std::uint16_t>(change);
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
  std::size_t occupied = 0;
  for_each_entity([&](std::uint32_t index, const Cell& cell) {
    const Occupants own = at(cell);
    if ((own.is_crowded() ? crowd_of(own).first().index() : own.first) != index) return;
    if (!wants_array) return map.insert(cell, own);
    const std::size_t number = number_of(cell);
    cells[number] = own;
    ++by_64[number / 64];
    ++by_4096[number / 4096];
    ++occupied;
  });
  occupied_ = occupied;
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
