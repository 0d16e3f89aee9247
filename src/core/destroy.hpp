#pragma once

#include "core/state.hpp"

namespace inlay::detail {

/// Destroys every value that has a destructor, with no observer: components, and then resources.
void destroy_contents(State& state) noexcept;

}  // namespace inlay::detail
