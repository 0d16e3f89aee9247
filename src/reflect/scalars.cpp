#include "reflect/scalars.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "reflect/naming.hpp"
#include "reflect/registry.hpp"

namespace inlay::detail {
namespace {

template <class T>
T load(const void* place) noexcept {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void store(void* place, T value) noexcept {
  std::memcpy(place, &value, sizeof value);
}

/// Calls `use` with a zero of the integer type that `shape` is, or that holds a bool.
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
  return with_integer(shape, [&]<class T>(T) { return Value(load<T>(place)); });
}

void write_integer(const Shape& shape, void* place, std::uint64_t bits) {
  with_integer(shape, [&]<class T>(T) { store(place, static_cast<T>(bits)); });
}

std::pair<std::int64_t, std::uint64_t> range_of(const Shape& shape) {
  if (shape.kind == Form::boolean) return {0, 1};
  return with_integer(shape, []<class T>(T) -> std::pair<std::int64_t, std::uint64_t> {
    return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  });
}

/// Null unless all of `text` is one number that fits.
template <class Number>
Value parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::optional<Number> number = parse_whole<Number>(text);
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
    case Form::real:
      std::ranges::replace(text, ',', '.');
      return shape.bytes == 4 ? parse_number<float>(text) : parse_number<double>(text);
    case Form::enumeration:
      return parse_integer(text).is_null() ? Value(text) : parse_integer(text);
    case Form::entity: {
      const std::optional<Entity> entity = parse_entity(text);
      return entity ? Value(*entity) : Value();
    }
    default:
      return parse_integer(text);
  }
}

/// Whether a number is one of an enum's names or, if those are flags, a mix of them.
bool is_enumerator(const Shape& shape, std::uint64_t bits) {
  std::uint64_t flags = 0;
  bool only_flags = true;
  for (const Enumerator& name : shape.names) {
    const auto value = static_cast<std::uint64_t>(name.value);
    if (value == bits) return true;
    flags |= value;
    only_flags = only_flags && (value == 0 || std::has_single_bit(value));
  }
  // 0, 1 and 2 are likelier to be a plain list.
  const bool plain_list = flags == 3 && shape.names.size() == 3;
  return shape.names.empty() || (only_flags && !plain_list && (bits & ~flags) == 0);
}

/// Returns what was expected, or nothing if it was written.
std::string write_enumeration(const Shape& shape, void* place, const Value& value) {
  const auto [lowest, highest] = range_of(inner_of(shape));
  std::optional<std::uint64_t> bits = integer_in(value, lowest, highest);
  if (const auto* const name = value.get_if<std::string>()) {
    const Enumerator* const found = find_named(shape.names, *name, &Enumerator::name);
    if (found != nullptr) bits = static_cast<std::uint64_t>(found->value);
  }
  if (!bits || !is_enumerator(shape, *bits)) return "a value of " + shape.name();
  write_integer(inner_of(shape), place, *bits);
  return {};
}

std::string write_real(const Shape& shape, void* place, const Value& value) {
  const std::optional<double> number = real_in(value);
  constexpr double beyond_float = 0x1.ffffffp127;
  if (!number ||
      (shape.bytes == 4 && std::isfinite(*number) && std::abs(*number) >= beyond_float)) {
    return "a number that fits " + shape.name();
  }
  shape.bytes == 4 ? store(place, static_cast<float>(*number)) : store(place, *number);
  return {};
}

template <class T>
std::string write_exactly(void* place, const Value& value, const char* expected) {
  const T* const held = value.get_if<T>();
  if (held == nullptr) return expected;
  *static_cast<T*>(place) = *held;
  return {};
}

std::string write_typed(const Shape& shape, void* place, const Value& value) {
  switch (shape.kind) {
    case Form::boolean:
      return write_exactly<bool>(place, value, "true or false");
    case Form::string:
      return write_exactly<std::string>(place, value, "a string");
    case Form::entity:
      return write_exactly<Entity>(place, value, "an entity, such as 41v3 or null");
    case Form::real:
      return write_real(shape, place, value);
    case Form::enumeration:
      return write_enumeration(shape, place, value);
    default:
      break;
  }
  const auto [lowest, highest] = range_of(shape);
  const std::optional<std::uint64_t> bits = integer_in(value, lowest, highest);
  if (!bits) return "a whole number from " + number_text(lowest) + " to " + number_text(highest);
  write_integer(shape, place, *bits);
  return {};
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
  if (const auto* const real = value.get_if<double>()) {
    if (std::trunc(*real) != *real || *real < -0x1p63 || *real >= 0x1p64) return std::nullopt;
    return integer_in(*real < 0 ? Value(static_cast<std::int64_t>(*real))
                                : Value(static_cast<std::uint64_t>(*real)),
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

std::optional<double> real_in(const Value& value) noexcept {
  if (const auto* const number = value.get_if<std::int64_t>()) return static_cast<double>(*number);
  if (const auto* const big = value.get_if<std::uint64_t>()) return static_cast<double>(*big);
  const auto* const real = value.get_if<double>();
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

Value read_scalar(const Shape& shape, const void* value) {
  switch (shape.kind) {
    case Form::boolean:
      return load<bool>(value);
    case Form::real:
      return shape.bytes == 4 ? Value(load<float>(value)) : Value(load<double>(value));
    case Form::string:
      return as<std::string>(value);
    case Form::entity:
      return as<Entity>(value);
    case Form::enumeration:
      break;
    default:
      return read_integer(shape, value);
  }
  Value number = read_integer(inner_of(shape), value);
  const auto* const big = number.get_if<std::uint64_t>();
  const auto bits = big != nullptr ? static_cast<std::int64_t>(*big) : number.as<std::int64_t>();
  const auto name = std::ranges::find(shape.names, bits, &Enumerator::value);
  return name != shape.names.end() ? Value(name->name) : std::move(number);
}

std::string scalar_text(const Shape& shape, const void* value) {
  if (shape.kind == Form::real && shape.bytes == 4) return number_text(load<float>(value));
  const Value read = read_scalar(shape, value);
  const auto* const text = read.get_if<std::string>();
  return text != nullptr ? *text : to_string(read);
}

std::string write_scalar(const Shape& shape, void* place, const Value& value, bool from_text) {
  const auto* const text = value.get_if<std::string>();
  const bool parses = from_text && text != nullptr && shape.kind != Form::string;
  const std::string expected =
      write_typed(shape, place, parses ? parse_scalar(shape, *text) : value);
  if (expected.empty()) return {};
  std::string problem =
      "expected " + expected + ", not " +
      (text != nullptr ? shown(*text) : valid_utf8(to_string(value).substr(0, 60))) + '.';
  if (shape.kind == Form::enumeration) {
    problem += suggest(shape.names, text != nullptr ? *text : to_string(value), &Enumerator::name);
  } else if (parses && shape.kind != Form::real && text->find(',') != std::string::npos) {
    problem += " A comma is ambiguous here: write the digits alone.";
  }
  return problem;
}

}  // namespace inlay::detail
