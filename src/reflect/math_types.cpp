// The fields and names of glm's and Eigen's types, and which types are quaternions.

#include <inlay/reflect/detail/math_types.hpp>

#include <algorithm>

#include "reflect/internal/naming.hpp"
#include "reflect/internal/registry.hpp"
#include "reflect/internal/scalars.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr const char* axis_names[] = {"x", "y", "z", "w"};

/// Names the type and makes it a record with no fields yet. False if it has a description already.
bool begin_math_type(MathType type, const std::string& name) {
  Shape& shape = type.shape;
  if (!shape.opaque) return false;
  Registry& registry = *shape.registry;
  registry.forget_facts(shape);
  shape.opaque = false;
  if (shape.binding.info == nullptr) {
    shape.own_name = name;
    shape.binding.info = &type.info;
  }
  registry.math_types.emplace(name, &shape);
  return true;
}

/// The numbers lie in order, starting with the axis `first`.
void add_axes(MathType type, std::size_t count, std::size_t first = 0) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t position = (i + count - first) % count;
    type.shape.members.push_back({axis_names[i], &type.part, position * type.part.bytes});
  }
}

/// What stands before "vec3" for this type of number.
std::string glm_prefix(const Shape& number) {
  const std::string name = primitive_name(number);
  if (name == "f32") return "";
  if (name == "f64") return "d";
  return name == "i32" || name == "u32" || name == "bool" ? name.substr(0, 1) : name;
}

/// What stands after "Vector3".
std::string eigen_suffix(const Shape& number) {
  const std::string name = primitive_name(number);
  if (name == "f64") return "d";
  return name == "f32" || name == "i32" ? name.substr(0, 1) : name;
}

std::string eigen_name(EigenLayout layout, const Shape& number) {
  const auto size = [](int count) { return count < 0 ? "X" : std::to_string(count); };
  const bool is_square = layout.rows == layout.columns && !layout.is_array;
  std::string name = layout.is_array       ? "Array"
                     : layout.columns == 1 ? "Vector"
                     : layout.rows == 1    ? "RowVector"
                                           : "Matrix";
  name += size(layout.rows == 1 ? layout.columns : layout.rows);
  if (layout.rows != 1 && layout.columns != 1 && !is_square) name += 'x' + size(layout.columns);
  return name + eigen_suffix(number);
}

/// Whether one word of a name says so. `PlaneEquation` has the letters too.
bool names_quaternion(std::string_view name) {
  constexpr std::string_view words[] = {"qua", "quat", "quatf", "quatd", "fquat", "dquat"};
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  if (in_lower_case(name).find("quaternion") != std::string::npos) return true;
  for (std::size_t start = 0, end = 1; start < name.size(); start = end++) {
    if (!is_upper(name[start]) && !is_lower(name[start])) continue;
    while (end < name.size() && is_lower(name[end])) ++end;
    if (std::ranges::count(words, in_lower_case(name.substr(start, end - start))) != 0) return true;
  }
  return false;
}

bool is_four_reals(const Shape& shape) {
  const auto is_real = [](const Type* part) {
    return written_as(shape_of(*part)).kind == Form::real;
  };
  if (shape.kind == Form::array) return shape.extent == 4 && is_real(shape.inner[0]);
  return shape.members.size() == 4 && std::ranges::all_of(shape.members, is_real, &Field::type);
}

}  // namespace

void describe_glm_vector(MathType type, std::size_t length) {
  if (!begin_math_type(type, glm_prefix(type.part) + "vec" + std::to_string(length))) return;
  add_axes(type, length);
  type.shape.indexed = true;
}

void describe_glm_matrix(MathType type, const Shape& number, std::size_t columns,
                         std::size_t rows) {
  const std::string size =
      std::to_string(columns) + (rows != columns ? 'x' + std::to_string(rows) : "");
  if (!begin_math_type(type, glm_prefix(number) + "mat" + size)) return;
  for (std::size_t i = 0; i < columns; ++i) {
    type.shape.members.push_back({'c' + std::to_string(i), &type.part, i * type.part.bytes});
  }
  type.shape.indexed = true;
}

void describe_glm_quaternion(MathType type, bool w_first) {
  if (begin_math_type(type, glm_prefix(type.part) + "quat")) add_axes(type, 4, w_first ? 3 : 0);
}

void describe_eigen_quaternion(MathType type) {
  type.shape.starts_unset = type.shape.registry->zeroes_first = true;
  if (begin_math_type(type, "Quaternion" + eigen_suffix(type.part))) add_axes(type, 4);
}

bool describe_eigen_matrix(MathType type, EigenLayout layout) {
  Shape& shape = type.shape;
  shape.starts_unset = shape.registry->zeroes_first = true;
  if (!begin_math_type(type, eigen_name(layout, type.part))) return false;
  if (layout.rows < 0 || layout.columns < 0) return true;

  const auto rows = static_cast<std::size_t>(layout.rows);
  const auto columns = static_cast<std::size_t>(layout.columns);
  if (rows != 1 && columns != 1) {
    const char* const separator = std::max(rows, columns) > 10 ? "_" : "";
    for (std::size_t i = 0; i < rows * columns; ++i) {
      const std::size_t row = i % rows;
      const std::size_t column = i / rows;
      shape.members.push_back({'m' + std::to_string(row) + separator + std::to_string(column),
                               &type.part,
                               (layout.row_major ? row * columns + column : i) * type.part.bytes});
    }
  } else if (rows * columns <= std::size(axis_names)) {
    add_axes(type, rows * columns);
    shape.indexed = true;
  } else {
    shape.kind = Form::array;
    shape.inner = {&type.part};
    shape.extent = rows * columns;
  }
  return false;
}

}  // namespace detail

bool Type::is_quaternion() const {
  using namespace detail;
  const Shape& shape = shape_of(*this);
  if (!is_four_reals(written_as(shape))) return false;
  return shape.declares_quaternion || names_quaternion(shape.own_name) ||
         names_quaternion(unqualified(shape.spelling)) ||
         (shape.kind == Form::custom && inner_of(shape).is_quaternion());
}

}  // namespace inlay
