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
  state.ledgers[page_of(index)].written[cell_of(index)] = true;
  --state.size;
  state.restructure();
}

/// Frees a dead entity's slot, and tidies its block, as soon as nothing holds them.
INLAY_NOINLINE void free_slot_later(State& state, Entity entity) noexcept {
  Block& block = state.blocks[block_of(entity.index())];
  (entity.generation() == last_generation ? block.retired : block.held) |= bit_at(entity.index());
  state.tidy_later(block_of(entity.index()));
  state.sweep_if_due();
}

/// Erases a living entity, whose values need nothing but their bits cleared.
INLAY_INLINE void erase_quietly(State& state, Entity entity) noexcept {
  const std::uint32_t index = entity.index();
  Block& block = state.blocks[block_of(index)];
  // Which cells hold the entity is hard to predict, so all are treated as if they did.
  const Word others = ~bit_at(index);
  bool needs_tidying = entity.generation() == last_generation;
  for (Page* page : block.cells()) {
    needs_tidying |= (page->present[cell_of(index)] &= others) == 0;
    page->ledger.written[cell_of(index)] = true;
  }
  mark_dead(state, index);
  if (!INLAY_LIKELY(!needs_tidying && state.alive[block_of(index)] != 0 && !state.is_holding())) {
    free_slot_later(state, entity);
  } else if (std::exchange(block.closed, block.closed & others) == all_bits) {
    note_block_has_room(*block.kind, block_of(index));
  }
}

/// The entity is gone before any of its destructors runs, so they find a whole world.
void erase_entity(State& state, Entity entity) {
  const std::uint32_t index = entity.index();
  const std::span cells = state.blocks[block_of(index)].cells();
  if (state.observers.depth != 0) cancel_notices(state, entity, nullptr);
  if (std::ranges::all_of(cells, [](const Page* page) { return page->column->goes_quietly; })) {
    return erase_quietly(state, entity);
  }
  make_room(state.loose, cells.size());
  const Pin pin(state);
  const std::size_t first = state.loose.size();
  for (const Page* page : cells) {
    if (has_bit(page->present[cell_of(index)], index)) {
      state.loose.push_back({page->column, page->column->unlink(index)});
    }
  }
  mark_dead(state, index);
  free_slot_later(state, entity);
  while (state.loose.size() > first) {
    const Loose last = state.loose.back();
    state.loose.pop_back();
    last.column->dispose(last.value);
  }
}

void run_hooks(State& state, Entity entity) {
  // By position and under a pin, because a hook may empty this block's cells, or open more.
  const Pin pin(state);
  const std::uint32_t block = block_of(entity.index());
  for (std::uint32_t i = 0; i < state.blocks[block].cell_count; ++i) {
    const Page& page = *state.blocks[block].cells()[i];
    if (!has_bit(page.present[block & 63], entity.index())) continue;
    if (const auto hook = page.column->type.on_leave) hook(*state.owner, entity);
  }
}

void destroy_one(State& state, Entity entity, FirstFailure& failure) {
  announce_destroy(state, entity, failure);
  // Deleting an observer that disconnected itself runs the destructors of what it captured.
  if (!state.is_alive(entity)) return;
  run_hooks(state, entity);
  if (state.is_alive(entity)) erase_entity(state, entity);
}

/// What the hooks doom goes next, depth first and in index order, with no recursion.
INLAY_NOINLINE bool destroy_slowly(State& state, Entity entity) {
  if (is_leaving(state, entity, nullptr)) return false;
  std::vector<Entity>& doomed = state.doomed;
  const std::size_t first = doomed.size();
  const OnExit finish([&] { doomed.resize(first); });
  FirstFailure failure;
  destroy_one(state, entity, failure);
  for (std::size_t sorted = first; doomed.size() > first;) {
    if (doomed.size() - sorted > 1) {
      std::sort(doomed.begin() + static_cast<std::ptrdiff_t>(sorted), doomed.end(), std::greater());
    }
    const Entity next = doomed.back();
    doomed.pop_back();
    sorted = doomed.size();
    if (!state.is_alive(next) || is_leaving(state, next, nullptr)) continue;
    destroy_one(state, next, failure);
  }
  failure.rethrow();
  return true;
}

/// Calls `visit(entity)` for the living entities of the blocks that `wanted` accepts.
template <class Wanted, class Visit>
void visit_living(State& state, Wanted wanted, Visit visit) {
  for (std::uint32_t block = 0; block < state.slots >> 6; ++block) {
    if (!wanted(state.blocks[block])) continue;
    for (const std::uint32_t slot : SetBits(state.alive[block])) {
      if (has_bit(state.alive[block], slot)) visit(state.entity_at(block << 6 | slot));
    }
  }
}

bool has_destructors(const Block& block) noexcept {
  for (const Page* page : block.cells()) {
    if (page->column->type.destroy != nullptr) return true;
  }
  return false;
}

}  // namespace

void doom(Storage& storage, Entity entity) { state_of(storage).doomed.push_back(entity); }

void erase_unannounced(Storage& storage, Entity entity) { erase_entity(state_of(storage), entity); }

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
  if (!INLAY_LIKELY((block.fussy_count | state.fussy_destroys) == 0)) {
    return destroy_slowly(state, entity);
  }
  erase_quietly(state, entity);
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
