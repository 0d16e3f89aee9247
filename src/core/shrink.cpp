// Frees the memory that a world keeps for reuse.

#include "core/image.hpp"
#include "core/replacement.hpp"
#include "core/versions.hpp"

#if defined(__GLIBC__)
#include <malloc.h>
#endif

namespace inlay {
namespace detail {
namespace {

/// Frees the pages in which the column has no values, and remembers when each last changed.
void free_empty_pages(Column& column) {
  State& state = column.state;
  for (std::uint32_t number = 0; number < state.page_count(); ++number) {
    Page*& page = column.pages[number];
    if (page == &state.empty_page || column.blocks.in_page(number) != 0) continue;
    column.freed_page_versions.resize(state.page_count());
    flush_dirty(state, page->versions);
    column.freed_page_versions[number] = page->versions.version;
    column.free_page(*std::exchange(page, &state.empty_page));
  }
}

/// A weak reference may point at a freed image only while the pool keeps that memory.
template <class AnyVersions>
void forget_freed_image(AnyVersions& versions) noexcept {
  versions.base = base_of(versions);
}

void shrink_images(State& state, ImageStore& store) {
  const std::lock_guard lock(store.mutex);
  for (BlockVersions& versions : state.entity_version_list) forget_freed_image(versions);
  for (const auto& column : state.columns) {
    forget_freed_image(column->resource_record);
    for (Page* page : column->directory) forget_freed_image(page->versions);
  }
  store.pages.shrink();
  for (Pool& pool : store.entity_type.pools) pool.shrink();
  for (const auto& type : store.types) {
    for (Pool& pool : type->pools) pool.shrink();
  }
  while (store.spare != nullptr) delete std::exchange(store.spare, store.spare->next_spare);
}

void shrink_entity_records(State& state) {
  state.generations = state.generation_list.shrink_to_fit();
  state.alive = state.alive_list.shrink_to_fit();
  state.blocks = state.block_list.shrink_to_fit();
  state.entity_versions = state.entity_version_list.shrink_to_fit();
  for (Block& block : state.block_list) {
    if (!block.has_spilled() || block.segment_count != 0) continue;
    state.segment_lists.give(reinterpret_cast<void**>(block.spilled_segments));
    block.segment_capacity = Block::inline_segment_count;
  }
  state.segment_lists.shrink();
}

void free_scratch_space(State& state) {
  state.match_cache.clear();
  state.restore_lists.reset();
  state.claims.shrink_to_fit();
  state.detached_values.shrink_to_fit();
  state.destruction_queue.shrink_to_fit();
  state.names.clear();
}

}  // namespace
}  // namespace detail

void World::shrink_to_fit() {
  using namespace detail;
  State& state = state_of(*storage_);
  require_idle(state, "shrink_to_fit");
  // Spawn plans point into what is about to move.
  ++state.spawn_epoch;
  for (auto& [hash, plan] : state.plans) plan.reserved_blocks = 0;
  for (const auto& column : state.columns) {
    free_empty_pages(*column);
    column->arrays.shrink();
    column->singles.shrink();
    column->pointer_lists.shrink();
    if (!column->fingerprints) continue;
    std::erase_if(column->fingerprints->blocks,
                  [&](const auto& entry) { return !column->blocks.contains(entry.first); });
  }
  if (state.images != nullptr) shrink_images(state, *state.images);
  shrink_entity_records(state);
  free_scratch_space(state);
  run_hooks(*state.owner, {LifecycleEvent::shrinking});
#if defined(__GLIBC__)
  // By itself, glibc gives the system only the memory at the top of its heap.
  malloc_trim(0);
#endif
}

}  // namespace inlay
