// The first step of planning: turns the names in `before`, `after` and `in_set` into pairs of
// systems, so that the later steps need know nothing of names or sets.
#pragma once

#include "schedule/system_registry.hpp"

namespace inlay::detail {

/// Fills in the `sets`, `members`, `runs_before` and `runs_after` of every system and set. Throws
/// if a name is unknown, or an order contradicts the stages. A removed system's name is ignored.
void resolve_constraints(const SystemRegistry& registry);

}  // namespace inlay::detail
