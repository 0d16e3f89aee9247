#pragma once

#include "reflect/internal/auxiliary.hpp"

namespace inlay::detail {

/// The shape of a type that can be an event. Otherwise it throws, in the name of `call`.
const Shape& event_shape(const Type& type, const char* call);

}  // namespace inlay::detail
