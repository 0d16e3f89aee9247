// Passes the fields of a plain struct to a function.
//
// Every program includes this, and it is tried on component types that nobody asked to reflect. So,
// unlike the search for fields that a schema makes, it covers only common structs, is quick to
// parse, and declines any type on which a structured binding might not compile.
#pragma once

#include <inlay/core/detail/config.hpp>

#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

namespace inlay::detail {

inline constexpr int most_applied_fields = 32;

/// `takes` says whether T can be built from `Count` times `{}` and then a value of each of `More`.
template <int Count>
struct FieldList {
  template <class T, class... More>
  static constexpr bool takes = Count == 0 && requires { T{More{}...}; };
};

template <class Field>
struct OwnField {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is used within the expression
  static const Field& of(const Field& field) noexcept { return field; }
};

/// What a reference leads to is no part of the value, and may be gone.
template <class Target>
struct OwnField<Target&> {
  static int of(const Target&) noexcept { return 0; }
};

template <class Target>
struct OwnField<Target&&> : OwnField<Target&> {};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define INLAY_FIRST1(F, x) F(x##0)
#define INLAY_FIRST2(F, x) F(x##0), F(x##1)
#define INLAY_FIRST3(F, x) F(x##0), F(x##1), F(x##2)
#define INLAY_FIRST4(F, x) F(x##0), F(x##1), F(x##2), F(x##3)
#define INLAY_FOURS0(F)
#define INLAY_FOURS1(F) INLAY_FIRST4(F, a),
#define INLAY_FOURS2(F) INLAY_FOURS1(F) INLAY_FIRST4(F, b),
#define INLAY_FOURS3(F) INLAY_FOURS2(F) INLAY_FIRST4(F, c),
#define INLAY_FOURS4(F) INLAY_FOURS3(F) INLAY_FIRST4(F, d),
#define INLAY_FOURS5(F) INLAY_FOURS4(F) INLAY_FIRST4(F, e),
#define INLAY_FOURS6(F) INLAY_FOURS5(F) INLAY_FIRST4(F, f),
#define INLAY_FOURS7(F) INLAY_FOURS6(F) INLAY_FIRST4(F, g),
#define INLAY_FIELD(x) x##_
#define INLAY_OWN(x) OwnField<decltype(x##_)>::of(x##_)
#define INLAY_EMPTY(x) {}
#define INLAY_EACH_FIELD(F, fours, rest) INLAY_FOURS##fours(F) INLAY_FIRST##rest(F, h)
#define INLAY_FIELD_LIST(fours, rest)                                                   \
  template <>                                                                           \
  struct FieldList<4 * fours + rest> {                                                  \
    template <class T, class... More>                                                   \
    static constexpr bool takes =                                                       \
        requires { T{INLAY_EACH_FIELD(INLAY_EMPTY, fours, rest), More{}...}; };         \
    template <class T, class Visit>                                                     \
    static auto apply(const T& value, Visit visit) {                                    \
      const auto& [INLAY_EACH_FIELD(INLAY_FIELD, fours, rest)] = value;                 \
      return visit(INLAY_EACH_FIELD(INLAY_OWN, fours, rest));                           \
    }                                                                                   \
  };
#define INLAY_FIELD_LISTS(fours)                                                        \
  INLAY_FIELD_LIST(fours, 1) INLAY_FIELD_LIST(fours, 2)                                 \
  INLAY_FIELD_LIST(fours, 3) INLAY_FIELD_LIST(fours, 4)

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
INLAY_FIELD_LISTS(0) INLAY_FIELD_LISTS(1) INLAY_FIELD_LISTS(2) INLAY_FIELD_LISTS(3)
INLAY_FIELD_LISTS(4) INLAY_FIELD_LISTS(5) INLAY_FIELD_LISTS(6) INLAY_FIELD_LISTS(7)
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
// NOLINTEND(bugprone-macro-parentheses)

#undef INLAY_FIRST1
#undef INLAY_FIRST2
#undef INLAY_FIRST3
#undef INLAY_FIRST4
#undef INLAY_FOURS0
#undef INLAY_FOURS1
#undef INLAY_FOURS2
#undef INLAY_FOURS3
#undef INLAY_FOURS4
#undef INLAY_FOURS5
#undef INLAY_FOURS6
#undef INLAY_FOURS7
#undef INLAY_FIELD
#undef INLAY_OWN
#undef INLAY_EMPTY
#undef INLAY_EACH_FIELD
#undef INLAY_FIELD_LIST
#undef INLAY_FIELD_LISTS

/// How many fields `apply_fields` passes. Zero for a type that it declines.
template <class T>
constexpr int applied_fields() noexcept;
// clang-format on

// Initialisers that show what stands at one place of an aggregate, by whether it takes them. A
// class with a forwarding constructor would take any of them, and might then fail to compile. So
// they convert to every type, by a conversion that ties with such a constructor.
namespace initialiser {

struct Any {
  template <class U>
  operator U() &&;
};

/// Refused where the type passes the test. A deleted conversion would instead be passed on to the
/// first field of that type.
template <class Test>
class AnyBut {
  template <class U>
    requires(Test::template passes<U>())
  operator U() &&;

 public:
  template <class U>
    requires(!Test::template passes<U>())
  operator U() &&;
};

/// Leaves a type that passes the test to its own forwarding constructor.
template <class Test>
struct ForwardedTo {
  template <class U>
    requires(!Test::template passes<U>())
  operator U() &&;
};

struct Reference {
  template <class U>
  operator U&() const;
};

/// Passes a type with no name, such as an anonymous union.
struct Unnamed {
  template <class U>
  static constexpr bool passes() noexcept {
    const std::string_view signature = std::is_aggregate_v<U> ? INLAY_SIGNATURE : "";
    for (const char* sign : {"<unnamed", "(unnamed", "(anonymous union", "(anonymous struct"}) {
      if (signature.find(sign) != std::string_view::npos) return true;
    }
    return false;
  }
};

/// Passes the bases of T: all, those that are empty, or those with that many fields.
template <class T, int Fields = -1>
struct BaseWith {
  template <class U>
  static constexpr bool passes() noexcept {
    if constexpr (!std::is_base_of_v<U, T> || std::is_same_v<U, T>) {
      return false;
    } else if constexpr (Fields > 0) {
      return applied_fields<U>() == Fields;
    } else {
      return Fields < 0 || std::is_empty_v<U>;
    }
  }
};

template <class T, int Place, class... Next>
concept Takes = FieldList<Place>::template takes<T, Next...>;

template <class T, int Place, class Test>
concept StandsAt = !Takes<T, Place, AnyBut<Test>> && Takes<T, Place, Any>;

/// Whether T takes a few values at `Place`, as it does for a C array.
template <class T, int Place, class... Values>
constexpr bool takes_values() noexcept {
  if constexpr (sizeof...(Values) == 16) {
    return false;
  } else {
    return Takes<T, Place, Any, Values...> || takes_values<T, Place, Any, Values...>();
  }
}

/// For a place that does not take `{}`.
template <class T, int Place>
concept HasFieldAt = takes_values<T, Place>() || Takes<T, Place, int> ||
                     Takes<T, Place, const Any> || Takes<T, Place, Reference>;

}  // namespace initialiser

#if defined(__GNUC__) && !defined(__clang__)
template <class... Types>
inline constexpr bool are_destructible = (std::is_destructible_v<Types> && ...);

/// g++ takes `{}` for a base whose destructor is protected, and no other initialiser, so such a
/// base would be counted as a field. Other compilers take neither.
template <class T>
struct HasProtectedBase : std::bool_constant<!are_destructible<__direct_bases(T)...>> {};
#else
template <class T>
struct HasProtectedBase : std::false_type {};
#endif

// NOLINTBEGIN(bugprone-branch-clone): each test may only be made once those before it have failed

/// The number of bases and fields. Zero if one of them is anonymous, or cannot be built from `{}`.
template <class T, int Place = 0>
constexpr int count_places() noexcept {
  using namespace initialiser;
  if constexpr (!Takes<T, Place + 1>) {
    return HasFieldAt<T, Place> ? 0 : Place;
  } else if constexpr (StandsAt<T, Place, Unnamed>) {
    return 0;
  } else {
    return count_places<T, Place + 1>();
  }
}

/// A structured binding needs all fields in one class: T after its empty bases, or its only base.
template <class T, int Places, int Place = 0, int BaseFields = 1>
constexpr int count_after_bases() noexcept {
  using namespace initialiser;
  if constexpr (!Takes<T, Place, Any>) {
    return Takes<T, Place, ForwardedTo<BaseWith<T>>> ? 0 : Places - Place;
  } else if constexpr (!StandsAt<T, Place, BaseWith<T>>) {
    return Places - Place;
  } else if constexpr (StandsAt<T, Place, BaseWith<T, 0>>) {
    return count_after_bases<T, Places, Place + 1>();
  } else if constexpr (Places != 1 || BaseFields > most_applied_fields) {
    return 0;
  } else if constexpr (StandsAt<T, Place, BaseWith<T, BaseFields>>) {
    return BaseFields;
  } else {
    return count_after_bases<T, Places, Place, BaseFields + 1>();
  }
}

template <class T>
constexpr int applied_fields() noexcept {
  if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T> ||
                requires { std::tuple_size<T>::value; }) {
    return 0;
  } else if constexpr (constexpr int places = count_places<T>();
                       places == 0 || HasProtectedBase<T>::value) {
    return 0;
  } else {
    return count_after_bases<T, places>();
  }
}

// NOLINTEND(bugprone-branch-clone)

/// Returns `visit(fields...)`, with a zero in place of each reference.
template <class T, class Visit>
auto apply_fields(const T& value, Visit visit) {
  return FieldList<applied_fields<T>()>::apply(value, visit);
}

}  // namespace inlay::detail
