// World::reserve: allocates ahead for spawns, without changing which slots they take.

#include <algorithm>

#include "core/placement.hpp"

namespace inlay::detail {
namespace {

void append_members(const BlockSet& set, std::vector<std::uint32_t>& blocks) {
  set.each([&](std::uint32_t block) { blocks.push_back(block); });
}

/// The `count` blocks that new kinds will take first.
std::vector<std::uint32_t> next_empty_blocks(State& state, std::size_t count) {
  std::vector<std::uint32_t> blocks;
  append_members(state.empty_blocks, blocks);
  if (blocks.size() < count) {
    state.grow_to(state.page_count() + (count - blocks.size() + 63) / 64);
    blocks.clear();
    append_members(state.empty_blocks, blocks);
  }
  blocks.resize(count);
  return blocks;
}

}  // namespace

void allocate_reserved(State& state) {
  std::size_t reserved = 0;
  for (const auto& [hash, plan] : state.plans) reserved += plan.reserved_blocks;
  const std::vector<std::uint32_t> empty = next_empty_blocks(state, reserved);

  std::unordered_map<Column*, std::size_t> segments_needed;
  std::size_t most_columns = 0;
  for (const auto& [hash, plan] : state.plans) {
    if (plan.reserved_blocks == 0) continue;
    prepare_for_many_blocks(state, *plan.kind);
    // Which plan gets which empty block depends on the order of the spawns.
    std::vector<std::uint32_t> blocks = empty;
    append_members(plan.kind->with_room, blocks);
    const auto width = static_cast<std::uint32_t>(plan.columns.size());
    most_columns = std::max(most_columns, plan.columns.size());
    for (const std::uint32_t block : blocks) {
      state.reserve_segments(state.blocks[block], state.blocks[block].segment_count + width);
      for (ColumnHead* head : plan.columns) column_of(*head).ensure_page(block >> 6);
    }
    for (ColumnHead* head : plan.columns) {
      segments_needed[&column_of(*head)] += plan.reserved_blocks + blocks.size() - empty.size();
    }
  }

  for (const auto& [column, segments] : segments_needed) {
    if (column->type.indirect) {
      column->singles.reserve(64 * segments);
      column->pointer_lists.reserve(segments);
    } else if (!column->type.tag) {
      column->arrays.reserve(segments);
    }
  }
  make_room(state.claims, 1);
  make_room(state.detached_values, most_columns);
}

}  // namespace inlay::detail
