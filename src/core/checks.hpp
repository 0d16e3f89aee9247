#pragma once

#include "core/state.hpp"

namespace inlay::detail {

/// Throws, in the name of `call`, if a value's own bytes have changed since the last call while its
/// block's version has not. What a value keeps on the heap is not seen.
void check_for_missed_touches(State& state, const char* call);

}  // namespace inlay::detail
