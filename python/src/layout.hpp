// A component as the columns of a table.
#pragma once

#include <inlay/reflect.hpp>

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

namespace inlay::python {

/// A field's name, or a position in an array.
using PathStep = std::variant<std::string, std::size_t>;

/// A part of a component that makes one column: a number, a handle, or whatever has no fixed size.
/// Structs and arrays are taken apart into their leaves.
struct Leaf {
  /// From the component.
  std::vector<PathStep> path;
  const Type* type = nullptr;

  /// What lies at `offset` in the component. That is the leaf itself, unless it is inside a type
  /// described with `as`. Then it is the outermost such type, and the leaf can only be reached
  /// through its Value, by the last `steps_inside` steps of the path.
  const Type* holder = nullptr;
  std::size_t offset = 0;
  std::size_t steps_inside = 0;

  /// Whether NumPy has a type with the same bytes.
  [[nodiscard]] bool is_number() const noexcept {
    return type->form() <= Form::enumeration || type->form() == Form::entity;
  }
  [[nodiscard]] bool is_in_place() const noexcept { return holder == type; }
};

/// In the order of the fields. A tag has none.
std::vector<Leaf> leaves_of(const Type& component);

/// NumPy's name for the leaf's type, such as "f4", or "O" for objects.
std::string dtype_of(const Leaf& leaf);

/// Such as "Body.corners[2].x".
std::string path_text(const Type& component, const Leaf& leaf);

/// The leaf's part of its holder's value.
Value& part_of(Value& holder, const Leaf& leaf);

}  // namespace inlay::python
