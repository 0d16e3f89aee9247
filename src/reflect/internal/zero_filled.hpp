// A trivially copyable type with no default constructor starts as zero bytes when it is read. That
// is sound only if every field is then written, since zero is not what a constructor would give it.
#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "reflect/internal/walk.hpp"

namespace inlay::detail {

/// Tracks which parts of such a value have been written. A part is whatever lies in place and is
/// neither a record nor an array.
class ZeroFilled {
 public:
  /// Whether build_default runs no constructor for this type.
  static bool applies_to(const Shape& shape) noexcept {
    return shape.operations.construct == nullptr &&
           (shape.kind != Form::array || applies_to(inner_of(shape)));
  }

  ZeroFilled(const Shape& shape, const void* value) noexcept : shape_(shape), value_(value) {}

  /// Notes that a part is about to be written. True if it is still zero bytes.
  bool claim(const void* part) { return written_.insert(part).second; }

  /// The path to the first part that has not been written, such as ".scale".
  [[nodiscard]] std::optional<std::string> first_missing() const {
    return first_missing(shape_, value_);
  }

 private:
  [[nodiscard]] std::optional<std::string> first_missing(const Shape& shape,
                                                         const void* value) const {
    if (shape.kind != Form::record && shape.kind != Form::array) {
      return written_.contains(value) ? std::nullopt : std::optional(std::string());
    }
    for (const Field& field : shape.members) {
      const auto path = first_missing(shape_of(*field.type), field_of(field, value));
      if (path) return '.' + field.name + *path;
    }
    for (std::size_t i = 0; i < shape.extent; ++i) {
      const auto path = first_missing(inner_of(shape), element_of(shape, value, i));
      if (path) return '[' + std::to_string(i) + ']' + *path;
    }
    return std::nullopt;
  }

  const Shape& shape_;
  const void* value_;
  std::unordered_set<const void*> written_;
};

}  // namespace inlay::detail
