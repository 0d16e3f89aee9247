// Reads, writes and prints the values that have no parts: numbers, bool, enums, strings and
// handles. These are the leaves of `walk` and of `fill`.
#pragma once

#include <inlay/reflect/detail/shape.hpp>

#include <charconv>
#include <cstring>
#include <optional>
#include <string>

#include "support/problem.hpp"

namespace inlay::detail {

inline bool is_scalar(const Shape& shape) noexcept { return shape.kind <= Form::entity; }

// A field of a packed struct may lie at any address, so numbers and handles are copied as bytes.

template <class T>
T load_unaligned(const void* place) noexcept {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void store_unaligned(void* place, T value) noexcept {
  std::memcpy(place, &value, sizeof value);
}

/// An f32 or an f64.
inline double load_floating(const Shape& shape, const void* place) noexcept {
  return shape.bytes == 4 ? static_cast<double>(load_unaligned<float>(place))
                          : load_unaligned<double>(place);
}

template <class Number>
void store_floating(const Shape& shape, void* place, Number number) noexcept {
  shape.bytes == 4 ? store_unaligned(place, static_cast<float>(number))
                   : store_unaligned(place, static_cast<double>(number));
}

/// "bool", "i8" to "u64", "f32", "f64", "string" or "Entity", for any scalar but an enum.
std::string primitive_name(const Shape& shape);
bool is_primitive_name(std::string_view name) noexcept;

/// The shortest text that reads back as the same number, in any locale.
template <class Number, class... Base>
std::string number_text(Number number, Base... base) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, number, base...).ptr};
}

/// The bits of a whole number in this range. A floating-point number counts if it is whole.
std::optional<std::uint64_t> integer_in(const Value& value, std::int64_t lowest,
                                        std::uint64_t highest) noexcept;
std::optional<double> floating_in(const Value& value) noexcept;

/// The text of a floating-point number that is not finite: "inf", "-inf", "nan", or "nan:" and its
/// bits.
std::string non_finite_text(const Shape& shape, const void* value);
/// Reads what non_finite_text writes, in any letter case, or a decimal number.
/// False if it is neither, or does not fit.
bool parse_floating(const Shape& shape, void* place, std::string_view text);

Value read_scalar(const Shape& shape, const void* value);

/// The start of a Value's text, for a message.
std::string summary_of(const Value& value);

/// What a scalar takes, for a message.
std::string expectation_of(const Shape& shape);

/// As Property::text shows it. A string has no quotes.
std::string scalar_text(const Shape& shape, const void* value);

/// Returns what is wrong with `value`, or else writes it and returns nothing. With `from_text`, a
/// string stands for whatever it spells.
Outcome write_scalar(const Shape& shape, void* place, const Value& value, bool from_text);

}  // namespace inlay::detail
