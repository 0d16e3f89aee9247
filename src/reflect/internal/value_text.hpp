// The text that users type and read: values, in the form that Property::text describes, and paths
// into them. A path is a series of steps, each a field's name or a position or key in brackets.
#pragma once

#include <span>

#include "reflect/internal/assign.hpp"
#include "reflect/internal/open_proxies.hpp"

namespace inlay::detail {

/// A string that is the whole value has no quotes unless it is `nested`.
std::string text_of(const Shape& shape, const void* value, bool nested = false);

/// Finds the lists and records in `text`, and leaves each scalar as a string, for `assign`.
Result<Value> parse_text(const Shape& shape, std::string_view text, bool nested = false);

/// `a.b[2]` gives "a", "b" and "[2]". A path has at most 64 steps.
Result<std::vector<std::string>> split_steps(std::string_view path);

std::string join_steps(std::span<const std::string> steps);

/// The steps to each part of a value, and those parts' types.
std::vector<std::pair<std::string, const Shape*>> steps_from(const Shape& shape, const void* value);
std::size_t count_steps(const Shape& shape, const void* value);

/// `zero_filled` is set if the place is part of a value that no constructor has built.
using Arrival = Function<Outcome(const Shape& shape, void* value, ZeroFilled* zero_filled)>;

/// Follows the steps, putting each in its usual spelling, and calls `arrive` at their end. If it
/// `writes`, custom values on the way take the change, and set elements are refused.
Outcome follow(const Shape& shape, void* value, std::span<std::string> steps, bool writes,
               const Arrival& arrive);

/// The same for one of several writes to a value. The custom values on the way take the change when
/// `proxies` closes them. `zero_filled` is set if no constructor has built the value.
Outcome follow(const Shape& shape, void* value, std::span<std::string> steps, const Arrival& arrive,
               OpenProxies& proxies, ZeroFilled* zero_filled);

}  // namespace inlay::detail
