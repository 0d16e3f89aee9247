// Which slot a spawn takes: the lowest free one among its kind's blocks, or else the first of the
// lowest empty block. There is no free list. While no free is deferred, all of this follows from
// the alive bits, the generations and the blocks' kinds, so a restored world gives the same handles
// again.
#pragma once

#include "core/state.hpp"

namespace inlay::detail {

/// The kind of these columns, leaving out those that kinds ignore.
KindRecord& kind_of(State& state, std::span<ColumnHead* const> columns);

/// Grows the world if it has none.
std::uint32_t first_empty_block(State& state);

/// Allocates what a kind needs to have any number of blocks.
void prepare_for_many_blocks(State& state, KindRecord& kind);

/// Allocates what a kind, if there is one, needs to have this block too.
void prepare_for_block(State& state, KindRecord* kind, std::uint32_t block);

/// Gives an empty block to the plan's kind.
void give_block(State& state, Plan& plan, std::uint32_t block);

/// Takes the lowest free slots, at most `count`, of the kind's first block with room.
Claim claim_slots(State& state, Plan& plan, std::size_t count);

/// Lists a block under its kind or among the empty ones, after a change to its taken slots.
void reclassify_block(State& state, std::uint32_t block) noexcept;

/// Gives a block other entities. None of its slots is deferred, and the kind is prepared for it.
void overwrite_block(State& state, std::uint32_t block, KindRecord* kind, Word alive,
                     const std::uint32_t* generations) noexcept;

/// Allocates all that the spawns which World::reserve has announced will need.
void allocate_reserved(State& state);

void close_empty_segments(State& state, std::uint32_t block) noexcept;

inline void note_block_has_room(KindRecord& kind, std::uint32_t block) noexcept {
  if (kind.has_many_blocks) kind.with_room.insert(block);
  if (block < kind.first_with_room) kind.first_with_room = block;
}

}  // namespace inlay::detail
