#pragma once

#include "io/internal/tables.hpp"

namespace inlay::detail {

/// Makes a world that has only its tables whole: the lists of children and of links' sources. It
/// takes the order of those as a hint, so that a save edited by hand need not keep it right. Fails
/// on a cycle, a link to nothing, or a queue whose positions do not fit.
Result<void> mend(World& world, const std::vector<Table>& tables);

}  // namespace inlay::detail
