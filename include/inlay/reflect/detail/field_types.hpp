// Recognises the types that a schema knows, and says which can be fields.
#pragma once

#include <inlay/core/detail/aggregate.hpp>
#include <inlay/core/detail/type_info.hpp>
#include <inlay/core/entity.hpp>

#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <variant>

namespace inlay::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;

template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

template <class T>
inline constexpr bool is_std_array = false;

template <class T, std::size_t Length>
inline constexpr bool is_std_array<std::array<T, Length>> = true;

template <class T>
concept IsTuple = is_instance<T, std::pair> || is_instance<T, std::tuple>;

template <class T>
concept IsSet = requires(T& set) { set.extract(set.begin()).value(); };

template <class T>
concept IsMap = requires(T& map) { map.extract(map.begin()).mapped(); };

template <class T>
concept IsList = requires(T& list) {
  list.pop_back();
  list.size();
  typename T::iterator;
  { list[0] } -> std::same_as<typename T::value_type&>;
  requires requires { T(list.size()).swap(list); } ||
               !std::is_default_constructible_v<typename T::value_type>;
} && !requires { typename T::traits_type; };

// These standard types are known by their members, since their headers are slow to compile. The
// name rules out a class that is derived from one, and may have more in it.

template <class T>
concept IsStandard = type_name<T>().starts_with("std::");

/// A duration or a time point.
template <class T>
concept IsTime = requires { typename T::period; } && std::is_arithmetic_v<typename T::rep> &&
                 sizeof(T) == sizeof(typename T::rep) && IsStandard<T>;

template <class T>
concept IsPath = requires { T::preferred_separator; } && IsStandard<T>;

template <class T>
concept IsBitset = requires(T& bits) { bits.to_ullong(); } && IsStandard<T>;

template <class T>
concept IsLinkedList = requires(T& list) { list.splice(list.end(), list); } && IsStandard<T>;

template <class T>
constexpr bool is_field_type() noexcept;

template <template <class...> class Template, class... Types>
constexpr bool are_field_types(const Template<Types...>*) noexcept {
  return (is_field_type<Types>() && ...);
}

/// False for what cannot be written or made. Any other type may be described by hand.
template <class T>
constexpr bool is_field_type() noexcept {
  if constexpr (std::is_const_v<T> || std::is_volatile_v<T>) {
    return false;
  } else if constexpr (std::is_array_v<T>) {
    return is_field_type<std::remove_extent_t<T>>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    return sizeof(T) <= 8 && !std::is_same_v<T, long double>;
  } else if constexpr (IsMap<T>) {
    using Mapped = typename T::mapped_type;
    return is_field_type<typename T::key_type>() && is_field_type<Mapped>() &&
           std::is_move_constructible_v<Mapped>;
  } else if constexpr (IsList<T> || IsLinkedList<T> || IsSet<T> || is_std_array<T> ||
                       is_instance<T, std::optional>) {
    return is_field_type<typename T::value_type>();
  } else if constexpr (IsTuple<T> || is_instance<T, std::variant>) {
    return are_field_types(static_cast<const T*>(nullptr));
  } else if constexpr (requires {
                         typename T::deleter_type;
                         typename T::element_type;
                       }) {
    // A unique_ptr to an incomplete type cannot be destroyed here.
    return requires { sizeof(typename T::element_type); };
  } else {
    return std::is_enum_v<T> || std::is_class_v<T> || std::is_union_v<T> || std::is_pointer_v<T>;
  }
}

template <class... Types>
constexpr bool any_volatile(const Members<Types...>*) noexcept {
  return (std::is_volatile_v<Types> || ...);
}

/// g++ cannot bind a volatile field in a constant expression.
template <class T>
concept HasNamedFields =
    HasFindableFields<T> && !any_volatile(static_cast<const MembersOf<T>*>(nullptr));

/// Whether T can be added with no description by hand.
template <class T>
constexpr bool is_reflectable() noexcept {
  constexpr bool standard = !std::is_class_v<T> || std::is_same_v<T, std::string> ||
                            std::is_same_v<T, Entity> || IsList<T> || IsMap<T> || IsSet<T> ||
                            IsTuple<T> || is_std_array<T> || is_instance<T, std::optional> ||
                            is_instance<T, std::variant> || IsPath<T>;
  if constexpr (standard && !std::is_union_v<T>) {
    return is_field_type<T>() && !std::is_pointer_v<T>;
  } else {
    return HasNamedFields<T> || IsTime<T> || IsBitset<T> || IsLinkedList<T>;
  }
}

}  // namespace inlay::detail
