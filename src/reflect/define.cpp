// Schema::define: lays out a component from the names of its fields' types.

#include <algorithm>

#include "reflect/internal/assign.hpp"
#include "reflect/internal/defined_values.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr std::size_t most_defined_fields = 1024;
constexpr std::size_t most_bytes = std::size_t{1} << 20;
constexpr int deepest_type = 16;

Result<const Shape*> named_type(const Registry& registry, std::string_view name) {
  const auto name_of = [](const auto& entry) -> const std::string& { return entry.first; };
  const Shape* const listed = registry.find_listed(name);
  const auto* const primitive = find_named(registry.primitives, name, name_of);
  if (primitive != nullptr && (listed == nullptr || primitive->first == name)) {
    return primitive->second;
  }
  if (listed == nullptr) {
    const auto math = registry.math_types.lower_bound(name);
    if (math != registry.math_types.end() && math->first == name) return math->second;
    return Error(std::string(registry.find(name).error().what()) +
                 " Built in are bool, i8 to i64, u8 to u64, f32, f64, string and Entity.");
  }
  const Shape& shape = *listed;
  if (shape.binding.info->copyable && shape.operations.construct != nullptr) return &shape;
  return Error(shape.name() +
               " cannot be a field, unless it has a default value and can be copied.");
}

Result<const Shape*> parse_type(Registry& registry, std::string_view spelling, int depth) {
  const std::string_view text = trimmed(spelling);
  const std::size_t open = text.find('<');
  if (open == std::string_view::npos) return named_type(registry, text);
  if (depth == deepest_type) return Error("a type may nest at most 16 deep.");

  const std::string_view head = trimmed(text.substr(0, open));
  std::string_view inside = text.substr(open + 1, text.size() - open - 2);
  const bool is_array = head == "array";
  std::uint64_t length = 0;
  if (const std::size_t comma = inside.rfind(','); is_array && comma != std::string_view::npos) {
    length = parse_whole<std::uint64_t>(trimmed(inside.substr(comma + 1))).value_or(0);
    inside = inside.substr(0, comma);
  }
  if (!text.ends_with('>') || (is_array ? length == 0 : head != "vector" && head != "optional")) {
    return Error(shown(text) + " is not one of vector<T>, optional<T> and array<T, N>.");
  }
  Result<const Shape*> element = parse_type(registry, inside, depth + 1);
  if (!element) return element;
  if (length > most_bytes / (*element)->bytes) {
    return Error("it is larger than the limit of 1 MiB.");
  }

  Shape& shape = registry.new_shape();
  shape.kind = is_array ? Form::array : head == "vector" ? Form::list : Form::optional;
  shape.inner = {*element};
  shape.extent = static_cast<std::size_t>(length);
  lay_out_defined(shape);
  finish_defined(shape);
  return &shape;
}

Outcome append_field(Shape& record, const FieldDefinition& field) {
  if (Outcome problem = check_name(field.name)) return problem;
  if (std::ranges::count(record.members, field.name, &Field::name) != 0) {
    return Problem{"it is given twice."};
  }
  const Result<const Shape*> found = parse_type(*record.registry, field.type, 0);
  if (!found) return Problem{found.error().what()};
  const Shape& type = **found;
  record.members.push_back({field.name, &type});
  lay_out_defined(record);
  if (record.bytes > most_bytes)
    return Problem{"it makes the type larger than the limit of 1 MiB."};
  if (!field.initial.is_null()) {
    const auto problem = assign(type, TemporaryValue(type).get(), field.initial, false);
    if (problem) return Problem{problem->text("its initial value")};
  }
  return {};
}

}  // namespace

Result<Shape*> define_record(Registry& registry, std::string_view name,
                             const std::vector<FieldDefinition>& fields,
                             std::string_view description) {
  if (fields.size() > most_defined_fields) return Error("a type may have at most 1024 fields.");
  Shape& shape = registry.new_shape();
  Value::Record defaults;
  for (const FieldDefinition& field : fields) {
    if (const Outcome problem = append_field(shape, field)) {
      return problem->error("field " + shown(field.name));
    }
    if (!field.initial.is_null()) defaults.push_back({field.name, field.initial});
  }
  lay_out_defined(shape);
  shape.own_name = name;
  shape.about = description;
  if (!defaults.empty()) shape.defaults = std::move(defaults);
  finish_defined(shape);
  return &shape;
}

}  // namespace detail

Result<const Type*> Schema::define(std::string_view name,
                                   const std::vector<FieldDefinition>& fields,
                                   std::string_view description) {
  using namespace detail;
  Registry& registry = registry_of(*this);
  if (const Outcome problem = registry.name_problem(name, nullptr)) return problem->error("define");
  const Result<Shape*> shape = define_record(registry, name, fields, description);
  if (!shape) return Error("define " + std::string(name) + ": " + shape.error().what());
  registry.list(**shape, std::string(name));
  return *shape;
}

}  // namespace inlay
