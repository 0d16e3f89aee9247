// Turns a hand-built Shape into a working type, for Schema::define and for the types that a save
// describes. Fill in its form and parts, then call lay_out_defined and finish_defined.
#pragma once

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

/// Sets the size and alignment of a record, array, container or variant, and a record's offsets.
/// The parts that lie in place have theirs.
void lay_out_defined(Shape& shape) noexcept;

/// Gives a shape that is laid out its operations and its TypeInfo. Every part has a default value
/// and can be copied, and those that lie in place have their TypeInfo. A set or a map keeps its
/// entries as they are given, unsorted and unchecked.
void finish_defined(Shape& shape);

}  // namespace inlay::detail
