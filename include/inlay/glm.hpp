// Describes glm's types to a Schema. It needs glm, and nothing else of Inlay includes it.
#pragma once

#include <inlay/reflect/detail/math_types.hpp>

#include <cstddef>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

namespace inlay {
namespace detail {

template <glm::length_t Length, class Number, glm::qualifier Q>
void describe_glm(Registry& registry, const glm::vec<Length, Number, Q>*) {
  describe_glm_vector(math_type<glm::vec<Length, Number, Q>, Number>(registry), Length);
}

template <glm::length_t Columns, glm::length_t Rows, class Number, glm::qualifier Q>
void describe_glm(Registry& registry, const glm::mat<Columns, Rows, Number, Q>*) {
  using ColumnVector = glm::vec<Rows, Number, Q>;
  describe_glm(registry, static_cast<const ColumnVector*>(nullptr));
  describe_glm_matrix(math_type<glm::mat<Columns, Rows, Number, Q>, ColumnVector>(registry),
                      shape_for<Number>(registry), Columns, Rows);
}

// Macros choose where w lies, and their names and defaults differ between glm's versions.
template <class Number, glm::qualifier Q>
void describe_glm(Registry& registry, const glm::qua<Number, Q>*) {
  using Quaternion = glm::qua<Number, Q>;
  describe_glm_quaternion(math_type<Quaternion, Number>(registry), offsetof(Quaternion, w) == 0);
}

template <class... Types>
void describe_glm_types([[maybe_unused]] Registry& registry) {
  (describe_glm(registry, static_cast<const Types*>(nullptr)), ...);
}

}  // namespace detail

/// Describes glm's vectors of float, double, int, unsigned and bool, and its quaternions and
/// matrices of float and double, so that they can be fields. `More` lists any others:
///
///     inlay::add_glm<glm::u8vec4, glm::aligned_vec3>(schema);
///
/// A vector or a quaternion has the fields x, y, z and w, in that order however glm stores them. A
/// matrix has its columns, c0 to c3. A type that is described by hand keeps that description. To be
/// a component itself, a type still needs `schema.add<glm::vec3>("Position")`.
template <class... More>
void add_glm(Schema& schema) {
  using namespace glm;
  inlay::detail::Registry& registry = registry_of(schema);
  inlay::detail::describe_glm_types<ivec2, ivec3, ivec4, uvec2, uvec3, uvec4, bvec2, bvec3, bvec4,
                                    quat, dquat, More...>(registry);
  // Matrices bring the vectors of float and double.
  inlay::detail::describe_glm_types<mat2, mat2x3, mat2x4, mat3x2, mat3, mat3x4, mat4x2, mat4x3,
                                    mat4, dmat2, dmat2x3, dmat2x4, dmat3x2, dmat3, dmat3x4, dmat4x2,
                                    dmat4x3, dmat4>(registry);
}

}  // namespace inlay
