#pragma once

#include <inlay/reflect/schema.hpp>

namespace inlay::detail {

/// What the names of the library's own types start with.
inline constexpr std::string_view own_prefix = "inlay::";

/// Describes the primitives, and all that the library itself keeps in a world. Saves hold these
/// names and fields, so a change to one is a change to the format.
void add_own_types(Schema& schema);

}  // namespace inlay::detail
