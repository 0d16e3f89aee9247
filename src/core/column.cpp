#include "core/column.hpp"

#include <algorithm>

#include "core/state.hpp"

namespace inlay::detail {
namespace {

/// Removes a follower's tag from these slots. Thread-safe.
void remove_tag(Column& follower, std::uint32_t block, Word slots) noexcept {
  if (!follower.blocks.contains(block)) return;
  Page& page = follower.page_of_block(block);
  clear_bits(page.present[block & 63], slots);
  raise_flag(page.versions.dirty[block & 63]);
}

}  // namespace

Column::Column(State& world, const TypeInfo& described)
    : ValueStore(described, world.poisons), state(world) {
  resize_directory(state.page_capacity);
  update_flags();
}

Column::~Column() { release_memory(); }

void Column::change_layout(ValueStore& store) noexcept {
  // The name is the same, so this allocates nothing.
  type.assign(store.type);
  swap_memory(store);
  // The next snapshot must share nothing with those of the old layout.
  for (Page* page : directory) {
    if (page != &state.empty_page) page->versions.base = nullptr;
  }
  resource_record.base = nullptr;
  image_type = nullptr;
  fingerprints.reset();
  std::ranges::fill(state.plan_cache, PlanEntry{});
  update_flags();
}

void Column::resize_directory(std::size_t page_count) {
  blocks.reserve_pages(page_count);
  for (ChangedSlots* index : indexes) index->reserve_pages(page_count);
  directory.resize(page_count, &state.empty_page);
  pages = directory.data();
  update_cache();
}

void Column::release_memory() noexcept {
  for (const Page* page : std::exchange(directory, {})) {
    if (page != &state.empty_page) delete page;
  }
  pages = nullptr;
  pool = {};
  pointer_lists = {};
  blocks = {};
  fingerprints.reset();
}

void Column::update_flags() noexcept {
  const bool was_watched = watched;
  watched = !indexes.empty() || std::ranges::any_of(followers, [](const Column* tag) {
    return tag->open_segments != 0;
  });
  // A loop that is running looks at `watched` again only after a change.
  state.restructure(watched && !was_watched);
  trivially_removable = is_simple() && !watched && !poisons;
  const bool now_fast = trivially_removable && !observers.any() && type.on_leave == nullptr;
  const bool was_fast = std::exchange(fast_path, now_fast);
  update_cache();
  if (was_fast == fast_path) return;
  ++state.spawn_epoch;
  blocks.each([this](std::uint32_t block) {
    std::uint32_t& slow_path_count = state.blocks[block].slow_path_count;
    slow_path_count = fast_path ? slow_path_count - 1 : slow_path_count + 1;
  });
}

void Column::update_cache() noexcept {
  ColumnEntry& entry = state.column_cache[type.name_hash % column_cache_size];
  if (position == unlisted || followed != nullptr ||
      (entry.column != nullptr && entry.column != this))
    return;
  const std::uint64_t key = cache_key(type.anchor, type.layout_hash);
  entry = {key, fast_path ? key : 0, this, pages};
}

Page& Column::ensure_page(std::uint32_t number) {
  if (pages[number] == &state.empty_page) {
    pages[number] = new Page;
    pages[number]->column = this;
    pages[number]->number = number;
    if (const std::uint64_t version = version_of_freed_page(number); version != 0) {
      BlockVersions& versions = pages[number]->versions;
      std::ranges::fill(versions.by_block, versions.version = version);
      versions.latest_segments = all_bits;
    }
  }
  return *pages[number];
}

Page& Column::open_new_segment(std::uint32_t block) {
  prepare_to_attach(block, 0);
  attach(block, {new_storage(1), 0});
  return page_of_block(block);
}

void Column::prepare_to_attach(std::uint32_t block, std::uint32_t others) {
  ensure_page(block >> 6);
  Block& record = state.blocks[block];
  state.reserve_segments(record, record.segment_count + others + 1);
}

void Column::attach(std::uint32_t block, Segment segment) noexcept {
  Page& page = page_of_block(block);
  page.values[block & 63] = segment.storage;
  page.present[block & 63] = segment.present;
  page.versions.dirty[block & 63] = true;
  Block& record = state.blocks[block];
  record.segment_list()[record.segment_count++] = &page;
  record.slow_path_count += fast_path ? 0 : 1;
  blocks.insert(block);
  tell_indexes(block, segment.present);
  if (++open_segments == 1 && followed != nullptr) followed->update_flags();
}

Segment Column::detach(std::uint32_t block) noexcept {
  Page& page = page_of_block(block);
  page.versions.dirty[block & 63] = true;
  Block& record = state.blocks[block];
  Page** const last = record.segment_list() + --record.segment_count;
  *std::find(record.segment_list(), last, &page) = *last;
  record.slow_path_count -= fast_path ? 0 : 1;
  ++state.spawn_epoch;
  blocks.erase(block);
  tell_indexes(block, page.present[block & 63]);
  if (--open_segments == 0 && followed != nullptr) followed->update_flags();
  return {std::exchange(page.values[block & 63], nullptr),
          std::exchange(page.present[block & 63], 0)};
}

void Column::grow_pointer_list(std::uint32_t block, std::uint32_t count) {
  Page& page = page_of_block(block);
  auto* const list = static_cast<void**>(page.values[block & 63]);
  const std::uint32_t used = count_bits(page.present[block & 63]);
  if (used + count <= PointerLists::capacity_of(list)) return;
  void** const larger = pointer_lists.take(used + count);
  std::copy_n(list + 1, used, larger + 1);
  pointer_lists.give(list);
  page.values[block & 63] = larger;
  // A loop may hold the old list.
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

void Column::insert(std::uint32_t index, void* value) noexcept {
  Page& page = *pages[page_of(index)];
  Word& present = page.present[segment_of(index)];
  if (type.indirect) {
    void** const entries = static_cast<void**>(page.values[segment_of(index)]) + 1;
    void** const place = entries + count_bits(present & bits_below(index));
    std::copy_backward(place, entries + count_bits(present), entries + count_bits(present) + 1);
    *place = value;
  }
  present |= bit_at(index);
  tell_indexes(block_of(index), bit_at(index));
  page.versions.dirty[segment_of(index)] = true;
}

void* Column::extract(std::uint32_t index) noexcept {
  void* const value = value_at(index);
  Page& page = *pages[page_of(index)];
  Word& present = page.present[segment_of(index)];
  if (type.indirect) {
    void** const entries = static_cast<void**>(page.values[segment_of(index)]) + 1;
    void** const place = entries + count_bits(present & bits_below(index));
    std::copy(place + 1, entries + count_bits(present), place);
  }
  present &= ~bit_at(index);
  tell_indexes(block_of(index), bit_at(index));
  page.versions.dirty[segment_of(index)] = true;
  if (present == 0) state.defer_cleanup(block_of(index));
  for (Column* follower : followers) remove_tag(*follower, block_of(index), bit_at(index));
  return value;
}

void note_writes(ColumnHead& column, std::uint32_t block, Word slots) noexcept {
  column_of(column).tell_indexes(block, slots);
  for (Column* follower : column_of(column).followers) {
    if (follower->type.lost_on_write) remove_tag(*follower, block, slots);
  }
}

void expose_block(ColumnHead& head, std::uint32_t block) noexcept {
  const Column& column = column_of(head);
  if (!column.poisons) return;
  unpoison(column.page_of_block(block).values[block & 63], 64 * column.type.size);
}

}  // namespace inlay::detail
