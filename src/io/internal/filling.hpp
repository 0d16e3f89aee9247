// Makes room in a container for what a reader is about to put there, whatever the format.
#pragma once

#include <optional>
#include <string>

#include "io/internal/limits.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {

/// Why values of a container could not be read back, or nothing.
Outcome why_unfillable(const Shape& container);

/// Gives a list or an optional this many default elements, or a variant this alternative, or
/// empties a set or a map that is to get this many entries. Returns what is wrong, or nothing.
Outcome make_room_in(const Shape& container, void* place, std::uint64_t count, Budget& budget);

/// Adds one entry to a set or a map. `read(shape, place, position)` fills in the key and then the
/// value. Empty if that returns false, and otherwise whether the key was new.
template <class Read>
std::optional<bool> add_entry(const Shape& shape, void* place, Read read) {
  std::optional<Scratch> parts[2];
  for (std::size_t i = 0; i < shape.inner.size(); ++i) {
    if (!read(inner_of(shape, i), parts[i].emplace(inner_of(shape, i)).get(), i)) return {};
  }
  return shape.operations.insert(shape, place, parts[0]->get(),
                                 parts[1] ? parts[1]->get() : nullptr);
}

}  // namespace inlay::detail
