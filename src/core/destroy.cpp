// Destroying entities. Where a block's values are bitwise, and no observer or index must hear of
// them, a destroy only clears bits and frees pooled places. Otherwise it runs the observers, then
// each type's on_leave, and then the destructors.

#include "core/destroy.hpp"

#include <algorithm>
#include <functional>

#include "core/placement.hpp"
#include "core/resources.hpp"

namespace inlay {
namespace detail {
namespace {

INLAY_INLINE void mark_dead(State& state, std::uint32_t index) noexcept {
  state.alive[block_of(index)] &= ~bit_at(index);
  state.entity_versions[page_of(index)].dirty[segment_of(index)] = true;
  --state.size;
  state.restructure(reach_of(index));
}

/// Frees a dead entity's slot, and closes its block's empty segments, as soon as freeing is not
/// deferred.
INLAY_NOINLINE void free_slot_later(State& state, Entity entity) noexcept {
  Block& block = state.blocks[block_of(entity.index())];
  (entity.generation() == last_generation ? block.retired : block.deferred) |=
      bit_at(entity.index());
  state.defer_cleanup(block_of(entity.index()));
  state.flush_deferred_if_due();
}

/// Frees the places of an entity's values, which need no destructor, and leaves their bits. Returns
/// whether that has left deferred work.
INLAY_NOINLINE bool free_places(const Block& block, std::uint32_t index) noexcept {
  for (const Page* page : block.segments()) {
    if (!has_bit(page->present[segment_of(index)], index)) continue;
    Column& column = *page->column;
    if (has_bit(page->pooled, segment_of(index))) {
      column.free_place(column.unlist(index));
    } else if (column.poisons) {
      column.free_place({column.value_at(index)});
    }
  }
  return block.waiting;
}

/// Erases a living entity, whose values need nothing but their bits cleared and their places freed.
INLAY_INLINE void erase_trivially(State& state, Entity entity) noexcept {
  const std::uint32_t index = entity.index();
  Block& block = state.blocks[block_of(index)];
  // Which segments hold the entity is hard to predict, so all are treated as if they did.
  const Word others = ~bit_at(index);
  bool needs_cleanup = entity.generation() == last_generation;
  if (!INLAY_LIKELY(block.freeing_count == 0)) needs_cleanup |= free_places(block, index);
  for (Page* page : block.segments()) {
    needs_cleanup |= (page->present[segment_of(index)] &= others) == 0;
    page->versions.dirty[segment_of(index)] = true;
  }
  mark_dead(state, index);
  if (!INLAY_LIKELY(!needs_cleanup && state.alive[block_of(index)] != 0 && !state.is_deferring())) {
    free_slot_later(state, entity);
  } else if (std::exchange(block.taken, block.taken & others) == all_bits) {
    note_block_has_room(*block.kind, block_of(index));
  }
}

/// The entity is gone before any of its destructors runs, so they find a whole world.
INLAY_NOINLINE void erase_and_dispose(State& state, Entity entity) {
  const std::uint32_t index = entity.index();
  const std::span segments = state.blocks[block_of(index)].segments();
  make_room(state.detached_values, segments.size());
  const DeferralScope deferral(state);
  const std::size_t first = state.detached_values.size();
  for (Page* page : segments) {
    Word& present = page->present[segment_of(index)];
    Column& column = *page->column;
    if (!has_bit(present, index)) continue;
    if (column.trivially_removable && !column.poisons &&
        !has_bit(page->pooled, segment_of(index))) {
      if ((present &= ~bit_at(index)) == 0) state.defer_cleanup(block_of(index));
      page->versions.dirty[segment_of(index)] = true;
    } else {
      DetachedValue& detached = state.detached_values.emplace_back();
      detached.column = &column;
      detached.place = column.extract(index);
    }
  }
  mark_dead(state, index);
  free_slot_later(state, entity);
  while (state.detached_values.size() > first) {
    Column& column = *state.detached_values.back().column;
    const Place place = state.detached_values.back().place;
    state.detached_values.pop_back();
    column.dispose(place);
  }
}

void erase_entity(State& state, Entity entity) {
  if (state.observers.depth != 0) cancel_dispatches(state, entity, nullptr);
  for (const Page* page : state.blocks[block_of(entity.index())].segments()) {
    const Column& column = *page->column;
    if (column.trivially_removable) continue;
    if (!column.type.bitwise || !column.followers.empty()) return erase_and_dispose(state, entity);
    const std::uint32_t index = entity.index();
    column.tell_presence(block_of(index), page->present[segment_of(index)] & bit_at(index));
  }
  erase_trivially(state, entity);
}

bool has_on_leave(const State& state, std::uint32_t index) noexcept {
  if (!state.has_on_leave) return false;
  for (const Page* page : state.blocks[block_of(index)].segments()) {
    if (has_bit(page->present[segment_of(index)], index) && page->column->type.on_leave != nullptr)
      return true;
  }
  return false;
}

INLAY_NOINLINE void run_on_leave(State& state, Entity entity) {
  // By position and deferring, because on_leave may empty this block's segments, or open more.
  const DeferralScope deferral(state);
  const std::uint32_t block = block_of(entity.index());
  for (std::uint32_t i = 0; i < state.blocks[block].segment_count; ++i) {
    const Page& page = *state.blocks[block].segments()[i];
    if (!has_bit(page.present[block & 63], entity.index())) continue;
    if (const auto hook = page.column->type.on_leave) hook(*state.owner, entity);
  }
}

void destroy_one(State& state, Entity entity, FirstFailure& failure) {
  if (!state.observers.all.empty()) announce_destroy(state, entity, failure);
  // Deleting an observer that disconnected itself runs the destructors of what it captured.
  if (!state.is_alive(entity)) return;
  if (has_on_leave(state, entity.index())) run_on_leave(state, entity);
  if (state.is_alive(entity)) erase_entity(state, entity);
}

/// The entities that an on_leave queues for destruction go next, depth first and in index order. It
/// uses no recursion, so a hierarchy may be of any depth.
INLAY_NOINLINE bool destroy_slowly(State& state, Entity entity) {
  if (state.observers.depth != 0 && is_leaving(state, entity, nullptr)) return false;
  if (state.observers.all.empty() && !state.has_on_leave) {
    erase_entity(state, entity);
    return true;
  }
  std::vector<Entity>& destruction_queue = state.destruction_queue;
  const std::size_t first = destruction_queue.size();
  const OnExit finish([&] { destruction_queue.resize(first); });
  FirstFailure failure;
  destroy_one(state, entity, failure);
  for (std::size_t sorted = first; destruction_queue.size() > first;) {
    if (destruction_queue.size() - sorted > 1) {
      std::sort(destruction_queue.begin() + static_cast<std::ptrdiff_t>(sorted),
                destruction_queue.end(), std::greater());
    }
    const Entity next = destruction_queue.back();
    destruction_queue.pop_back();
    sorted = destruction_queue.size();
    if (!state.is_alive(next) || is_leaving(state, next, nullptr)) continue;
    destroy_one(state, next, failure);
  }
  failure.rethrow();
  return true;
}

/// Calls `visit(entity)` for the living entities of the blocks that `wanted` accepts.
template <class Wanted, class Visit>
void visit_living(State& state, Wanted wanted, Visit visit) {
  for (std::uint32_t block = 0; block < state.slot_count >> 6; ++block) {
    if (!wanted(state.blocks[block])) continue;
    for (const std::uint32_t slot : SetBits(state.alive[block])) {
      if (has_bit(state.alive[block], slot)) visit(state.entity_at(block << 6 | slot));
    }
  }
}

bool has_destructors(const Block& block) noexcept {
  for (const Page* page : block.segments()) {
    if (page->column->type.destroy != nullptr) return true;
  }
  return false;
}

}  // namespace

void queue_destruction(Storage& storage, Entity entity) {
  state_of(storage).destruction_queue.push_back(entity);
}

void erase_unannounced(World& world, Entity entity) { erase_entity(state_of(world), entity); }

void destroy_contents(State& state) noexcept {
  // A destructor may add more.
  for (bool found = true; found;) {
    found = false;
    visit_living(state, has_destructors, [&](Entity entity) {
      destroy_slowly(state, entity);
      found = true;
    });
    found = found || remove_latest_resource(state);
  }
}

}  // namespace detail

bool World::destroy(Entity entity) {
  using namespace detail;
  State& state = state_of(*storage_);
  if (!INLAY_LIKELY(state.is_alive(entity, state.writable_slots))) {
    if (state.locked) fail_locked(state, "destroy");
    return false;
  }
  const Block& block = state.blocks[block_of(entity.index())];
  if (!INLAY_LIKELY((block.slow_count | state.destroy_observers | state.observers.depth) == 0)) {
    return destroy_slowly(state, entity);
  }
  erase_trivially(state, entity);
  return true;
}

void World::clear() {
  using namespace detail;
  State& state = state_of(*storage_);
  require_idle(state, "clear");
  const OnExit discard_commands([&] { ++state.resets; });
  // Observers may spawn, and what they spawn goes too, unless they never stop.
  const std::size_t budget = 16 * state.size + 4096;
  std::size_t destroyed = 0;
  FirstFailure failure;
  while (state.size > 0 && destroyed <= budget) {
    visit_living(
        state, [&](const Block&) { return destroyed <= budget; },
        [&](Entity entity) {
          failure.attempt([&] { state.owner->destroy(entity); });
          ++destroyed;
        });
  }
  failure.rethrow();
  if (state.size > 0) {
    fail("clear: observers keep spawning entities as others are destroyed. Disconnect them first.");
  }
}

}  // namespace inlay
