// Values as text, in the form that Property::text describes.
#pragma once

#include "reflect/internal/walk.hpp"

namespace inlay::detail {

/// A string that is the whole value has no quotes unless it is `nested`.
std::string text_of(const Shape& shape, const void* value, bool nested = false);

/// Finds the lists and records in `text`, and leaves each scalar as a string, for `assign`.
Result<Value> parse_text(const Shape& shape, std::string_view text, bool nested = false);

}  // namespace inlay::detail
