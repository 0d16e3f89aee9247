#pragma once

#include <optional>
#include <string>

#include "reflect/walk.hpp"

namespace inlay::detail {

/// What is wrong with a value, and where in it, as in ".items[2]".
struct Problem {
  std::string where;
  std::string what;

  [[nodiscard]] Error error(const std::string& path) const {
    return Error(path + where + ": " + what);
  }
};

/// Writes `value` over a live value. After a problem, that is valid but may be partly written. With
/// `from_text`, a string stands for whatever it spells.
std::optional<Problem> assign(const Shape& shape, void* place, const Value& value, bool from_text);

}  // namespace inlay::detail
