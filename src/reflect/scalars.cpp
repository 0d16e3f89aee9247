#include "reflect/internal/scalars.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "reflect/internal/enums.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/registry.hpp"

namespace inlay::detail {
namespace {

// A conversion between float and double may change a NaN's bits, so these move them by hand.

constexpr int extra_fraction_bits = 29;
constexpr std::uint32_t float_fraction = 0x7fffff;

double widen_exactly(float number) noexcept {
  if (!std::isnan(number)) return static_cast<double>(number);
  const std::uint64_t bits = std::bit_cast<std::uint32_t>(number);
  return std::bit_cast<double>(bits >> 31 << 63 | std::uint64_t{0x7ff} << 52 |
                               (bits & float_fraction) << extra_fraction_bits);
}

float narrow_exactly(double number) noexcept {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const auto fraction = static_cast<std::uint32_t>(bits >> extra_fraction_bits) & float_fraction;
  if (!std::isnan(number) || fraction == 0) return static_cast<float>(number);
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits >> 63 << 31) | 0xffU << 23 |
                              fraction);
}

template <class Float, class Bits>
std::string non_finite_text_as(const void* value) {
  const auto number = load_unaligned<Float>(value);
  if (!std::isnan(number)) return number < 0 ? "-inf" : "inf";
  const auto bits = load_unaligned<Bits>(value);
  if (bits == std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN())) return "nan";
  return "nan:" + number_text(bits, 16);
}

template <class Float, class Bits>
bool parse_floating_as(void* place, std::string_view text) {
  constexpr std::string_view prefix = "nan:";
  const bool has_bits = text.starts_with(prefix);
  const std::optional<Float> number =
      has_bits ? std::bit_cast<Float>(parse_whole<Bits>(text.substr(prefix.size()), 16).value_or(0))
               : parse_whole<Float>(text);
  if (!number || (has_bits && !std::isnan(*number))) return false;
  // Some versions of from_chars drop the sign of a NaN.
  store_unaligned(place, text.starts_with('-') ? std::copysign(*number, Float{-1}) : *number);
  return true;
}

/// Calls `use` with a zero of the integer type that `shape` is. A bool or an enum is unsigned.
template <class Use>
auto with_integer(const Shape& shape, Use use) {
  const bool is_signed = shape.kind == Form::signed_integer;
  switch (shape.bytes) {
    case 1:
      return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
    case 2:
      return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
    case 4:
      return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
    default:
      return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
  }
}

Value read_integer(const Shape& shape, const void* place) {
  return with_integer(shape, [&]<class T>(T) { return Value(load_unaligned<T>(place)); });
}

void write_integer(const Shape& shape, void* place, std::uint64_t bits) {
  with_integer(shape, [&]<class T>(T) { store_unaligned(place, static_cast<T>(bits)); });
}

std::pair<std::int64_t, std::uint64_t> range_of(const Shape& shape) {
  // An enum may be based on bool.
  if (shape.kind == Form::boolean) return {0, 1};
  return with_integer(shape, []<class T>(T) -> std::pair<std::int64_t, std::uint64_t> {
    return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  });
}

std::string_view without_plus(std::string_view text) noexcept {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

/// Null unless all of `text` is one number that fits.
template <class Number>
Value parse_number(std::string_view text) {
  const std::optional<Number> number = parse_whole<Number>(without_plus(text));
  return number ? Value(*number) : Value();
}

Value parse_integer(std::string_view text) {
  return text.starts_with('-') ? parse_number<std::int64_t>(text)
                               : parse_number<std::uint64_t>(text);
}

/// What `text` spells for this shape, or null.
Value parse_scalar(const Shape& shape, std::string_view untrimmed) {
  std::string text(trimmed(untrimmed));
  switch (shape.kind) {
    case Form::boolean:
      if (equal_ignoring_case(text, "true") || text == "1") return true;
      return equal_ignoring_case(text, "false") || text == "0" ? Value(false) : Value();
    case Form::real: {
      std::ranges::replace(text, ',', '.');
      double room = 0;
      return parse_floating(shape, &room, without_plus(text)) ? read_scalar(shape, &room) : Value();
    }
    case Form::enumeration: {
      const Value number = parse_integer(text);
      return number.is_null() || find_enumerator(shape, text) != nullptr ? Value(text) : number;
    }
    case Form::entity: {
      const std::optional<Entity> entity = parse_entity(text);
      return entity ? Value(*entity) : Value();
    }
    default:
      return parse_integer(text);
  }
}

/// The bits that `value` stands for in an enum.
std::optional<std::uint64_t> enum_in(const Shape& shape, const Value& value) {
  const auto [lowest, highest] = range_of(inner_of(shape));
  if (const auto* const text = value.get_if<std::string>()) {
    const std::optional<std::string_view> operand = cast_operand(shape, *text);
    return operand ? integer_in(parse_integer(*operand), lowest, highest)
                   : parse_names(shape, *text);
  }
  const std::optional<std::uint64_t> bits = integer_in(value, lowest, highest);
  return bits && is_meaningful(shape, enum_bits(shape, static_cast<std::int64_t>(*bits)))
             ? bits
             : std::nullopt;
}

/// Advice on a value that an enum has refused.
std::string enum_hint(const Shape& shape, std::string_view text) {
  if (text.find('|') != std::string_view::npos) {
    if (!is_flags(shape)) return " Its names are not flags, unless it is given an operator|.";
    // The first name that is wrong
    for (std::size_t bar = text.find('|'); bar != std::string_view::npos; bar = text.find('|')) {
      const bool is_known = find_enumerator(shape, trimmed(text.substr(0, bar))) != nullptr;
      text = is_known ? text.substr(bar + 1) : text.substr(0, bar);
    }
  }
  return suggest(shape.names, trimmed(text), &Enumerator::name);
}

bool write_floating(const Shape& shape, void* place, const Value& value) {
  const std::optional<double> number = floating_in(value);
  constexpr double beyond_float = 0x1.ffffffp127;
  if (!number ||
      (shape.bytes == 4 && std::isfinite(*number) && std::abs(*number) >= beyond_float)) {
    return false;
  }
  shape.bytes == 4 ? store_unaligned(place, narrow_exactly(*number))
                   : store_unaligned(place, *number);
  return true;
}

/// False, writing nothing, if the value does not fit the type.
bool try_write(const Shape& shape, void* place, const Value& value) {
  if (shape.kind == Form::real) return write_floating(shape, place, value);
  if (const auto* const truth = value.get_if<bool>(); shape.kind == Form::boolean) {
    if (truth != nullptr) store_unaligned(place, *truth);
    return truth != nullptr;
  }
  if (const auto* const text = value.get_if<std::string>(); shape.kind == Form::string) {
    if (text != nullptr) as_mutable<std::string>(place) = *text;
    return text != nullptr;
  }
  if (const auto* const entity = value.get_if<Entity>(); shape.kind == Form::entity) {
    if (entity != nullptr) store_unaligned(place, *entity);
    return entity != nullptr;
  }
  const auto [lowest, highest] = range_of(shape);
  const auto bits =
      shape.kind == Form::enumeration ? enum_in(shape, value) : integer_in(value, lowest, highest);
  if (bits) write_integer(shape, place, *bits);
  return bits.has_value();
}

}  // namespace

std::string primitive_name(const Shape& shape) {
  if (shape.kind == Form::boolean) return "bool";
  if (shape.kind == Form::string) return "string";
  if (shape.kind == Form::entity) return "Entity";
  const char letter = shape.kind == Form::real             ? 'f'
                      : shape.kind == Form::signed_integer ? 'i'
                                                           : 'u';
  return letter + std::to_string(8 * shape.bytes);
}

bool is_primitive_name(std::string_view name) noexcept {
  constexpr std::string_view names[] = {"bool", "i8",  "i16", "i32", "i64",    "u8",    "u16",
                                        "u32",  "u64", "f32", "f64", "string", "Entity"};
  return std::ranges::find(names, name) != std::end(names);
}

std::optional<std::uint64_t> integer_in(const Value& value, std::int64_t lowest,
                                        std::uint64_t highest) noexcept {
  if (const auto* const number = value.get_if<double>()) {
    if (std::trunc(*number) != *number || *number < -0x1p63 || *number >= 0x1p64)
      return std::nullopt;
    return integer_in(*number < 0 ? Value(static_cast<std::int64_t>(*number))
                                  : Value(static_cast<std::uint64_t>(*number)),
                      lowest, highest);
  }
  if (const auto* const big = value.get_if<std::uint64_t>()) {
    return *big <= highest ? std::optional(*big) : std::nullopt;
  }
  const auto* const number = value.get_if<std::int64_t>();
  if (number == nullptr || *number < lowest || std::cmp_greater(*number, highest)) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*number);
}

std::optional<double> floating_in(const Value& value) noexcept {
  if (const auto* const number = value.get_if<std::int64_t>()) return static_cast<double>(*number);
  if (const auto* const big = value.get_if<std::uint64_t>()) return static_cast<double>(*big);
  const auto* const floating = value.get_if<double>();
  return floating != nullptr ? std::optional(*floating) : std::nullopt;
}

Value read_scalar(const Shape& shape, const void* value) {
  switch (shape.kind) {
    case Form::boolean:
      return load_unaligned<bool>(value);
    case Form::real:
      return shape.bytes == 4 ? widen_exactly(load_unaligned<float>(value))
                              : load_unaligned<double>(value);
    case Form::string:
      return as<std::string>(value);
    case Form::entity:
      return load_unaligned<Entity>(value);
    case Form::enumeration:
      break;
    default:
      return read_integer(shape, value);
  }
  Value number = read_integer(inner_of(shape), value);
  const Enumerator* const name = enumerator_with(shape, enum_bits(shape, number));
  return name != nullptr ? Value(name->name) : std::move(number);
}

std::string expectation_of(const Shape& shape) {
  if (shape.kind == Form::boolean) return "true or false";
  if (shape.kind == Form::string) return "a string";
  if (shape.kind == Form::entity) return "an entity, such as 41v3 or null";
  const std::string of_unit = shape.unit.empty() ? "" : " of " + shape.unit;
  if (shape.kind == Form::real) return "a number" + of_unit + " that fits " + shape.name();
  if (shape.kind == Form::enumeration) return "a value of " + shape.name();
  const auto [lowest, highest] = range_of(shape);
  return "a whole number" + of_unit + " from " + number_text(lowest) + " to " +
         number_text(highest);
}

std::string summary_of(const Value& value) { return valid_utf8(to_string(value).substr(0, 60)); }

std::string scalar_text(const Shape& shape, const void* value) {
  const Value read = read_scalar(shape, value);
  if (const auto* const text = read.get_if<std::string>()) return *text;
  if (shape.kind == Form::enumeration) return unnamed_text(shape, read);
  if (shape.kind != Form::real) return to_string(read);
  const auto number = read.as<double>();
  if (std::isnan(number)) {
    // The NaN that arithmetic gives on x86 differs from the usual one only in its sign.
    constexpr double negated = -std::numeric_limits<double>::quiet_NaN();
    const bool is_negated =
        std::bit_cast<std::uint64_t>(number) == std::bit_cast<std::uint64_t>(negated);
    return is_negated ? "-nan" : non_finite_text(shape, value);
  }
  return shape.bytes == 4 ? number_text(load_unaligned<float>(value)) : number_text(number);
}

std::string non_finite_text(const Shape& shape, const void* value) {
  return shape.bytes == 4 ? non_finite_text_as<float, std::uint32_t>(value)
                          : non_finite_text_as<double, std::uint64_t>(value);
}

bool parse_floating(const Shape& shape, void* place, std::string_view text) {
  return shape.bytes == 4 ? parse_floating_as<float, std::uint32_t>(place, text)
                          : parse_floating_as<double, std::uint64_t>(place, text);
}

Outcome write_scalar(const Shape& shape, void* place, const Value& value, bool from_text) {
  const auto* const text = value.get_if<std::string>();
  // The game may take the array for a C string. One that it has filled itself may stay so.
  if (shape.capacity != 0 && text != nullptr && text->size() >= shape.capacity &&
      *text != as<std::string>(place)) {
    return Problem{shown(*text) + " is too long. There is room for " +
                   number_text(shape.capacity - 1) + " bytes of text."};
  }
  const bool parses = from_text && text != nullptr && shape.kind != Form::string;
  if (try_write(shape, place, parses ? parse_scalar(shape, *text) : value)) return {};
  std::string what = "expected " + expectation_of(shape) + ", not " +
                     (text != nullptr ? shown(*text) : summary_of(value)) + '.';
  if (shape.kind == Form::enumeration) {
    what += enum_hint(shape, text != nullptr ? *text : to_string(value));
  } else if (parses && shape.kind != Form::real && text->find(',') != std::string::npos) {
    what += " A comma is ambiguous here: write the digits alone.";
  }
  return Problem{what};
}

}  // namespace inlay::detail
