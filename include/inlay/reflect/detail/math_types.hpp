// What <inlay/glm.hpp> and <inlay/eigen.hpp> share. They describe dozens of types, so their
// templates only gather numbers, and all else is done in src/reflect/math_types.cpp.
#pragma once

#include <inlay/reflect/schema.hpp>

namespace inlay::detail {

/// A vector, a quaternion or a matrix whose numbers lie in place.
struct MathType {
  Shape& shape;
  const TypeInfo& info;
  /// The type of its numbers, or of a glm matrix's columns.
  const Shape& part;
};

template <class T, class Part>
MathType math_type(Registry& registry) {
  return {shape_for<T>(registry), type_info<T>, shape_for<Part>(registry)};
}

/// The template arguments of an Eigen::Matrix or an Eigen::Array. A dynamic size is negative.
struct EigenLayout {
  int rows = 0;
  int columns = 0;
  bool row_major = false;
  bool is_array = false;
};

// Each of these leaves a type alone if it has a description already.

void describe_glm_vector(MathType type, std::size_t length);
void describe_glm_matrix(MathType type, const Shape& number, std::size_t columns, std::size_t rows);
void describe_glm_quaternion(MathType type, bool w_first);
void describe_eigen_quaternion(MathType type);
/// True if the caller is still to say how a type of dynamic size is read.
bool describe_eigen_matrix(MathType type, EigenLayout layout);

}  // namespace inlay::detail
