#include "core/column.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/state.hpp"

namespace inlay::detail {
namespace {

void take_tag(Column& follower, std::uint32_t block, Word slots) noexcept {
  if (!follower.blocks.contains(block)) return;
  Page& page = follower.page_of_block(block);
  clear_bits(page.present[block & 63], slots);
  raise_flag(page.ledger.written[block & 63]);
}

}  // namespace

Column::Column(State& world, const TypeInfo& described) : state(world), type(described) {
  make_pool();
  resize_directory(state.page_capacity);
  review();
}

Column::~Column() { release_memory(); }

void Column::make_pool() {
  poisons = state.poisons && !type.tag;
  const bool single = type.tag || type.indirect;
  Pool fresh(single ? type.size : 64 * type.size,
             std::max<std::size_t>(type.align, single ? 1 : 64), poisons);
  tag_place = type.tag ? fresh.take() : nullptr;
  pool = std::move(fresh);
  tables = type.indirect ? Tables(6) : Tables();
}

void Column::change_layout(const TypeInfo& described) {
  type.assign(described);
  make_pool();
  for (Page* page : directory) {
    if (page != &state.empty_page) page->ledger.image = nullptr;
  }
  resource_ledger.image = nullptr;
  image_type = nullptr;
  fingerprints.reset();
  review();
}

void Column::resize_directory(std::size_t page_count) {
  blocks.reserve_pages(page_count);
  for (ChangedSlots* index : indexes) index->reserve_pages(page_count);
  directory.resize(page_count, &state.empty_page);
  pages = directory.data();
  publish();
}

void Column::release_memory() noexcept {
  for (const Page* page : std::exchange(directory, {})) {
    if (page != &state.empty_page) delete page;
  }
  pages = nullptr;
  pool = {};
  tables = {};
  blocks = {};
  fingerprints.reset();
}

void Column::review() noexcept {
  const bool was_watched = watched;
  watched = !indexes.empty() ||
            std::ranges::any_of(followers, [](const Column* tag) { return tag->open_cells != 0; });
  // A loop that is running looks at `watched` again only after a change.
  state.restructure(watched && !was_watched);
  goes_quietly = is_simple() && !watched && !poisons;
  const bool now_plain = goes_quietly && !is_observed() && type.on_leave == nullptr;
  const bool was_plain = std::exchange(plain, now_plain);
  publish();
  if (was_plain == plain) return;
  ++state.spawn_epoch;
  blocks.each([this](std::uint32_t block) {
    std::uint32_t& fussy_count = state.blocks[block].fussy_count;
    fussy_count = plain ? fussy_count - 1 : fussy_count + 1;
  });
}

void Column::publish() noexcept {
  ColumnEntry& entry = state.column_cache[type.name_hash % column_cache_size];
  if (position == unlisted || followed != nullptr ||
      (entry.column != nullptr && entry.column != this))
    return;
  const std::uint64_t key = cache_key(type.anchor, type.layout_hash);
  entry = {key, plain ? key : 0, this, pages};
}

Page& Column::ensure_page(std::uint32_t number) {
  if (pages[number] == &state.empty_page) {
    pages[number] = new Page;
    pages[number]->column = this;
    pages[number]->number = number;
    if (const std::uint64_t version = version_of_freed_page(number); version != 0) {
      Ledger& ledger = pages[number]->ledger;
      std::ranges::fill(ledger.versions, ledger.version = version);
      ledger.latest_cells = all_bits;
    }
  }
  return *pages[number];
}

Page& Column::open_new_cell(std::uint32_t block) {
  prepare_to_attach(block, 0);
  attach(block, {new_storage(1), 0});
  return page_of_block(block);
}

void Column::prepare_to_attach(std::uint32_t block, std::uint32_t others) {
  ensure_page(block >> 6);
  Block& record = state.blocks[block];
  state.reserve_cells(record, record.cell_count + others + 1);
}

void Column::attach(std::uint32_t block, Cell cell) noexcept {
  Page& page = page_of_block(block);
  page.values[block & 63] = cell.storage;
  page.present[block & 63] = cell.present;
  page.ledger.written[block & 63] = true;
  Block& record = state.blocks[block];
  record.cell_list()[record.cell_count++] = &page;
  record.fussy_count += plain ? 0 : 1;
  blocks.insert(block);
  tell_indexes(block, cell.present);
  if (++open_cells == 1 && followed != nullptr) followed->review();
}

Cell Column::detach(std::uint32_t block) noexcept {
  Page& page = page_of_block(block);
  page.ledger.written[block & 63] = true;
  Block& record = state.blocks[block];
  Page** const last = record.cell_list() + --record.cell_count;
  *std::find(record.cell_list(), last, &page) = *last;
  record.fussy_count -= plain ? 0 : 1;
  ++state.spawn_epoch;
  blocks.erase(block);
  tell_indexes(block, page.present[block & 63]);
  if (--open_cells == 0 && followed != nullptr) followed->review();
  return {std::exchange(page.values[block & 63], nullptr),
          std::exchange(page.present[block & 63], 0)};
}

void* Column::new_storage(std::uint32_t count) {
  if (type.tag) return nullptr;
  return type.indirect ? tables.take(count) : pool.take();
}

void Column::free_storage(void* storage) noexcept {
  if (type.indirect) {
    tables.give(static_cast<void**>(storage));
  } else if (!type.tag) {
    pool.give(storage);
  }
}

void Column::append_copy(Cell& cell, std::uint32_t slot, const void* value) {
  void* const place = type.indirect ? pool.take() : value_in(cell.storage, cell.present, slot);
  if (poisons) unpoison(place, type.size);
  OnExit undo([&] { free_place(place); });
  copy_value(type, place, value);
  undo.cancel();
  if (type.indirect) static_cast<void**>(cell.storage)[1 + count_bits(cell.present)] = place;
  cell.present |= bit_at(slot);
}

void Column::destroy(Cell cell) noexcept {
  for (const std::uint32_t slot : SetBits(is_simple() ? 0 : cell.present)) {
    dispose(value_in(cell.storage, cell.present, slot));
  }
  free_storage(cell.storage);
}

void Column::grow_table(std::uint32_t block, std::uint32_t count) {
  Page& page = page_of_block(block);
  auto* const table = static_cast<void**>(page.values[block & 63]);
  const std::uint32_t used = count_bits(page.present[block & 63]);
  if (used + count <= Tables::capacity_of(table)) return;
  void** const larger = tables.take(used + count);
  std::copy_n(table + 1, used, larger + 1);
  tables.give(table);
  page.values[block & 63] = larger;
  // A loop may hold the old table.
  state.restructure();
}

void* Column::build(std::uint32_t index, const Part& part) {
  void* const place = type.indirect ? pool.take() : value_at(index);
  if (poisons) unpoison(place, type.size);
  OnExit undo([&] { free_place(place); });
  if (part.build != nullptr) part.build(place, 1, part.source);
  undo.cancel();
  return place;
}

void Column::build_runs(std::uint32_t block, Word slots, const Part& part) const {
  char* const array = static_cast<char*>(page_of_block(block).values[block & 63]);
  while (slots != 0) {
    const std::uint32_t first = lowest_bit(slots);
    const Word rest = without_lowest_run(slots);
    const std::uint32_t count = count_bits(slots & ~rest);
    if (poisons) unpoison(array + first * type.size, count * type.size);
    part.build(array + first * type.size, count, part.source);
    slots = rest;
  }
}

void Column::link(std::uint32_t index, void* value) noexcept {
  Page& page = *pages[page_of(index)];
  Word& present = page.present[cell_of(index)];
  if (type.indirect) {
    void** const entries = static_cast<void**>(page.values[cell_of(index)]) + 1;
    void** const place = entries + count_bits(present & bits_below(index));
    std::copy_backward(place, entries + count_bits(present), entries + count_bits(present) + 1);
    *place = value;
  }
  present |= bit_at(index);
  tell_indexes(block_of(index), bit_at(index));
  page.ledger.written[cell_of(index)] = true;
}

void* Column::unlink(std::uint32_t index) noexcept {
  void* const value = value_at(index);
  Page& page = *pages[page_of(index)];
  Word& present = page.present[cell_of(index)];
  if (type.indirect) {
    void** const entries = static_cast<void**>(page.values[cell_of(index)]) + 1;
    void** const place = entries + count_bits(present & bits_below(index));
    std::copy(place + 1, entries + count_bits(present), place);
  }
  present &= ~bit_at(index);
  tell_indexes(block_of(index), bit_at(index));
  page.ledger.written[cell_of(index)] = true;
  if (present == 0) state.tidy_later(block_of(index));
  for (Column* follower : followers) take_tag(*follower, block_of(index), bit_at(index));
  return value;
}

void Column::dispose(void* value) noexcept {
  if (type.destroy != nullptr) type.destroy(type, value);
  free_place(value);
}

void Column::free_place(void* value) noexcept {
  if (type.indirect) {
    pool.give(value);
  } else if (poisons) {
    poison(value, type.size);
  }
}

void note_writes(ColumnHead& column, std::uint32_t block, Word slots) noexcept {
  column_of(column).tell_indexes(block, slots);
  for (Column* follower : column_of(column).followers) {
    if (follower->type.lost_on_write) take_tag(*follower, block, slots);
  }
}

void expose_block(ColumnHead& head, std::uint32_t block) noexcept {
  const Column& column = column_of(head);
  if (!column.poisons) return;
  unpoison(column.page_of_block(block).values[block & 63], 64 * column.type.size);
}

}  // namespace inlay::detail
