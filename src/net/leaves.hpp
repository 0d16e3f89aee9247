// A type flattened into a list of leaves, which hold a protocol's settings for each floating-point
// number. The Codec encodes a value by them, and `interpolate` blends two.
#pragma once

#include <algorithm>
#include <span>

#include "reflect/internal/walk.hpp"

namespace inlay::detail {

/// A part that lies at a fixed offset, and is neither a struct nor a short array.
struct Leaf {
  std::string path;
  const Shape* shape = nullptr;
  std::size_t offset = 0;

  // For a floating-point number. It is quantised if it has bits.
  unsigned bits = 0;
  double low = 0;
  double high = 0;
  double step = 0;
  double period = 0;
  /// This leaf and the next three are a rotation.
  bool starts_quaternion = false;
  bool is_in_map = false;

  /// A container or a custom type that occurs within itself has the parts of the outer one.
  bool recurs = false;
  /// Whether some number among `parts` is quantised.
  bool has_quantised_parts = false;
  /// If there are floating-point numbers within it: the leaves of a container's element, of a map's
  /// value, or of the type that a custom type is read as. A variant has one for each alternative,
  /// whose own parts are that alternative's leaves.
  std::vector<Leaf> parts = {};

  [[nodiscard]] void* in(const void* whole) const noexcept {
    return const_cast<char*>(static_cast<const char*>(whole)) + offset;
  }
  /// Those of each element, or of a variant that holds this alternative.
  [[nodiscard]] std::span<const Leaf> parts_for(std::size_t alternative) const noexcept {
    return shape->kind == Form::variant ? parts[alternative].parts : parts;
  }
};

/// Throws if the type, or a struct that lies within it, has not been described.
std::vector<Leaf> flatten(const Shape& shape);

/// Whether `test(leaf)` is true of a leaf at any depth.
template <class Test>
bool any_leaf(std::span<const Leaf> leaves, Test test) {
  return std::ranges::any_of(
      leaves, [&](const Leaf& leaf) { return test(leaf) || any_leaf(leaf.parts, test); });
}

/// The floating-point numbers at a path, or within what it names. Throws, in the name of `call`, if
/// there are none.
std::vector<Leaf*> numbers_at(const Shape& shape, std::span<Leaf> leaves, std::string_view path,
                              const char* call);

/// Says what a type has in place of floating-point numbers.
std::string why_no_numbers(std::span<const Leaf> leaves);

}  // namespace inlay::detail
