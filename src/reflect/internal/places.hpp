// The places in a type: every field and element that a value of it can have, at any depth.
#pragma once

#include "reflect/internal/registry.hpp"

namespace inlay::detail {

struct TypePlace {
  /// As in "Inventory.items[].icon".
  std::string path;
  const Shape* type = nullptr;
  /// The innermost struct on the path, and its field. Null if there is none.
  const Shape* owner = nullptr;
  const Field* field = nullptr;
};

/// In order, starting with the type itself. A struct that occurs twice is entered only once.
std::vector<TypePlace> places_in(const Shape& root);

/// The type as a user would write it in C++.
std::string source_name(const Shape& shape);

/// The call that gives the type's TypeBuilder, as in `schema.add<game::Enemy>("Enemy")`.
std::string add_call(const Shape& shape);

/// What to write for a place whose type has not been described.
std::string advice_for(const TypePlace& place);

}  // namespace inlay::detail
