// Finds the coordinates in a position component. docs/space.md lists the forms that it knows.
#pragma once

#include <inlay/core/detail/fields.hpp>
#include <inlay/core/traits.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <tuple>
#include <type_traits>

namespace inlay::detail {

template <class... Types>
inline constexpr bool are_coordinates =
    std::conjunction_v<std::is_arithmetic<std::remove_cvref_t<Types>>...>;

template <class T>
inline constexpr bool is_std_tuple = false;
template <class... Types>
inline constexpr bool is_std_tuple<std::tuple<Types...>> = true;

/// How many numbers `operator[]` reaches in an array or an Eigen vector. Zero for any other type.
template <class T>
constexpr std::size_t subscript_count() noexcept {
  if constexpr (!requires(T& value) { requires are_coordinates<decltype(value[0])>; }) {
    return 0;
  } else if constexpr (requires { T::SizeAtCompileTime; }) {
    return static_cast<std::size_t>(T::SizeAtCompileTime);
  } else if constexpr (HasTupleProtocol<T>) {
    return std::tuple_size_v<T>;
  } else {
    return std::extent_v<T>;
  }
}

template <class T>
constexpr int plain_field_count() noexcept {
  if constexpr (std::is_aggregate_v<T> && std::is_class_v<T> && !HasTupleProtocol<T>) {
    return count_fields<T, QuickSearch>();
  } else {
    return uncountable;
  }
}

/// A tuple of references to the coordinates, or of their values if Traits computes them. It is
/// empty if they cannot be found.
template <class V>
INLAY_INLINE auto tie_coordinates(V& value) {
  using T = std::remove_const_t<V>;
  if constexpr (requires { Traits<T>::coordinates(value); }) {
    decltype(auto) own = Traits<T>::coordinates(value);
    if constexpr (is_std_tuple<decltype(own)>) {
      return own;
    } else if constexpr (std::is_reference_v<decltype(own)>) {
      return tie_coordinates(own);
    } else {
      return std::apply([](auto... each) { return std::tuple(each...); }, tie_coordinates(own));
    }
  } else if constexpr (requires { requires are_coordinates<decltype(T::x), decltype(T::y)>; }) {
    if constexpr (requires { requires are_coordinates<decltype(T::z)>; }) {
      return std::tie(value.x, value.y, value.z);
    } else {
      return std::tie(value.x, value.y);
    }
  } else if constexpr (subscript_count<T>() == 2) {
    return std::tuple<decltype(value[0]), decltype(value[0])>(value[0], value[1]);
  } else if constexpr (subscript_count<T>() == 3) {
    using Element = decltype(value[0]);
    return std::tuple<Element, Element, Element>(value[0], value[1], value[2]);
  } else if constexpr (plain_field_count<T>() == 1) {
    auto& [only] = value;
    return tie_coordinates(only);
  } else if constexpr (plain_field_count<T>() == 2) {
    auto& [first, second] = value;
    if constexpr (are_coordinates<decltype(first), decltype(second)>) {
      return std::tie(first, second);
    } else {
      return std::tuple();
    }
  } else {
    return std::tuple();
  }
}

template <std::size_t Dimensions>
using PointIn = std::array<double, Dimensions>;

/// Calls `visit(axis)` for each. At -O2, g++ would leave a loop this short rolled up.
template <std::size_t Dimensions, class Visit>
INLAY_INLINE void for_each_axis(Visit visit) {
  visit(std::size_t{0});
  visit(std::size_t{1});
  if constexpr (Dimensions == 3) visit(std::size_t{2});
}

/// At -O2, g++ 12 drops the rounding where two doubles become floats and then doubles again.
INLAY_INLINE float round_to_float(double value) noexcept {
  const volatile auto rounded = static_cast<float>(value);
  return rounded;
}

template <class Position>
struct Coordinates {
  using Tied = decltype(tie_coordinates(std::declval<Position&>()));
  static constexpr std::size_t dimensions = std::tuple_size_v<Tied> == 3 ? 3 : 2;
  static_assert(std::tuple_size_v<Tied> == dimensions,
                "inlay: a position has members x and y, and perhaps z, or is an array or vector of "
                "2 or 3 numbers, or a struct that holds only that. For any other type, give its "
                "Traits a function `coordinates`.");

  using Point = PointIn<dimensions>;
  /// The padding keeps an empty tuple from causing a second error.
  using First =
      std::tuple_element_t<0, decltype(std::tuple_cat(std::declval<Tied>(), std::tuple(0)))>;
  using Number = std::remove_cvref_t<First>;
  static constexpr bool is_writable = std::is_same_v<First, Number&>;

  INLAY_INLINE static Point of(const Position& position) {
    return std::apply([](auto... each) { return Point{static_cast<double>(each)...}; },
                      tie_coordinates(position));
  }

  /// A copy of `position` with other coordinates.
  template <class T>
  INLAY_INLINE static Position moved(const Position& position,
                                     const std::array<T, dimensions>& to) {
    static_assert(is_writable,
                  "inlay: this call makes a position, so Traits::coordinates must take `auto&` and "
                  "return a reference, or a std::tie.");
    Position copy = position;
    std::size_t axis = 0;
    std::apply([&](auto&... each) { (assign(each, to[axis++]), ...); }, tie_coordinates(copy));
    return copy;
  }

 private:
  /// An integer saturates, since converting a double that it cannot hold is undefined.
  template <class T, class From>
  INLAY_INLINE static void assign(T& coordinate, From value) noexcept {
    if constexpr (std::is_integral_v<T> && std::is_floating_point_v<From>) {
      constexpr auto least = static_cast<double>(std::numeric_limits<T>::lowest());
      constexpr auto most = static_cast<double>((std::numeric_limits<T>::max)());
      value = std::clamp(value, least, sizeof(T) < 8 ? most : most * (1 - 0x1p-53));
    }
    if constexpr (std::is_same_v<T, float>) {
      coordinate = round_to_float(value);
    } else {
      coordinate = static_cast<T>(value);
    }
  }
};

}  // namespace inlay::detail
