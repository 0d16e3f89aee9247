#pragma once

#include "schedule/order.hpp"

namespace inlay::detail {

/// In Graphviz's language. An edge that follows from the others is left out.
std::string draw_graph(std::string_view name, const Roster& roster,
                       const std::vector<Stage>& stages);

}  // namespace inlay::detail
