// Finds an aggregate's fields: how many there are, their types, where they lie, and their names.
#pragma once

#include <inlay/core/detail/type_info.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace inlay::detail {

inline constexpr int most_fields = 64;

/// The count of a type whose fields cannot be found.
inline constexpr int uncountable = -1;

template <class... Types>
struct Members {
  const volatile void* addresses[sizeof...(Types) + 1];
};

/// What has to be spelled out for each number of fields. `fits` says whether T takes that many
/// `{}`, which unlike other initialisers never spill into a C array. `bind` gives the Members, or
/// void if one is a bit-field.
template <int Count>
struct Arity;

template <>
struct Arity<0> {
  template <class T, class... More>
  static constexpr bool fits = requires { T{More{}...}; };

  template <class T>
  static constexpr Members<> bind(T&) noexcept {
    return {};
  }
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define INLAY_ROW1(F, row) F(row##1)
#define INLAY_ROW2(F, row) INLAY_ROW1(F, row), F(row##2)
#define INLAY_ROW3(F, row) INLAY_ROW2(F, row), F(row##3)
#define INLAY_ROW4(F, row) INLAY_ROW3(F, row), F(row##4)
#define INLAY_ROW5(F, row) INLAY_ROW4(F, row), F(row##5)
#define INLAY_ROW6(F, row) INLAY_ROW5(F, row), F(row##6)
#define INLAY_ROW7(F, row) INLAY_ROW6(F, row), F(row##7)
#define INLAY_ROW8(F, row) INLAY_ROW7(F, row), F(row##8)
#define INLAY_ROWS0(F)
#define INLAY_ROWS1(F) INLAY_ROW8(F, a),
#define INLAY_ROWS2(F) INLAY_ROWS1(F) INLAY_ROW8(F, b),
#define INLAY_ROWS3(F) INLAY_ROWS2(F) INLAY_ROW8(F, c),
#define INLAY_ROWS4(F) INLAY_ROWS3(F) INLAY_ROW8(F, d),
#define INLAY_ROWS5(F) INLAY_ROWS4(F) INLAY_ROW8(F, e),
#define INLAY_ROWS6(F) INLAY_ROWS5(F) INLAY_ROW8(F, f),
#define INLAY_ROWS7(F) INLAY_ROWS6(F) INLAY_ROW8(F, g),
#define INLAY_LIST(F, rows, rest) INLAY_ROWS##rows(F) INLAY_ROW##rest(F, h)
#define INLAY_NAME(name) name##_
#define INLAY_BRACES(name) {}
#define INLAY_ADDRESS(name) &name##_
#define INLAY_TYPE(name) decltype(name##_)
#define INLAY_ARITY(rows, rest)                                                                    \
  template <>                                                                                      \
  struct Arity<rows * 8 + rest> {                                                                  \
    template <class T, class... More>                                                              \
    static constexpr bool fits = requires { T{INLAY_LIST(INLAY_BRACES, rows, rest), More{}...}; }; \
                                                                                                   \
    template <class T>                                                                             \
    static constexpr auto bind(T& value) noexcept {                                                \
      auto& [INLAY_LIST(INLAY_NAME, rows, rest)] = value;                                          \
      if constexpr (requires { (INLAY_LIST(INLAY_ADDRESS, rows, rest)); }) {                       \
        return Members<INLAY_LIST(INLAY_TYPE, rows, rest)>{                                        \
            {INLAY_LIST(INLAY_ADDRESS, rows, rest)}};                                              \
      }                                                                                            \
    }                                                                                              \
  };
#define INLAY_ARITIES(rows)                                                                        \
  INLAY_ARITY(rows, 1) INLAY_ARITY(rows, 2) INLAY_ARITY(rows, 3) INLAY_ARITY(rows, 4)              \
  INLAY_ARITY(rows, 5) INLAY_ARITY(rows, 6) INLAY_ARITY(rows, 7) INLAY_ARITY(rows, 8)

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-value"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
INLAY_ARITIES(0) INLAY_ARITIES(1) INLAY_ARITIES(2) INLAY_ARITIES(3)
INLAY_ARITIES(4) INLAY_ARITIES(5) INLAY_ARITIES(6) INLAY_ARITIES(7)
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
// NOLINTEND(bugprone-macro-parentheses)
    // clang-format on

    /// Converts to any type that passes the test. It cannot be copied, so std::any does not take
    /// it.
    template <class Test>
    struct Probe {
  Probe() = default;
  Probe(const Probe&) = delete;

  template <class U>
    requires(Test::template passes<U>())
  operator U() const;
};

struct Anything {
  template <class U>
  static constexpr bool passes() {
    return true;
  }
};

/// Initialises a reference, which a Probe cannot.
struct LvalueProbe {
  template <class U>
  operator U&() const;
};

/// Whether U is the type of an anonymous union or struct in T. Clang says so in its name, and g++
/// gives it no destructor.
template <class T, class U>
constexpr bool is_anonymous_in() {
#if defined(__clang__)
  if constexpr (std::is_class_v<U> || std::is_union_v<U>) {
    const std::string_view name = type_name<U>();
    const std::string_view owner = type_name<T>();
    return name.back() == ')' && name.starts_with(owner) &&
           name.substr(owner.size()).starts_with("::(anonymous ");
  }
  return false;
#else
  return !std::is_destructible_v<U> && !std::is_base_of_v<U, T>;
#endif
}

/// Initialises only an anonymous union or struct in T. The other conversions are deleted and not
/// absent, so that no field's constructor template takes the probe instead.
template <class T>
struct AnonymousProbe {
  template <class U>
  operator U() && = delete;

  template <class U>
    requires(is_anonymous_in<T, U>())
  operator U() &&;
};

template <class T>
constexpr int count_fields();

/// Passes the bases of T: all of them, or those with `Count` fields.
template <class T, int Count = uncountable>
struct BaseOf {
  template <class U>
  static constexpr bool passes() {
    if constexpr (!std::is_base_of_v<U, T> || std::is_same_v<U, T>) {
      return false;
    } else if constexpr (Count == uncountable) {
      return true;
    } else {
      return count_fields<U>() == Count;
    }
  }
};

/// Passes the bases of T that hold data.
template <class T>
struct NonEmptyBaseOf {
  template <class U>
  static constexpr bool passes() {
    return BaseOf<T>::template passes<U>() && !std::is_empty_v<U>;
  }
};

template <class Test, int>
using NthProbe = Probe<Test>;

template <class T, class Test, int... I>
constexpr bool takes_probes(std::integer_sequence<int, I...>) {
  return requires { T{NthProbe<Test, I>{}...}; };
}

/// Parentheses, unlike braces, never spread their arguments over a C array.
template <class T, int... I>
constexpr bool takes_one_probe_each(std::integer_sequence<int, I...>) {
  return requires { T(NthProbe<Anything, I>{}...); };
}

template <int Count>
inline constexpr std::make_integer_sequence<int, Count> times{};

template <class T, int At, int... I>
inline constexpr bool is_anonymous_at =
    requires { T{std::conditional_t<I == At, AnonymousProbe<T>, Probe<Anything>>{}...}; };

template <class T, int... I>
constexpr bool has_anonymous_member(std::integer_sequence<int, I...>) {
  return (is_anonymous_at<T, I, I...> || ...);
}

/// Counts initialisers where some field cannot be built from `{}`.
template <class T, int Count = most_fields>
constexpr int count_by_probes() {
  if constexpr (takes_probes<T, Anything>(times<Count>)) {
    constexpr bool last = !takes_probes<T, Anything>(times<Count + 1>);
    return last && takes_one_probe_each<T>(times<Count>) && !has_anonymous_member<T>(times<Count>)
               ? Count
               : uncountable;
  } else if constexpr (Count > 1) {
    return count_by_probes<T, Count - 1>();
  } else {
    return uncountable;
  }
}

// NOLINTBEGIN(bugprone-branch-clone): each test may only be made once those before it have failed

/// The number of bases and fields. An anonymous union or struct makes a type uncountable, because a
/// structured binding of that type is a hard error.
template <class T, int Count = 0>
constexpr int count_initialisers() {
  if constexpr (!Arity<Count>::template fits<T>) {
    return count_by_probes<T>();
  } else if constexpr (Arity<Count>::template fits<T, AnonymousProbe<T>>) {
    return uncountable;
  } else if constexpr (requires { requires Arity<Count + 1>::template fits<T>; }) {
    return count_initialisers<T, Count + 1>();
  } else if constexpr (Arity<Count>::template fits<T, Probe<Anything>>) {
    return count_by_probes<T>();
  } else if constexpr (Arity<Count>::template fits<T, LvalueProbe>) {
    return uncountable;
  } else {
    return Count;
  }
}

template <class T, class Test, int Count = 0>
constexpr int count_leading() {
  if constexpr (Count < most_fields && takes_probes<T, Test>(times<Count + 1>)) {
    return count_leading<T, Test, Count + 1>();
  } else {
    return Count;
  }
}

/// Whether one of the first `Count` bases holds data.
template <class T, int Count, int... I>
constexpr bool inherits_data(std::integer_sequence<int, I...>) {
  if constexpr (requires { T{NthProbe<BaseOf<T>, I>{}..., Probe<NonEmptyBaseOf<T>>{}}; }) {
    return true;
  } else if constexpr (sizeof...(I) + 1 < Count) {
    return inherits_data<T, Count>(times<sizeof...(I) + 1>);
  } else {
    return false;
  }
}

template <class T, int Count = 1>
constexpr int count_fields_of_base() {
  if constexpr (takes_probes<T, BaseOf<T, Count>>(times<1>)) {
    return Count;
  } else if constexpr (Count < most_fields) {
    return count_fields_of_base<T, Count + 1>();
  } else {
    return uncountable;
  }
}

template <class T, int... I>
constexpr bool starts_with_base(std::integer_sequence<int, 0, I...>) {
  return requires { T{Probe<BaseOf<T>>{}, NthProbe<Anything, I>{}...}; };
}

/// A structured binding needs all fields in one class: T itself, or its only base.
template <class T>
constexpr int count_fields() {
  if constexpr (std::is_empty_v<T>) {
    return 0;
  } else if constexpr (!std::is_aggregate_v<T> || !std::is_class_v<T>) {
    return uncountable;
  } else if constexpr (constexpr int all = count_initialisers<T>();
                       all <= 0 || HasProtectedBase<T>::value) {
    return uncountable;
  } else if constexpr (!Arity<0>::fits<T>) {
    return starts_with_base<T>(times<all>) ? uncountable : all;
  } else if constexpr (constexpr int bases = count_leading<T, BaseOf<T>>(); bases == 0) {
    return all;
  } else if constexpr (!inherits_data<T, bases>(times<0>)) {
    return all - bases;
  } else if constexpr (all == 1) {
    return count_fields_of_base<T>();
  } else {
    return uncountable;
  }
}

// NOLINTEND(bugprone-branch-clone)

template <class T>
inline constexpr int field_count = count_fields<T>();

template <class T>
using MembersOf = decltype(Arity<field_count<T>>::bind(std::declval<T&>()));

template <class Bound>
inline constexpr bool are_values = false;

template <class... Types>
inline constexpr bool are_values<Members<Types...>> =
    !std::disjunction_v<std::is_reference<Types>...>;

/// Gives a T's fields constant addresses without building one.
template <class T>
union Hollow {
  constexpr Hollow() noexcept : nothing() {}
  constexpr ~Hollow() {}  // NOLINT(modernize-use-equals-default): T's own must not run

  char nothing;
  T value;
};

template <class T>
inline constexpr Hollow<T> hollow;

template <class T>
inline constexpr auto hollow_members = Arity<field_count<T>>::bind(hollow<T>.value);

struct FieldAddress {
  const volatile void* address;
};

template <class T>
concept HasTupleProtocol = requires { std::tuple_size<T>::value; };

/// A structured binding goes through such a type's own `get`, which need not give its fields.
template <class T>
concept GetsItsFields =
    (static_cast<int>(std::tuple_size<T>::value) == field_count<T>) && requires {
      typename std::bool_constant<Arity<field_count<T>>::bind(hollow<T>.value).addresses[0] !=
                                  nullptr>;
    };

template <class T>
concept HasFindableFields = (field_count<T> != uncountable) &&
                            (!HasTupleProtocol<T> || GetsItsFields<T>) && are_values<MembersOf<T>>;

/// The last identifier in this is the field's name.
template <FieldAddress Address>
constexpr const char* field_signature() noexcept {
  return INLAY_SIGNATURE;
}

}  // namespace inlay::detail

#undef INLAY_ROW1
#undef INLAY_ROW2
#undef INLAY_ROW3
#undef INLAY_ROW4
#undef INLAY_ROW5
#undef INLAY_ROW6
#undef INLAY_ROW7
#undef INLAY_ROW8
#undef INLAY_ROWS0
#undef INLAY_ROWS1
#undef INLAY_ROWS2
#undef INLAY_ROWS3
#undef INLAY_ROWS4
#undef INLAY_ROWS5
#undef INLAY_ROWS6
#undef INLAY_ROWS7
#undef INLAY_LIST
#undef INLAY_NAME
#undef INLAY_BRACES
#undef INLAY_ADDRESS
#undef INLAY_TYPE
#undef INLAY_ARITY
#undef INLAY_ARITIES
