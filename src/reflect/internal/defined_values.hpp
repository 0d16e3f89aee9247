// The values of types that are made at run time.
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
