// Finds an aggregate's fields for a schema or an event tap: their number, types, offsets and names.
//
// It extends the counter and the bindings of fields.hpp to 64 fields, and to fields that cannot be
// built from `{}`. That is slow to parse, so <inlay/core.hpp> does not include it.
#pragma once

#include <inlay/core/detail/fields.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

namespace inlay::detail {

// clang-format off
INLAY_ARITIES(4); INLAY_ARITIES(5); INLAY_ARITIES(6); INLAY_ARITIES(7);
// clang-format on

namespace initialiser {

/// Initialises a field of any type. Unlike Any, it loses to a forwarding constructor, so types
/// such as std::optional take it too. It cannot be copied, so std::any does not take it that way.
template <int Position>
struct Probe {
  Probe() = default;
  Probe(const Probe&) = delete;

  template <class U>
  operator U() const;
};

/// Questions about a T that is built from one Probe for each of `I`, which counts from zero.
template <class T, int... I>
struct Probed {
  /// T takes the probes, and then `More`.
  template <class... More>
  static constexpr bool takes = requires { T{Probe<I>{}..., More{}...}; };

  /// T takes them with `Other` in place of the one at `At`.
  template <int At, class Other>
  static constexpr bool takes_at =
      requires { T{std::conditional_t<I == At, Other, Probe<I>>{}...}; };

  template <int At, class Test>
  static constexpr bool stands_at = !takes_at<At, AnyBut<Test>> && takes_at<At, Any>;

  template <class Test>
  static constexpr bool starts_with =
      takes_at<0, Any> ? !takes_at<0, AnyBut<Test>> : takes_at<0, ForwardedTo<Test>>;

  /// Whether there is exactly one probe for each position, and T can be bound. Parentheses,
  /// unlike braces, never spread their arguments over a C array. count_after_bases only sees the
  /// bases of a T that can be built from `{}`, so any other T must have none.
  static constexpr bool is_exact() noexcept {
    constexpr bool one_each = requires { T(Probe<I>{}...); };
    return one_each && !takes<Probe<-1>> && !takes<Reference> &&
           !(stands_at<I, Anonymous> || ...) && (Takes<T, 0> || !starts_with<BaseOf<T>>);
  }
};

template <class T, int... I>
Probed<T, I...> probed(std::integer_sequence<int, I...>);

}  // namespace initialiser

/// As QuickSearch, but where `{}` is refused it looks for the longest list of probes that T takes.
struct FullSearch {
  static constexpr int most_fields = 64;

  template <class T, int Known, int Count = most_fields>
  static constexpr int count_without_braces() noexcept {
    using Probed = decltype(initialiser::probed<T>(std::make_integer_sequence<int, Count>()));
    if constexpr (Count <= Known) {
      return uncountable;
    } else if constexpr (Probed::template takes<>) {
      return Probed::is_exact() ? Count : uncountable;
    } else {
      return count_without_braces<T, Known, Count - 1>();
    }
  }
};

template <class T>
inline constexpr int field_count = count_fields<T, FullSearch>();

template <class T>
using MembersOf = decltype(Arity<field_count<T>>::bind(std::declval<T&>()));

template <class Bound>
inline constexpr bool are_values = false;

template <class... Types>
inline constexpr bool are_values<Members<Types...>> =
    !std::disjunction_v<std::is_reference<Types>...>;

/// Storage for a T that is never built. It gives T's fields constant addresses, from which their
/// offsets and names are read.
template <class T>
union Hollow {
  constexpr Hollow() noexcept : nothing() {}
  constexpr ~Hollow() {}  // NOLINT(modernize-use-equals-default): T's own must not run

  char nothing;
  T value;
};

// clang 16 takes a union for a literal type only if all its members are.
#if defined(__clang__) && __clang_major__ == 16
template <class T>
inline constinit const Hollow<T> hollow;
#else
template <class T>
inline constexpr Hollow<T> hollow;
#endif

template <class T>
inline constexpr auto hollow_members = Arity<field_count<T>>::bind(hollow<T>.value);

/// For a tuple-like type: its `get` gives as many values as it has fields, at constant addresses.
template <class T>
concept GetsItsFields =
    (static_cast<int>(std::tuple_size<T>::value) == field_count<T>) && requires {
      typename std::bool_constant<Arity<field_count<T>>::bind(hollow<T>.value).addresses[0] !=
                                  nullptr>;
    };

/// T can be bound, and has no field that is a reference or a bit-field.
template <class T>
concept HasFindableFields = (field_count<T> != uncountable) &&
                            (!HasTupleProtocol<T> || GetsItsFields<T>) && are_values<MembersOf<T>>;

/// Before clang 18, only a class can carry a field's address into a template.
template <class Pointer>
struct FieldAddress {
  Pointer address;
};

/// The compiler spells the address out in this signature, so its last identifier is the field's
/// name. Without T, MSVC can mix up the fields of different structs.
template <class T, auto Address>
constexpr const char* field_signature() noexcept {
  return INLAY_SIGNATURE;
}

template <class T, std::size_t I>
constexpr auto field_address() noexcept {
#if defined(_MSC_VER)
  // A struct and its first field have one address, so this one keeps its type.
  return Arity<field_count<T>>::bind(hollow<T>.value, [](auto, auto&... fields) {
    const auto address = std::get<I>(std::tuple(__builtin_addressof(fields)...));
    return FieldAddress<decltype(address)>{address};
  });
#else
  return FieldAddress<const volatile void*>{hollow_members<T>.addresses[I]};
#endif
}

/// It is read at compile time, since clang-cl cannot make a symbol that holds a field's address.
template <class T, std::size_t I>
inline constexpr auto field_name = [] {
  constexpr const char* signature = field_signature<T, field_address<T, I>()>();
  return parsed<room_for(signature)>(signature, Spelled::field);
}();

}  // namespace inlay::detail
