// The library's one internal error type. A Problem is built where the fault is found, gains its
// path on the way out, and becomes a public Error once something knows what to call the whole.
#pragma once

#include <inlay/core/error.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace inlay::detail {

struct Problem {
  /// A sentence.
  std::string what;
  /// In a text, where that applies: a byte offset or a line, as its reader says.
  std::size_t position = 0;
  /// The part of a value that is at fault, as in ".items[2]".
  std::string path = {};
  /// Something was given twice, which a caller may choose to pass over.
  bool is_duplicate = false;

  /// The same problem, as seen from one step further out.
  [[nodiscard]] Problem within(std::string_view step) const {
    return {what, position, std::string(step) + path, is_duplicate};
  }

  /// As in "Inventory.items[2]: it is empty."
  [[nodiscard]] std::string text(std::string_view whole) const {
    return std::string(whole) + path + ": " + what;
  }
  [[nodiscard]] Error error(std::string_view whole) const { return Error(text(whole)); }
};

/// Empty if all went well.
using Outcome = std::optional<Problem>;

}  // namespace inlay::detail
