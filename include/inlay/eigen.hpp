// Describes Eigen's types to a Schema. It needs Eigen, and nothing else of Inlay includes it.
#pragma once

#include <inlay/reflect/detail/math_types.hpp>

#include <Eigen/Core>
#include <Eigen/Geometry>

namespace inlay {
namespace detail {

/// What a matrix of dynamic size is read as. Its values go column by column.
template <class Number>
struct DynamicMatrix {
  std::uint32_t rows = 0;
  std::uint32_t cols = 0;
  std::vector<Number> values;
};

template <class T>
std::vector<typename T::Scalar> eigen_values(const T& matrix) {
  std::vector<typename T::Scalar> values;
  values.reserve(static_cast<std::size_t>(matrix.size()));
  for (Eigen::Index i = 0; i < matrix.size(); ++i) {
    values.push_back(matrix(i % matrix.rows(), i / matrix.rows()));
  }
  return values;
}

/// Empty if T cannot have this size, or there are not that many values.
template <class T>
std::optional<T> eigen_from(std::uint64_t rows, std::uint64_t columns,
                            const std::vector<typename T::Scalar>& values) {
  const auto fits = [](std::uint64_t size, int fixed, int most) {
    return (fixed < 0 || std::cmp_equal(size, fixed)) &&
           std::cmp_less_equal(size, most < 0 ? INT32_MAX : most);
  };
  if (!fits(rows, T::RowsAtCompileTime, T::MaxRowsAtCompileTime) ||
      !fits(columns, T::ColsAtCompileTime, T::MaxColsAtCompileTime) ||
      rows * columns != values.size()) {
    return std::nullopt;
  }
  T matrix;
  matrix.resize(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
  for (Eigen::Index i = 0; i < matrix.size(); ++i) {
    matrix(i % matrix.rows(), i / matrix.rows()) = values[static_cast<std::size_t>(i)];
  }
  return matrix;
}

template <class T>
void describe_dynamic_eigen(Shape& shape) {
  using Values = std::vector<typename T::Scalar>;
  using Matrix = DynamicMatrix<typename T::Scalar>;
  if constexpr (T::IsVectorAtCompileTime) {
    describe_as<T, Values>(shape, &eigen_values<T>, [](const Values& values) {
      return T::ColsAtCompileTime == 1 ? eigen_from<T>(values.size(), 1, values)
                                       : eigen_from<T>(1, values.size(), values);
    });
  } else {
    describe_as<T, Matrix>(
        shape,
        [](const T& matrix) {
          return Matrix{static_cast<std::uint32_t>(matrix.rows()),
                        static_cast<std::uint32_t>(matrix.cols()), eigen_values(matrix)};
        },
        [](const Matrix& read) { return eigen_from<T>(read.rows, read.cols, read.values); });
  }
}

template <class T>
void describe_eigen(Registry& registry) {
  using Number = typename T::Scalar;
  static_assert(std::is_arithmetic_v<Number>,
                "inlay: add_eigen takes types of plain numbers. Use as<Other>(to, from).");
  const MathType type = math_type<T, Number>(registry);
  if constexpr (std::is_base_of_v<Eigen::QuaternionBase<T>, T>) {
    static_assert(sizeof(T) == 4 * sizeof(Number), "inlay: add_eigen takes no Map.");
    describe_eigen_quaternion(type);
  } else {
    static_assert(std::is_base_of_v<Eigen::PlainObjectBase<T>, T>,
                  "inlay: add_eigen takes a Matrix, an Array or a Quaternion.");
    [[maybe_unused]] const bool unfinished =
        describe_eigen_matrix(type, {T::RowsAtCompileTime, T::ColsAtCompileTime, T::IsRowMajor != 0,
                                     std::is_base_of_v<Eigen::ArrayBase<T>, T>});
    if constexpr (T::RowsAtCompileTime < 0 || T::ColsAtCompileTime < 0) {
      if (unfinished) describe_dynamic_eigen<T>(type.shape);
    }
  }
}

template <class... Types>
void describe_eigen_types(Registry& registry) {
  (describe_eigen<Types>(registry), ...);
}

}  // namespace detail

/// Describes Eigen's vectors and square matrices of 2 to 4 floats, doubles or ints, and its
/// quaternions, so that they can be fields. `More` lists any other Matrix or Array:
///
///     inlay::add_eigen<Eigen::VectorXd, Eigen::Matrix<float, 6, 6>>(schema);
///
/// A quaternion, or a vector of up to four, has the fields x, y, z and w, and a longer or dynamic
/// vector is a list. A matrix has fields such as m12, for row 1 and column 2, or if it is dynamic
/// has rows, cols and values. Both go column by column, however Eigen stores them. What Inlay
/// builds starts as zero. A type that is described by hand keeps that description.
template <class... More>
void add_eigen(Schema& schema) {
  using namespace Eigen;
  detail::describe_eigen_types<Vector2f, Vector3f, Vector4f, Vector2d, Vector3d, Vector4d, Vector2i,
                               Vector3i, Vector4i, Matrix2f, Matrix3f, Matrix4f, Matrix2d, Matrix3d,
                               Matrix4d, Matrix2i, Matrix3i, Matrix4i, Quaternionf, Quaterniond,
                               More...>(registry_of(schema));
}

}  // namespace inlay
