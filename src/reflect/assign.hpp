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

struct AssignRules {
  bool from_text = false;
  /// Set if the value is from an older save: renames and drops apply, an array may have grown, and
  /// no number may be rounded.
  const Evolution* evolution = nullptr;
  /// If set, it says what text stands for where a handle is expected.
  const Function<Result<Entity>(std::string_view)>* find_entity = nullptr;
};

std::optional<Problem> assign(const Shape& shape, void* place, const Value& value,
                              const AssignRules& rules);

}  // namespace inlay::detail
