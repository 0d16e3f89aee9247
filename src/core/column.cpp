#include "core/column.hpp"

#include <inlay/core/detail/each_block.hpp>

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/state.hpp"

namespace inlay::detail {

Column::Column(State& world, const TypeInfo& described)
    : ValueStore(described, world), state(world) {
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
  for (Page* page : std::exchange(directory, {})) {
    if (page != &state.empty_page) free_page(*page);
  }
  pages = nullptr;
  release_pools();
  blocks = {};
  fingerprints.reset();
}

void Column::update_flags() noexcept {
  const bool was_watched = watched;
  watched = !indexes.empty() || std::ranges::any_of(followers, [](const Column* tag) {
    return tag->open_segments != 0;
  });
  // A loop that is running looks at `watched` again only after a change.
  if (watched && !was_watched) state.restructure();
  state.has_on_leave |= type.on_leave != nullptr;
  trivially_removable = type.bitwise && !watched && !is_indexed();
  fast_path = trivially_removable && !observers.any() && type.on_leave == nullptr;
  update_cache();
  ++state.spawn_epoch;
  ++state.columns_version;
  const bool slows =
      !type.bitwise || is_indexed() || !observers.on_remove.empty() || type.on_leave != nullptr;
  if (std::exchange(slows_destroy, slows) == slows) return;
  blocks.each([&](std::uint32_t block) {
    std::uint32_t& count = state.blocks[block].slow_count;
    count = slows ? count + 1 : count - 1;
  });
}

void Column::update_cache() noexcept {
  ColumnEntry& entry = state.column_cache[type.name_hash % column_cache_size];
  if (position == unlisted || followed != nullptr ||
      (entry.column != nullptr && entry.column != this))
    return;
  const std::uint64_t key = cache_key(type.anchor, type.layout_hash);
  const bool needs_no_code = trivially_removable && type.on_leave == nullptr;
  entry = {key, needs_no_code ? path_key(key, state.poisons, !fast_path) : 0, this, pages};
}

void Column::interrupt_writers() noexcept {
  if (open_writes == 0) return;
  if (!state.locked) return state.restructure();
  const std::lock_guard lock(lookups_mutex);
  lookups = Structure{static_cast<std::uint64_t>(lookups) + structure_step};
}

Page& Column::ensure_page(std::uint32_t number) {
  if (pages[number] == &state.empty_page) {
    pages[number] = ::new (state.memory.allocate(sizeof(Page), alignof(Page))) Page;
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

void Column::free_page(Page& page) const noexcept {
  state.memory.deallocate(&page, sizeof(Page), alignof(Page));
}

std::uint32_t Column::dense_count() const noexcept {
  // A pooled value also takes about 12 bytes of its list. An array is faster, so it may take twice
  // the memory.
  const auto size = static_cast<std::uint32_t>(std::min(type.size, largest_direct_size));
  return std::max(12U, 32 * size / (size + 12));
}

void Column::survey() noexcept {
  std::size_t values = 0;
  blocks.each([&](std::uint32_t block) { values += count_bits(presence(*this, block)); });
  // The newest segments are still filling, so it takes less to stay dense than to become so.
  const std::size_t needed = std::size_t{dense_count()} * open_segments;
  if (values != 0) is_dense = values >= (is_dense ? needed * 3 / 4 : needed);
  openings_to_survey = open_segments / 2;
}

SegmentForm Column::choose_form(const KindRecord* kind, std::uint32_t count) noexcept {
  if (allowed(SegmentForm::array) == allowed(SegmentForm::pooled))
    return allowed(SegmentForm::array);
  if (kind != nullptr && std::ranges::binary_search(kind->columns, this, std::less<>())) {
    return SegmentForm::array;
  }
  if (openings_to_survey-- == 0) survey();
  return is_dense || (count > 1 && count >= dense_count()) ? SegmentForm::array
                                                           : SegmentForm::pooled;
}

Page& Column::open_added_segment(std::uint32_t block, std::uint32_t count) {
  return open_new_segment(block, choose_form(state.blocks[block].kind, count), count);
}

Page& Column::open_new_segment(std::uint32_t block, SegmentForm form, std::uint32_t count) {
  prepare_to_attach(block, 0);
  attach(block, {new_storage(form, count), 0});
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
  record.slow_count += slows_destroy ? 1 : 0;
  record.freeing_count += poisons || is_pooled(segment.storage) ? 1 : 0;
  page.open |= bit_at(block);
  if (is_pooled(segment.storage)) {
    page.pooled |= bit_at(block);
    if (PointerLists::array_of(pointers_of(segment.storage)) != nullptr)
      page.unpooling |= bit_at(block);
  }
  ++page.addresses_version;
  blocks.insert(block);
  ++openings;
  tell_presence(block, segment.present);
  if (++open_segments == 1 && followed != nullptr) followed->update_flags();
}

Segment Column::detach(std::uint32_t block) noexcept {
  Page& page = page_of_block(block);
  page.versions.dirty[block & 63] = true;
  Block& record = state.blocks[block];
  Page** const last = record.segment_list() + --record.segment_count;
  *std::find(record.segment_list(), last, &page) = *last;
  record.slow_count -= slows_destroy ? 1 : 0;
  record.freeing_count -= poisons || has_bit(page.pooled, block) ? 1 : 0;
  page.open &= ~bit_at(block);
  // A direct type's pooled segment is in no spawn cache.
  state.spawn_epoch += has_bit(page.pooled, block) && !type.indirect ? 0 : 1;
  page.pooled &= ~bit_at(block);
  page.unpooling &= ~bit_at(block);
  blocks.erase(block);
  tell_presence(block, page.present[block & 63]);
  if (--open_segments == 0 && followed != nullptr) followed->update_flags();
  return {std::exchange(page.values[block & 63], nullptr),
          std::exchange(page.present[block & 63], 0)};
}

void* Column::exchange_storage(std::uint32_t block, void* storage) noexcept {
  Page& page = page_of_block(block);
  ++page.addresses_version;
  page.unpooling &= ~bit_at(block);
  if (is_pooled(storage) != has_bit(page.pooled, block)) {
    page.pooled ^= bit_at(block);
    std::uint32_t& freeing_count = state.blocks[block].freeing_count;
    if (!poisons) freeing_count = is_pooled(storage) ? freeing_count + 1 : freeing_count - 1;
  }
  return std::exchange(page.values[block & 63], storage);
}

void Column::try_to_unpool(std::uint32_t block) noexcept {
  const Page& page = page_of_block(block);
  void* const storage = page.values[block & 63];
  void* const array = PointerLists::array_of(pointers_of(storage));
  void* const* pointer = pointers_of(storage);
  for (const std::uint32_t slot : SetBits(page.present[block & 63])) {
    if (*pointer++ != value_in(array, 0, slot)) return;
  }
  pointer_lists.give(pointers_of(exchange_storage(block, array)));
}

Place Column::place_for(Page& page, std::uint32_t index) {
  void** const list = pointers_of(page.values[segment_of(index)]);
  void* array = PointerLists::array_of(list);
  if (array == nullptr) {
    // Adding and removing is several times as fast in an array, which is worth more memory to a
    // type that is a passing state.
    const std::uint32_t least = has_removals ? dense_count() / 2 : dense_count() * 3 / 2;
    if (!has_turnover || PointerLists::capacity_of(list) < least ||
        allowed(SegmentForm::array) != SegmentForm::array ||
        count_bits(page.present[segment_of(index)]) < least) {
      return {singles.take(), SegmentForm::pooled};
    }
    PointerLists::set_array(list, array = arrays.take());
    page.unpooling |= bit_at(segment_of(index));
  }
  return {value_in(array, 0, slot_of(index)), SegmentForm::array};
}

void Column::grow_pointer_list(std::uint32_t block, std::uint32_t count) {
  Page& page = page_of_block(block);
  void** const list = pointers_of(page.values[block & 63]);
  const std::uint32_t used = count_bits(page.present[block & 63]);
  if (used + count <= PointerLists::capacity_of(list)) return;
  void** const larger = pointer_lists.take(used + count);
  std::copy_n(list, used, larger);
  PointerLists::set_array(larger, PointerLists::array_of(list));
  pointer_lists.give(list);
  page.values[block & 63] = pooled_storage(larger);
  // A loop may hold the old list.
  state.restructure(*this, Reach::none);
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

void Column::insert_pointer(Page& page, std::uint32_t index, void* value) noexcept {
  const Word present = page.present[segment_of(index)];
  void** const place = pointer_for(page.values[segment_of(index)], present, index);
  if (const Word later = present & bits_above(index); later != 0) {
    std::memmove(place + 1, place, count_bits(later) * sizeof(void*));
  }
  *place = value;
  ++page.addresses_version;
}

Place Column::unlist(std::uint32_t index) noexcept {
  const Page& page = *pages[page_of(index)];
  void* const storage = page.values[segment_of(index)];
  const Word present = page.present[segment_of(index)];
  const Place place = place_in(storage, present, slot_of(index));
  if (const Word later = present & bits_above(index); later != 0) {
    void** const pointer = pointer_for(storage, present, index);
    std::memmove(pointer, pointer + 1, count_bits(later) * sizeof(void*));
  }
  has_turnover = true;
  if (has_bit(page.unpooling, segment_of(index)) && place.form == SegmentForm::pooled) {
    state.defer_cleanup(block_of(index));
  }
  return place;
}

Place Column::extract(std::uint32_t index) noexcept {
  Page& page = *pages[page_of(index)];
  const Place place =
      has_bit(page.pooled, segment_of(index)) ? unlist(index) : Place{value_at(index)};
  const Word rest = page.present[segment_of(index)] &= ~bit_at(index);
  tell_presence(block_of(index), bit_at(index));
  page.versions.dirty[segment_of(index)] = true;
  if (rest == 0) state.defer_cleanup(block_of(index));
  for (Column* follower : followers)
    remove_marks(*follower->pages[page_of(index)], block_of(index), bit_at(index));
  return place;
}

void note_writes(ColumnHead& column, std::uint32_t block, Word slots) noexcept {
  column_of(column).tell_indexes(block, slots);
  for (Column* follower : column_of(column).followers) {
    if (follower->type.lost_on_write) remove_marks(follower->page_of_block(block), block, slots);
  }
}

void expose_array(ColumnHead& head, std::uint32_t block) noexcept {
  const Column& column = column_of(head);
  if (!column.poisons) return;
  unpoison(column.page_of_block(block).values[block & 63], 64 * column.type.size);
}

}  // namespace inlay::detail
