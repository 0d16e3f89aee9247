// Copies from one world into a WorldBuilder. The handles in values stay as they are.
#pragma once

#include "io/internal/world_builder.hpp"

namespace inlay::detail {

/// The builder has the kinds of `contents`, in the same order. Unless `only` is empty, the builder
/// gets just those blocks, side by side, and just the selected slots are alive.
Result<void> copy_slots(const World& from, const Contents& contents, const SlotSelection& only,
                        WorldBuilder& to);

/// Copies the values in some slots of a block to the block `to_block`, between tables of the same
/// layout.
Result<void> copy_block(const Table& from, SelectedSlots source, WorldBuilder& to,
                        std::size_t table, std::uint32_t to_block);

/// The same for all of a table, into a builder that has all of its world's slots.
Result<void> copy_values(const Table& from, WorldBuilder& to, std::size_t table);
Result<void> copy_resource(const Table& from, WorldBuilder& to, std::size_t table);

}  // namespace inlay::detail
