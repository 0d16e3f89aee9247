#include "core/state.hpp"

#include <inlay/core/vector_path.hpp>

#include <algorithm>
#include <chrono>

#include "core/image.hpp"
#include "core/placement.hpp"
#include "core/replacement.hpp"

namespace inlay::detail {
namespace {

struct Nothing {};

}  // namespace

State::State(WorldOptions options, const void* binary)
    : home_binary(binary),
      memory(options.memory != nullptr ? *options.memory : *std::pmr::new_delete_resource()),
      checks(options.checks),
      poisons(can_poison()),
      by_name(16) {
  // No two worlds are at one address at one time.
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  id = mix_hash(mix_hash(0, reinterpret_cast<std::uintptr_t>(this)),
                static_cast<std::uint64_t>(now)) |
       1;
  avx2 = vector_path() == "avx2";
  empty_column = std::make_unique<Column>(*this, type_info<Nothing>);
  empty_column->fast_path = false;
  set_lock(Lock::none);
}

State::~State() { release_memory(); }

void State::release_memory() noexcept {
  slot_count = writable_slots = 0;
  size = 0;
  for (const auto& column : columns) column->release_memory();
  empty_column->release_pools();
  segment_lists = {};
  type_check = {};
  generation_list.release();
  alive_list.release();
  block_list.release();
  entity_version_list.release();
  match_cache.clear();
  restore_lists.reset();
  if (images != nullptr) release(*std::exchange(images, nullptr));
}

void State::grow_to(std::size_t pages) {
  if (pages <= page_count()) return;
  if (pages > most_pages) {
    fail("spawn: the world has no free slot left. It holds at most " +
         std::to_string(std::uint64_t{most_pages} << 12) + " entities.");
  }
  // Loops and plans point into the lists that are about to move.
  restructure();
  ++spawn_epoch;
  if (pages > page_capacity) {
    const std::size_t capacity = std::max({pages, 2 * page_capacity, std::size_t{4}});
    for (const auto& column : columns) column->resize_directory(capacity);
    empty_column->resize_directory(capacity);
    for (const auto& kind : kinds) {
      if (kind->has_many_blocks) kind->with_room.reserve_pages(capacity);
    }
    empty_blocks.reserve_pages(capacity);
    page_capacity = capacity;
  }
  generations = generation_list.grow_to(pages << 12);
  alive = alive_list.grow_to(pages << 6);
  blocks = block_list.grow_to(pages << 6);
  entity_versions = entity_version_list.grow_to(pages);
  for (std::uint32_t page = page_count(); page < pages; ++page) empty_blocks.insert_page(page);
  slot_count = static_cast<std::uint32_t>(pages << 12);
  set_lock(lock);
}

void State::reserve_segments(Block& block, std::uint32_t count) {
  if (count <= block.segment_capacity) return;
  void** const list = segment_lists.take(count);
  auto* const segments = reinterpret_cast<Page**>(list);
  std::ranges::copy(block.segments(), segments);
  if (block.has_spilled()) segment_lists.give(reinterpret_cast<void**>(block.spilled_segments));
  block.spilled_segments = segments;
  block.segment_capacity = PointerLists::capacity_of(list);
}

void State::set_lock(Lock reason) noexcept {
  lock = reason;
  locked = reason != Lock::none;
  writable_slots = locked ? 0 : slot_count;
  ++spawn_epoch;
}

void State::flush_deferred() noexcept {
  while (first_waiting != no_block) {
    const std::uint32_t number = first_waiting;
    Block& block = blocks[number];
    first_waiting = block.next_waiting;
    block.waiting = false;
    block.taken &= ~std::exchange(block.deferred, 0);
    close_empty_segments(*this, number);
    reclassify_block(*this, number);
  }
}

void release(State& state) noexcept {
  if (state.references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete &state;
}

void StorageRef::retain() noexcept {
  if (storage_ != nullptr) state_of(*storage_).references.fetch_add(1, std::memory_order_relaxed);
}

StorageRef::~StorageRef() {
  if (storage_ != nullptr) release(state_of(*storage_));
}

}  // namespace inlay::detail
