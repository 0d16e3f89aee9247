#include <algorithm>

#include "reflect/naming.hpp"
#include "reflect/registry.hpp"
#include "reflect/scalars.hpp"

namespace inlay {
namespace detail {
namespace {

std::string with_parts(std::string name, const std::vector<const Type*>& parts) {
  name += '<';
  for (const Type* part : parts) {
    // The types that a save describes could otherwise have names of any length.
    if (name.size() > 200) return name + ", ...>";
    name.append(name.back() == '<' ? "" : ", ").append(part->name());
  }
  return name + '>';
}

void begin_description(Shape& shape) {
  shape.registry->forget_facts();
  if (std::exchange(shape.described_by_hand, true)) return;
  shape.members.clear();
  shape.opaque = false;
}

void require_new_name(const char* call, std::string_view name, bool taken) {
  if (const std::string problem = check_name(name); !problem.empty()) fail(call + (": " + problem));
  if (taken) fail(call + (": the type already has one called " + shown(name) + '.'));
}

void sort_names(Shape& shape) { std::ranges::sort(shape.names, {}, &Enumerator::value); }

}  // namespace

std::pair<Shape*, bool> intern_shape(Registry& registry, const void* anchor,
                                     std::string_view spelling) {
  return registry.intern(anchor, spelling);
}

void add_found_field(Shape& shape, std::string_view signature, const Shape& type,
                     std::size_t offset) {
  // g++ ends the name with `)}]` and clang with `}]`, after a `[0]` for each rank of an array.
  std::size_t end = signature.size();
  while (!is_name_letter(signature[end - 1]) || signature.substr(end - 2, 3) == "[0]") --end;
  shape.members.push_back({unqualified(signature.substr(0, end)), &type, offset});
}

void add_found_names(Shape& shape, std::string_view list) {
  const bool is_signed = inner_of(shape).kind == Form::signed_integer;
  for (std::size_t place = 0; !list.empty(); ++place) {
    const std::string_view name = list.substr(0, list.find(','));
    list.remove_prefix(name.size() + 1);
    if (name.empty()) continue;
    auto value = static_cast<std::int64_t>(candidate(place, is_signed));
    // The highest power of two is negative in a signed type.
    if (is_signed && shape.bytes < 8 && value >> (8 * shape.bytes - 1) == 1) value = -value;
    shape.names.push_back({std::string(name), value});
  }
  sort_names(shape);
}

void add_field(Shape& shape, std::string_view name, const Shape& type, std::size_t offset) {
  if (shape.kind != Form::record) fail("field: " + shape.name() + " is not described by fields.");
  require_new_name(
      "field", name,
      shape.described_by_hand && std::ranges::count(shape.members, name, &Field::name) != 0);
  begin_description(shape);
  shape.members.push_back({std::string(name), &type, offset});
}

void add_enumerator(Shape& shape, std::string_view name, std::int64_t value) {
  const auto same_name = std::ranges::find(shape.names, name, &Enumerator::name);
  require_new_name("value", name, same_name != shape.names.end() && same_name->value != value);
  std::erase_if(shape.names, [&](const Enumerator& old) { return old.value == value; });
  shape.names.push_back({std::string(name), value});
  sort_names(shape);
}

void make_custom(Shape& shape, const Shape& proxy) {
  for (const Shape* step = &proxy; step != nullptr;
       step = step->kind == Form::custom ? &inner_of(*step) : nullptr) {
    if (step == &shape) fail("as: " + shape.name() + " cannot be read as itself.");
  }
  shape.registry->forget_facts();
  shape.kind = Form::custom;
  shape.opaque = false;
  shape.members.clear();
  shape.names.clear();
  shape.inner = {&proxy};
}

}  // namespace detail

using detail::shape_of;

std::string Type::name() const {
  const detail::Shape& shape = shape_of(*this);
  const auto listed = shape.registry->listed().find(shape.own_name);
  if (listed != shape.registry->listed().end() && listed->second == this) return shape.own_name;
  if (is_scalar(shape) && shape.kind != Form::enumeration) return primitive_name(shape);
  switch (shape.kind) {
    case Form::array:
      return "array<" + shape.inner[0]->name() + ", " + std::to_string(shape.extent) + '>';
    case Form::list:
      return detail::with_parts("vector", shape.inner);
    case Form::optional:
      return detail::with_parts("optional", shape.inner);
    case Form::variant:
      return detail::with_parts("variant", shape.inner);
    case Form::set:
      return detail::with_parts("set", shape.inner);
    case Form::map:
      return detail::with_parts("map", shape.inner);
    default:
      break;
  }
  if (!shape.own_name.empty()) return shape.own_name;
  std::vector<const Type*> types;
  types.reserve(shape.members.size());
  for (const Field& field : shape.members) types.push_back(field.type);
  return detail::with_parts(find_field("first") != nullptr ? "pair" : "tuple", types);
}

const std::string& Type::description() const noexcept { return shape_of(*this).about; }
Form Type::form() const noexcept { return shape_of(*this).kind; }
std::size_t Type::bytes() const noexcept { return shape_of(*this).bytes; }
std::span<const Field> Type::fields() const noexcept { return shape_of(*this).members; }
std::span<const Enumerator> Type::enumerators() const noexcept { return shape_of(*this).names; }
std::span<const Type* const> Type::parts() const noexcept { return shape_of(*this).inner; }
std::size_t Type::length() const noexcept { return shape_of(*this).extent; }

const Field* Type::find_field(std::string_view name) const noexcept {
  return detail::find_named(shape_of(*this).members, name, &Field::name);
}

}  // namespace inlay
