#pragma once

#include <optional>
#include <string>

#include "reflect/internal/upgrade.hpp"
#include "reflect/internal/zero_filled.hpp"
#include "support/problem.hpp"

namespace inlay::detail {

/// Writes `value` over a live value. After a problem, that is valid but may be partly written. With
/// `from_text`, a string stands for whatever it spells.
Outcome assign(const Shape& shape, void* place, const Value& value, bool from_text);

struct AssignRules {
  bool from_text = false;
  /// Set if the value is from an older save: renames and drops apply, an array may have grown, and
  /// no number may be rounded.
  Upgrade* upgrade = nullptr;
  /// If set, it says what text stands for where a handle is expected.
  const Function<Result<Entity>(std::string_view)>* find_entity = nullptr;
  /// Set if the place is part of a value that no constructor has built.
  ZeroFilled* zero_filled = nullptr;
  /// An enum takes any number, and not only those that mean something.
  bool any_number = false;
};

Outcome assign(const Shape& shape, void* place, const Value& value, const AssignRules& rules);

/// The same over what build_default has just made. Without a default constructor, `value` must give
/// every field.
Outcome assign_new(const Shape& shape, void* place, const Value& value, AssignRules rules);

/// For the first field that has not been written.
Outcome find_unwritten(const ZeroFilled& value);

}  // namespace inlay::detail
