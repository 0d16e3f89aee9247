// The names of an enum's values, and the combinations of those that are flags.
//
// "Bits" are an enum's value as an unsigned number of the enum's own width.
#pragma once

#include <inlay/reflect/detail/shape.hpp>

#include <optional>
#include <string>

namespace inlay::detail {

/// Cuts a number down to the enum's width.
std::uint64_t enum_bits(const Shape& shape, std::int64_t number) noexcept;
std::uint64_t enum_bits(const Shape& shape, const Value& number);

/// By name or alias. Letter case is ignored where that is unambiguous. Null if there is none.
const Enumerator* find_enumerator(const Shape& shape, std::string_view name) noexcept;
const Enumerator* enumerator_with(const Shape& shape, std::uint64_t bits) noexcept;

/// The bits that have a name each.
std::uint64_t flag_bits(const Shape& shape) noexcept;

/// Whether every name is zero, one bit, a combination of named bits, or a mask over all of them.
bool could_be_flags(const Shape& shape) noexcept;
/// The same, unless the values count up as those of an ordinary enum do.
bool looks_like_flags(const Shape& shape) noexcept;
inline bool is_flags(const Shape& shape) noexcept {
  return shape.declares_flags || looks_like_flags(shape);
}

/// Whether it is a named value or a combination of flags. An enum with no names takes any.
bool is_meaningful(const Shape& shape, std::uint64_t bits) noexcept;

/// For a number with no name: `fire|frost`, or the bare number if that is meaningful, or else a
/// cast such as `Ore(7)`.
std::string unnamed_text(const Shape& shape, const Value& number);

/// The bits of a name, or of flags joined by `|`.
std::optional<std::uint64_t> parse_names(const Shape& shape, std::string_view text);
/// What stands between the parentheses of a cast.
std::optional<std::string_view> cast_operand(const Shape& shape, std::string_view text);

}  // namespace inlay::detail
