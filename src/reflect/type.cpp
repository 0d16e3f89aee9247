#include <algorithm>
#include <cmath>

#include "reflect/internal/enums.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/registry.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/walk.hpp"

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
  shape.registry->forget_facts(shape);
  if (std::exchange(shape.described_by_hand, true)) return;
  shape.kind = Form::record;
  shape.inner.clear();
  shape.members.clear();
  shape.skipped.clear();
  shape.extent = 0;
  shape.opaque = shape.indexed = shape.linked = shape.is_bitset = false;
}

void require_new_name(const char* call, std::string_view name, bool taken) {
  require_valid_name(call, name);
  if (taken) fail(call + (": the type already has one called " + shown(name) + '.'));
}

void sort_names(Shape& shape) { std::ranges::sort(shape.names, {}, &Enumerator::value); }

/// Among an enum's names and aliases, in exactly this case.
const Enumerator* find_exact_name(const Shape& shape, std::string_view name) noexcept {
  const Enumerator* const found = find_enumerator(shape, name);
  return found != nullptr && found->name == name ? found : nullptr;
}

/// Calls `use(place, name)` for each name in a list that enum_names made.
template <class Use>
void each_found_name(std::string_view list, Use use) {
  for (std::size_t place = 0; !list.empty(); ++place) {
    const std::string_view name = list.substr(0, list.find(','));
    list.remove_prefix(name.size() + 1);
    if (!name.empty()) use(place, name);
  }
}

/// Whether any bytes at all are a value of it, as they must be for members of one union.
bool takes_any_bytes(const Shape& shape) {
  if (shape.kind == Form::array) return takes_any_bytes(inner_of(shape));
  if (shape.kind != Form::record) {
    return is_scalar(shape) && shape.kind != Form::boolean && shape.kind != Form::string;
  }
  return std::ranges::all_of(
      shape.members, [](const Field& field) { return takes_any_bytes(shape_of(*field.type)); });
}

/// The field that was described by hand at the same place as a new one, or null.
const Field* find_overlap(const Shape& shape, const Shape& type, std::size_t offset) {
  const auto is_empty = [](const Shape& part) {
    return part.kind == Form::record && part.members.empty() && !part.opaque;
  };
  if (!shape.described_by_hand || is_empty(type)) return nullptr;
  const auto found = std::ranges::find_if(shape.members, [&](const Field& field) {
    return field.offset == offset && !is_empty(shape_of(*field.type));
  });
  return found != shape.members.end() ? &*found : nullptr;
}

}  // namespace

std::pair<Shape*, bool> intern_shape(Registry& registry, const TypeInfo& identity) {
  return registry.intern(identity);
}

void add_found_field(Shape& shape, std::string_view name, const Shape& type, std::size_t offset) {
  shape.members.push_back({std::string(name), &type, offset});
}

void add_found_names(Shape& shape, std::string_view list) {
  const bool is_signed = inner_of(shape).kind == Form::signed_integer;
  each_found_name(list, [&](std::size_t place, std::string_view name) {
    auto value = static_cast<std::int64_t>(candidate(place, is_signed));
    // The highest power of two is negative in a signed type.
    if (is_signed && shape.bytes < 8 && value >> (8 * shape.bytes - 1) == 1) value = -value;
    shape.names.push_back({std::string(name), value});
  });
  sort_names(shape);
}

void add_found_range(Shape& shape, std::string_view list, std::uint64_t first) {
  if (shape.kind != Form::enumeration) return;
  each_found_name(list, [&](std::size_t place, std::string_view name) {
    if (find_exact_name(shape, name) != nullptr) return;
    const auto value = static_cast<std::int64_t>(first + place);
    const bool is_named = enumerator_with(shape, enum_bits(shape, value)) != nullptr;
    (is_named ? shape.aliases : shape.names).push_back({std::string(name), value});
  });
  sort_names(shape);
}

void add_field(Shape& shape, std::string_view name, const Shape& type, std::size_t offset) {
  // A class of the user's may have been taken for a container, because it has the same functions.
  const bool is_container =
      shape.kind == Form::list || shape.kind == Form::set || shape.kind == Form::map;
  if (shape.kind != Form::record && !is_container) {
    fail("field: " + shape.name() + " is not described by fields.");
  }
  require_new_name(
      "field", name,
      shape.described_by_hand && std::ranges::count(shape.members, name, &Field::name) != 0);
  const auto refuse = [&](const std::string& why) {
    fail("field: " + shape.name() + '.' + std::string(name) + ' ' + why +
         " Describe the type with as<Other>(to, from).");
  };
  if (offset == unknown_offset) {
    refuse("is null, or lies in a virtual base of a class with no default constructor.");
  }
  if (const Field* const other = find_overlap(shape, type, offset)) {
    if (other->type != &type &&
        !(takes_any_bytes(type) && takes_any_bytes(shape_of(*other->type)))) {
      refuse("shares its bytes with " + other->name +
             ", and nothing says which of them is in use.");
    }
    shape.has_union = true;
  }
  begin_description(shape);
  shape.members.push_back({std::string(name), &type, offset});
}

void add_enumerator(Shape& shape, std::string_view name, std::int64_t value) {
  const Enumerator* const same_name = find_exact_name(shape, name);
  require_new_name("value", name, same_name != nullptr && same_name->value != value);
  std::erase_if(shape.aliases, [&](const Enumerator& alias) { return alias.name == name; });
  const auto same_value = std::ranges::find(shape.names, value, &Enumerator::value);
  if (same_value == shape.names.end()) {
    shape.names.push_back({std::string(name), value});
    sort_names(shape);
  } else if (same_value->name != name) {
    shape.aliases.push_back({std::exchange(same_value->name, name), value});
  }
}

void make_custom(Shape& shape, const Shape& proxy) {
  for (const Shape* step = &proxy; step != nullptr;
       step = step->kind == Form::custom ? &inner_of(*step) : nullptr) {
    if (step == &shape) fail("as: " + shape.name() + " cannot be read as itself.");
  }
  shape.registry->forget_facts(shape);
  shape.kind = Form::custom;
  shape.opaque = shape.indexed = shape.linked = shape.is_bitset = false;
  shape.members.clear();
  shape.skipped.clear();
  shape.names.clear();
  shape.aliases.clear();
  shape.extent = 0;
  shape.inner = {&proxy};
}

Field& field_for(Shape& shape, const char* call, std::string_view name) {
  if (const Field* const field = shape.find_field(name)) return const_cast<Field&>(*field);
  std::string problem = no_such_field(shape, name);
  if (shape.opaque) problem += " Describe it with field(name, member) first.";
  if (shape.kind == Form::custom) {
    problem += " It is read as " + inner_of(shape).name() + ", so make this call on that type.";
  }
  fail(call + (": " + problem));
}

void set_range(Shape& shape, std::string_view field, FieldRange range) {
  Field& found = field_for(shape, "range", field);
  if (!std::islessequal(range.low, range.high)) {
    fail("range: " + shape.name() + '.' + found.name + " cannot go from " + number_text(range.low) +
         " to " + number_text(range.high) + ". Give the lower number first.");
  }
  found.range = range;
}

void skip_field(Shape& shape, std::string_view field) {
  if (std::ranges::count(shape.skipped, field, &Field::name) != 0) return;
  const Field& found = field_for(shape, "skip", field);
  shape.registry->forget_facts(shape);
  shape.skipped.push_back(found);
  shape.members.erase(shape.members.begin() + (&found - shape.members.data()));
  shape.indexed = false;
}

}  // namespace detail

using detail::shape_of;

std::string Type::name() const {
  const detail::Shape& shape = shape_of(*this);
  const auto listed = shape.registry->listed().find(shape.own_name);
  if (listed != shape.registry->listed().end() && listed->second == this) return shape.own_name;
  if (is_scalar(shape) && shape.kind != Form::enumeration) return primitive_name(shape);
  if (shape.kind == Form::array) {
    return "array<" + shape.inner[0]->name() + ", " + std::to_string(shape.extent) + '>';
  }
  if (shape.kind > Form::array && shape.kind != Form::custom) {
    return detail::with_parts(detail::form_name(shape.kind), shape.inner);
  }
  if (!shape.own_name.empty()) return shape.own_name;
  std::vector<const Type*> types;
  types.reserve(shape.members.size());
  for (const Field& field : shape.members) types.push_back(field.type);
  return detail::with_parts(find_field("first") != nullptr ? "pair" : "tuple", types);
}

const std::string& Type::description() const noexcept { return shape_of(*this).about; }
Form Type::form() const noexcept { return shape_of(*this).kind; }
Usage Type::usage() const noexcept { return shape_of(*this).meant_as; }
std::size_t Type::bytes() const noexcept { return shape_of(*this).bytes; }
std::span<const Field> Type::fields() const noexcept { return shape_of(*this).members; }
std::span<const Enumerator> Type::enumerators() const noexcept { return shape_of(*this).names; }
std::span<const Type* const> Type::parts() const noexcept { return shape_of(*this).inner; }
std::size_t Type::length() const noexcept { return shape_of(*this).extent; }

const Field* Type::find_field(std::string_view name) const noexcept {
  return detail::find_named(shape_of(*this).members, name, &Field::name);
}

}  // namespace inlay
