#include "sql/cells.hpp"

#include <cmath>

#include "reflect/internal/fill.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

/// SQLite's limit.
constexpr std::size_t most_columns = 2000;
/// A struct has at most this many fields of its own.
constexpr std::size_t most_flat_columns = 1024;

/// Whether it is an optional whose cell is that of what it holds. Any other that is not empty is
/// JSON.
bool is_scalar_optional(const Shape& shape) noexcept {
  return shape.kind == Form::optional && is_scalar(written_as(inner_of(shape))) &&
         !may_be_null(inner_of(shape));
}

std::string_view declared_type(const Shape& any) noexcept {
  const Shape& shape = written_as(any);
  if (is_scalar_optional(shape)) return declared_type(inner_of(shape));
  // REAL would lose the sign of zero, and INTEGER would round the text of a big u64.
  if (shape.kind == Form::real || shape.kind == Form::enumeration ||
      (shape.kind == Form::unsigned_integer && shape.bytes == 8)) {
    return "";
  }
  return is_scalar(shape) && shape.kind != Form::string ? "INTEGER" : "TEXT";
}

/// False once there are too many.
bool list_fields(const Shape& shape, const SqlColumn& above, bool nested,
                 std::vector<SqlColumn>& found) {
  for (const Field& field : shape.members) {
    const Shape& type = shape_of(*field.type);
    const bool top = above.path.empty();
    SqlColumn column{top ? field.name : above.name + '_' + field.name, declared_type(type),
                     top ? field.name : above.path + '.' + field.name, &type,
                     above.offset + field.offset};
    if (nested && type.kind == Form::record && !type.members.empty()) {
      if (!list_fields(type, column, true, found)) return false;
    } else {
      found.push_back(std::move(column));
    }
    if (found.size() > most_flat_columns) return false;
  }
  return true;
}

/// If the column is of a custom type that is read as a struct, appends a column for each field.
void list_parts(const SqlColumn& whole, std::vector<SqlColumn>& parts) {
  if (whole.shape->kind != Form::custom || written_as(*whole.shape).kind != Form::record) return;
  SqlColumn above = whole;
  for (; above.shape->kind == Form::custom; above.shape = &inner_of(*above.shape)) {
    // A type may be read as a struct that holds one of its own kind.
    if (std::ranges::count(whole.inside, above.shape, &SqlColumn::Custom::shape) != 0) return;
    above.inside.push_back({above.shape, std::exchange(above.offset, 0)});
  }
  std::vector<SqlColumn> fields;
  if (!list_fields(*above.shape, above, true, fields)) return;
  for (SqlColumn& field : fields) {
    field.inside = above.inside;
    field.whole = whole.whole;
    const std::size_t before = parts.size();
    list_parts(field, parts);
    if (parts.size() == before) parts.push_back(std::move(field));
  }
}

Value cell_inside(const SqlColumn& column, std::size_t depth, const void* base,
                  JsonHandles handles) {
  const char* const bytes = static_cast<const char*>(base);
  if (depth == column.inside.size()) return cell_of(*column.shape, bytes + column.offset, handles);
  const auto [custom, offset] = column.inside[depth];
  return cell_inside(column, depth + 1, Proxy(*custom, bytes + offset).get(), handles);
}

/// The double that is nearest the float's shortest decimal, so that `x = 0.1` finds 0.1F.
double widened(float number) {
  const auto exact = static_cast<double>(number);
  if (std::abs(exact) < 1e6 && std::trunc(exact * 2) == exact * 2) return exact;
  const double near = parse_whole<double>(number_text(number)).value_or(exact);
  return std::abs(near) <= 0x1.fffffep127 && static_cast<float>(near) == number ? near : exact;
}

Outcome write_scalar_cell(const Shape& shape, void* place, const Value& cell) {
  const auto* const text = cell.get_if<std::string>();
  if (shape.kind == Form::entity) {
    const std::optional<Entity> entity = entity_in(cell);
    return write_scalar(shape, place, entity ? Value(*entity) : cell, false);
  }
  if (shape.kind == Form::real && text != nullptr && parse_floating(shape, place, *text)) return {};
  if (shape.kind == Form::boolean && (cell == 0 || cell == 1)) {
    return write_scalar(shape, place, cell == 1, false);
  }
  if (shape.kind == Form::string && text == nullptr && !cell.is_null()) {
    return write_scalar(shape, place, to_string(cell), false);
  }
  // An enum may hold a number that it has no name for.
  const bool is_number = shape.kind == Form::enumeration &&
                         (text == nullptr || parse_whole<std::uint64_t>(*text).has_value());
  return write_scalar(is_number ? inner_of(shape) : shape, place, cell, true);
}

}  // namespace

std::string UniqueNames::take(const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2;; ++number) {
    if (taken_.insert(in_lower_case(name)).second) return name;
    name = wanted + '_' + std::to_string(number);
  }
}

void add_field_columns(const Shape& shape, std::vector<SqlColumn>& columns) {
  std::vector<SqlColumn> found;
  const auto list = [&](bool nested) {
    found.clear();
    return list_fields(shape, {}, nested, found);
  };
  if (shape.kind != Form::record || (!list(true) && !list(false))) {
    found = {{"value", declared_type(shape), "", &shape, 0}};
  }
  UniqueNames names;
  for (const SqlColumn& column : columns) names.take(column.name);
  for (SqlColumn& column : found) {
    column.name = names.take(column.name);
    columns.push_back(std::move(column));
  }
  for (std::size_t i = 0, count = columns.size(); i < count; ++i) {
    if (columns[i].shape == nullptr || columns[i].shape->kind != Form::custom) continue;
    SqlColumn whole = columns[i];
    whole.whole = i;
    std::vector<SqlColumn> parts;
    list_parts(whole, parts);
    if (columns.size() + parts.size() > most_columns) continue;
    for (SqlColumn& part : parts) {
      part.name = names.take(part.name);
      columns.push_back(std::move(part));
    }
  }
}

bool holds_optionals(const SqlColumn& column) noexcept {
  return column.shape != nullptr && written_as(*column.shape).kind == Form::optional;
}

bool holds_floats(const SqlColumn& column) noexcept {
  if (column.shape == nullptr) return false;
  const Shape& shape = written_as(*column.shape);
  return (is_scalar_optional(shape) ? written_as(inner_of(shape)) : shape).kind == Form::real;
}

Value cell_of(Entity entity) noexcept {
  return entity ? Value(static_cast<std::int64_t>(entity.bits())) : Value();
}

std::optional<Entity> entity_in(const Value& cell) noexcept {
  if (cell.is_null()) return Entity{};
  if (const auto* const text = cell.get_if<std::string>()) return parse_entity(*text);
  const std::optional<std::uint64_t> bits = integer_in(cell, INT64_MIN, INT64_MAX);
  return bits ? std::optional(Entity::from_bits(*bits)) : std::nullopt;
}

Value cell_of(const Shape& shape, const void* value, JsonHandles handles) {
  if (shape.kind == Form::custom)
    return cell_of(inner_of(shape), Proxy(shape, value).get(), handles);
  if (shape.kind == Form::optional && length_of(shape, value) == 0) return {};
  if (is_scalar_optional(shape))
    return cell_of(inner_of(shape), element_of(shape, value, 0), handles);
  if (!is_scalar(shape)) return json_cell_of(shape, value, handles);
  if (shape.kind != Form::real) return *cell_of(read_scalar(shape, value));
  const double number =
      shape.bytes == 4 ? widened(load_unaligned<float>(value)) : load_unaligned<double>(value);
  return std::isnan(number) ? Value(non_finite_text(shape, value)) : Value(number);
}

Value cell_of(const SqlColumn& column, const void* component, JsonHandles handles) {
  return cell_inside(column, 0, component, handles);
}

Value json_cell_of(const Shape& shape, const void* value, JsonHandles handles) {
  std::string text;
  if (const Outcome problem = write_json(shape, value, text, handles)) fail(problem->what);
  return text;
}

std::optional<Value> cell_of(const Value& parameter) {
  if (const auto* const truth = parameter.get_if<bool>()) return Value(*truth ? 1 : 0);
  if (const auto* const entity = parameter.get_if<Entity>()) return cell_of(*entity);
  if (parameter.get_if<std::uint64_t>() != nullptr) return Value(to_string(parameter));
  if (const auto* const number = parameter.get_if<double>();
      number != nullptr && std::isnan(*number)) {
    return Value("nan");
  }
  if (parameter.get_if<Value::List>() != nullptr || parameter.get_if<Value::Record>() != nullptr) {
    return std::nullopt;
  }
  return parameter;
}

// A cell has no parts: it is one scalar, perhaps inside an optional or a custom type, or else JSON.
Outcome write_cell(const Shape& shape, void* place, const Value& cell, Budget& budget,
                   ZeroFilled* parts) {
  if (shape.is_bitset && !cell.is_null() && cell.get_if<std::string>() == nullptr) {
    return Problem{"a " + shape.name() +
                   " is text of binary digits, such as '0110', and not the number " +
                   summary_of(cell) +
                   ". Use substr and || on it, since & and | take it for a decimal number."};
  }
  if (shape.kind == Form::custom) {
    const TemporaryValue proxy(inner_of(shape));
    if (Outcome problem = write_cell(inner_of(shape), proxy.get(), cell, budget)) return problem;
    const Acceptance taken = take_proxy(shape, place, proxy.get(), claim(parts, place));
    if (taken) return {};
    return with_reason({summary_of(cell) + " is not a valid " + shape.name() + '.'}, taken);
  }
  if (is_scalar_optional(shape) && !cell.is_null() && takes_whole_elements(shape)) {
    if (Outcome problem = empty_container(shape, place, 1, &budget)) return problem;
    Draft held(inner_of(shape));
    Outcome problem = write_cell(inner_of(shape), held.get(), cell, budget, held.parts());
    if (!problem) shape.operations.insert(shape, place, held.get(), nullptr);
    return problem;
  }
  if (shape.kind == Form::optional && (cell.is_null() || is_scalar_optional(shape))) {
    Outcome problem = resize_container(shape, place, cell.is_null() ? 0 : 1, &budget);
    if (problem || cell.is_null()) return problem;
    return write_cell(inner_of(shape), element_of(shape, place, 0), cell, budget);
  }
  if (!is_scalar(shape)) return write_json_cell(shape, place, cell, budget, parts);
  return write_scalar_cell(shape, place, cell);
}

Outcome write_json_cell(const Shape& shape, void* place, const Value& cell, Budget& budget,
                        ZeroFilled* parts) {
  require_described(shape);
  const auto* const text = cell.get_if<std::string>();
  if (text == nullptr) return Problem{"expected JSON text, not " + to_string(cell) + '.'};
  return read_json_text(shape, place, *text, budget, parts);
}

}  // namespace inlay::detail
