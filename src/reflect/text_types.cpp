// The types that are read as strings without a template: char arrays, and a bitset's digits.

#include <algorithm>
#include <cstring>

#include "reflect/internal/registry.hpp"

namespace inlay::detail {
namespace {

bool is_char_array(const Shape& shape) {
  if (shape.kind != Form::array || shape.extent == 0) return false;
  const Shape& element = inner_of(shape);
  return element.bytes == 1 &&
         (element.kind == Form::signed_integer || element.kind == Form::unsigned_integer);
}

/// A new shape, since other arrays of this length may be numbers.
const Shape& text_shape(Registry& registry, std::size_t length) {
  Shape& string = registry.new_shape();
  describe_lifetime<std::string>(string);
  string.kind = Form::string;
  string.capacity = length;

  Shape& text = registry.new_shape();
  make_custom(text, string);
  text.own_name = "char[" + std::to_string(length) + ']';
  text.bytes = length;
  text.bitwise = true;
  Operations& operations = text.operations;
  operations.construct = [](const Shape& own, void* place) { std::memset(place, 0, own.bytes); };
  operations.to_proxy = decltype(operations.to_proxy)([length](const void* value, void* proxy) {
    const auto* const letters = static_cast<const char*>(value);
    as_mutable<std::string>(proxy).assign(letters, std::find(letters, letters + length, '\0'));
  });
  operations.from_proxy = decltype(operations.from_proxy)([length](void* value, void* proxy) {
    const auto& given = as<std::string>(proxy);
    if (given.size() > length || given.find('\0') != std::string::npos) return Acceptance{false};
    std::memset(value, 0, length);
    std::ranges::copy(given, static_cast<char*>(value));
    return Acceptance{true};
  });
  return text;
}

}  // namespace

void make_text(Shape& shape, std::string_view field) {
  Field& found = field_for(shape, "text", field);
  const Shape& type = shape_of(*found.type);
  if (written_as(type).capacity != 0) return;
  const std::string place = "text: " + shape.name() + '.' + found.name;
  if (!is_char_array(type)) fail(place + " is " + type.name() + ", and not an array of char.");
  if (shape.has_union && std::ranges::count(shape.members, found.offset, &Field::offset) > 1) {
    fail(place +
         " shares its bytes with another field. Describe the type with as<Other>(to, from).");
  }
  found.type = &text_shape(*shape.registry, type.extent);
  shape.registry->forget_facts(shape);
}

bool fit_bits(std::string& digits, std::size_t size) {
  if (digits.find_first_not_of("01") != std::string::npos) return false;
  const std::size_t extra = digits.size() - std::min(digits.size(), size);
  if (digits.find('1') < extra) return false;
  digits.erase(0, extra);
  return true;
}

}  // namespace inlay::detail
