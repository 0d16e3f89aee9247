// Writes a Value into a value of any type: the source for `fill` that editors, blueprints and
// migrations use. Unlike the other sources, a Value may leave fields out, and may hold text that is
// still to be parsed.
#pragma once

#include "reflect/internal/fill.hpp"
#include "reflect/internal/upgrade.hpp"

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
};

Outcome assign(const Shape& shape, void* place, const Value& value, const AssignRules& rules);

/// The same over what build_default has just made, or over a Draft, whose parts are then in the
/// rules. Without a default constructor, `value` must give every field.
Outcome assign_new(const Shape& shape, void* place, const Value& value, AssignRules rules);

}  // namespace inlay::detail
