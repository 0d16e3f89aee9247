// Copies from one world into a WorldBuilder, keeping the handles.
#pragma once

#include "io/world_builder.hpp"

namespace inlay::detail {

/// By block: the slots that stay alive. Empty for all.
using SlotMask = std::vector<Word>;

/// The builder has the kinds of `contents`, in the same order.
Result<void> copy_slots(const Storage& from, const Contents& contents, const SlotMask& mask,
                        WorldBuilder& to);

/// Copies the values of the builder's living entities, between tables of the same layout.
Result<void> copy_values(const Table& from, WorldBuilder& to, std::size_t table);
Result<void> copy_resource(const Table& from, WorldBuilder& to, std::size_t table);

/// The world that SaveOptions::only describes.
Result<std::unique_ptr<World>> part_of_world(const World& world, const Registry& registry,
                                             const std::vector<Entity>& entities);

}  // namespace inlay::detail
