// The world that SaveOptions::only describes, made at a cost that follows the chosen entities.
#pragma once

#include "io/internal/world_builder.hpp"

namespace inlay::detail {

/// A compact world that is fit only to be written: its values have the handles of the original,
/// and it lacks what `mend` would add.
struct PartialWorld {
  std::unique_ptr<WorldBuilder> builder;
  BlockGaps gaps;
};

Result<PartialWorld> part_of_world(const World& world, const Registry& registry,
                                   const std::vector<Entity>& entities);

}  // namespace inlay::detail
