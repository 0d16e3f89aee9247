// The values of types that are made at run time.
#pragma once

#include "reflect/registry.hpp"

namespace inlay::detail {

/// A vector or an optional.
struct DefinedList {
  void* items = nullptr;
  std::size_t count = 0;
};

/// Gives a record, array, list or optional, whose layout and parts are set, its operations and its
/// TypeInfo. Every part has a copyable TypeInfo and a default value.
void finish_defined(Shape& shape);

}  // namespace inlay::detail
