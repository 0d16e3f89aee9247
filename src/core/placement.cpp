#include "core/placement.hpp"

#include <algorithm>
#include <functional>

namespace inlay::detail {
namespace {

bool counts_in_kinds(const Column& column) noexcept {
  return !column.type.transient && !same_type(column.type, type_info<Name>);
}

Word lowest_bits(Word word, std::size_t count) noexcept {
  if (count >= 64) return word;
  Word rest = word;
  for (; count > 0 && rest != 0; --count) rest = without_lowest_bit(rest);
  return word & ~rest;
}

}  // namespace

KindRecord& kind_of(State& state, std::span<ColumnHead* const> columns) {
  std::vector<Column*> members;
  for (ColumnHead* head : columns) {
    if (counts_in_kinds(column_of(*head))) members.push_back(&column_of(*head));
  }
  std::ranges::sort(members, std::less<>());
  std::uint64_t hash = 0;
  for (const Column* member : members) hash = mix_hash(hash, member->type.name_hash);
  for (auto [at, end] = state.kinds_by_hash.equal_range(hash); at != end; ++at) {
    if (at->second->columns == members) return *at->second;
  }

  auto kind = std::make_unique<KindRecord>();
  kind->id = static_cast<std::uint32_t>(state.kinds.size());
  kind->columns = std::move(members);
  make_room(state.kinds, 1);
  state.kinds_by_hash.emplace(hash, kind.get());
  return *state.kinds.emplace_back(std::move(kind));
}

std::uint32_t first_empty_block(State& state) {
  const std::uint32_t block = state.empty_blocks.lowest();
  if (block != no_block) return block;
  state.grow_to(std::size_t{state.page_count()} + 1);
  return (state.page_count() - 1) << 6;
}

void prepare_for_many_blocks(State& state, KindRecord& kind) {
  if (kind.has_many_blocks) return;
  kind.with_room.reserve_pages(state.page_capacity);
  if (kind.first_with_room != no_block) kind.with_room.insert(kind.first_with_room);
  kind.has_many_blocks = true;
}

void prepare_for_block(State& state, KindRecord* kind, std::uint32_t block) {
  if (kind == nullptr) return;
  if (kind->only_block == no_block) kind->only_block = block;
  if (kind->only_block != block) prepare_for_many_blocks(state, *kind);
}

void give_block(State& state, Plan& plan, std::uint32_t block) {
  prepare_for_block(state, plan.kind, block);
  state.empty_blocks.erase(block);
  state.blocks[block].kind = plan.kind;
  note_block_has_room(*plan.kind, block);
  if (plan.reserved_blocks > 0) --plan.reserved_blocks;
}

Claim claim_slots(State& state, Plan& plan, std::size_t count) {
  KindRecord& kind = *plan.kind;
  if (kind.first_with_room == no_block) give_block(state, plan, first_empty_block(state));
  const std::uint32_t block = kind.first_with_room;
  Word& taken = state.blocks[block].taken;
  const Word slots = lowest_bits(~taken, count);
  taken |= slots;
  if (taken == all_bits) note_block_full(kind, block);
  return {block, slots};
}

void note_block_full(KindRecord& kind, std::uint32_t block) noexcept {
  if (kind.has_many_blocks) kind.with_room.erase(block);
  if (kind.first_with_room == block) kind.first_with_room = kind.with_room.lowest(block);
}

void reclassify_block(State& state, std::uint32_t block) noexcept {
  Block& record = state.blocks[block];
  if (record.kind == nullptr) return;
  if (record.taken == record.retired) {
    record.kind->only_block = no_block;
    note_block_full(*std::exchange(record.kind, nullptr), block);
    if (record.retired != all_bits) state.empty_blocks.insert(block);
  } else if (record.taken != all_bits) {
    note_block_has_room(*record.kind, block);
  }
}

void overwrite_block(State& state, std::uint32_t block, KindRecord* kind, Word alive,
                     const std::uint32_t* generations) noexcept {
  Block& record = state.blocks[block];
  if (record.kind != nullptr) note_block_full(*record.kind, block);
  state.size = state.size - count_bits(state.alive[block]) + count_bits(alive);
  state.alive[block] = alive;
  std::copy_n(generations, 64, state.generations + (block << 6));
  state.entity_versions[block >> 6].dirty[block & 63] = true;
  state.restructure();

  std::uint32_t spent = 0;
  for (std::size_t slot = 0; slot < 64; ++slot) spent |= generations[slot] == last_generation;
  record.retired = 0;
  for (const std::uint32_t slot : SetBits(spent != 0 ? ~alive : 0)) {
    if (generations[slot] == last_generation) record.retired |= bit_at(slot);
  }
  record.taken = alive | record.retired;
  record.kind = kind;
  if (kind == nullptr && record.retired != all_bits) {
    state.empty_blocks.insert(block);
  } else {
    state.empty_blocks.erase(block);
    reclassify_block(state, block);
  }
}

void close_empty_segments(State& state, std::uint32_t block) noexcept {
  const Block& record = state.blocks[block];
  for (std::uint32_t i = record.segment_count; i-- > 0;) {
    const Page& page = *record.segments()[i];
    if (page.present[block & 63] == 0) {
      page.column->destroy(page.column->detach(block));
    } else if (has_bit(page.unpooling, block)) {
      page.column->try_to_unpool(block);
    }
  }
}

}  // namespace inlay::detail
