// The writing half of core/internal/.

#include "core/internal/changes.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "core/placement.hpp"

namespace inlay::detail {

static_assert(most_slots == most_pages << 12);

void require_unlocked(const World& world, const char* call) {
  require_unlocked(state_of(world), call);
}

void require_idle(const World& world, const char* call) { require_idle(state_of(world), call); }

void require_no_loop(const World& world, const char* call) {
  require_no_loop(state_of(world), call);
}

std::pmr::memory_resource* memory_of(const World& world) noexcept {
  return &state_of(world).memory;
}

void spawn_parts(World& world, std::span<const Part> parts, std::span<Entity> born) {
  spawn_parts(state_of(world), {}, parts, born);
}

std::vector<Entity> spawn_many_parts(World& world, std::span<const Part> parts, std::size_t count) {
  return spawn_many_parts(state_of(world), {}, parts, count);
}

void* add_value(World& world, Entity entity, const Part& part, const char* call) {
  return add_value(state_of(world), entity, part, call);
}

bool remove_value(World& world, Entity entity, const TypeInfo& type) {
  return remove_value(state_of(world), entity, type);
}

void* put_resource(World& world, const Part& part, const char* call) {
  return put_resource(state_of(world), part, call);
}

bool remove_resource(World& world, const TypeInfo& type) {
  return remove_resource(state_of(world), type);
}

void import_values(World& world, std::uint32_t block, Word slots, const Part& part) {
  State& state = state_of(world);
  Column& column = column_for(state, *part.type);
  const DeferralScope deferral(state);
  state.defer_cleanup(block);
  column.open_segment(block, std::max(count_bits(slots), 1U));
  const OnExit count([&] { state.restructure(); });
  if (column.is_plain_block(block)) {
    if (!column.type.tag) column.build_runs(block, slots, part);
    column.insert_in_array(block, slots);
    return;
  }
  column.make_room_for(block, count_bits(slots));
  for (const std::uint32_t slot : SetBits(slots)) {
    column.insert(block << 6 | slot, column.build(block << 6 | slot, part).address);
  }
}

SlotCost cost_of_slots(const World& world, std::uint32_t slots) noexcept {
  const State& state = state_of(world);
  if (slots <= state.slot_count) return {};
  const std::uint64_t pages = page_of(slots - 1) + 1 - state.page_count();
  return {pages * (4096 * sizeof(std::uint32_t) + 64 * sizeof(Block) + sizeof(BlockVersions)),
          pages * (32 * state.columns.size() + 16 * state.kinds.size())};
}

void reserve_slots(World& world, std::uint32_t slots) {
  if (slots != 0) state_of(world).grow_to(std::size_t{page_of(slots - 1)} + 1);
}

void import_block(World& world, std::uint32_t block, KindView kind, Word alive,
                  const std::uint32_t* generations) {
  require_idle(world, "import_block");
  state_of(world).grow_to(std::size_t{block >> 6} + 1);
  prepare_for_block(state_of(world), kind.record(), block);
  overwrite_block(state_of(world), block, kind.record(), alive, generations);
}

void discard_links(World& world) noexcept {
  State& state = state_of(world);
  for (const auto& column : state.columns) {
    if (column->type.on_leave == nullptr) continue;
    column->blocks.each([&](std::uint32_t block) {
      for (const std::uint32_t slot : SetBits(presence(*column, block))) {
        discard_value(state, state.entity_at(index_at(block, slot)), *column);
      }
    });
  }
}

}  // namespace inlay::detail
