// Counts the fields of an aggregate, and reaches them through a structured binding.
//
// C++20 cannot list a struct's fields, but it can ask whether `T{a, b, c}` would compile. So the
// counter tries longer and longer lists of initialisers. Each initialiser stands at one *position*:
// the bases come first, and then the fields. The count then selects a structured binding with that
// many names.
//
// A binding with the wrong number of names is a hard error, and heap_bytes.hpp tries this on
// component types that nobody asked to reflect. So the counter must answer `uncountable` whenever
// it is in doubt. Every program includes this header, so it holds only what is quick to parse.
// aggregate.hpp extends it to more fields, and to fields that cannot be built from `{}`.
#pragma once

#include <inlay/core/detail/spelling.hpp>

#include <initializer_list>
#include <type_traits>
#include <utility>

namespace inlay::detail {

/// The count of a type whose fields cannot be found.
inline constexpr int uncountable = -1;

/// A structured binding goes through such a type's own `get`, which need not give its fields.
template <class T>
concept HasTupleProtocol = requires { std::tuple_size<T>::value; };

/// The declared types of a value's fields, and their addresses.
template <class... Types>
struct Members {
  const volatile void* addresses[sizeof...(Types) + 1];
};

/// What has to be spelled out for each number of fields:
/// - `takes<T, More...>` says whether T can be built from `Count` times `{}` and then a value of
///   each of `More`. Unlike other initialisers, `{}` never spreads over the elements of a C array.
/// - `bind(value)` gives the value's Members, or void if a field is a bit-field.
/// - `bind(value, visit)` gives `visit(members, fields...)`, which works for bit-fields too. There
///   `members` only carries the declared types, and its addresses are null.
template <int Count>
struct Arity;

template <>
struct Arity<0> {
  template <class T, class... More>
  static constexpr bool takes = requires { T{More{}...}; };

  template <class T>
  static constexpr Members<> bind(T&) noexcept {
    return {};
  }
};

// INLAY_ARITIES(n) defines Arity<8n + 1> to Arity<8n + 8>. INLAY_FIELDS(F, n, rest) applies F to
// 8n + rest distinct names, which are spelled out because pasting tokens is slow to preprocess.
// These macros stay defined, because aggregate.hpp uses them too.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define INLAY_REST1(F) F(h1_)
#define INLAY_REST2(F) F(h1_), F(h2_)
#define INLAY_REST3(F) F(h1_), F(h2_), F(h3_)
#define INLAY_REST4(F) F(h1_), F(h2_), F(h3_), F(h4_)
#define INLAY_REST5(F) F(h1_), F(h2_), F(h3_), F(h4_), F(h5_)
#define INLAY_REST6(F) F(h1_), F(h2_), F(h3_), F(h4_), F(h5_), F(h6_)
#define INLAY_REST7(F) F(h1_), F(h2_), F(h3_), F(h4_), F(h5_), F(h6_), F(h7_)
#define INLAY_REST8(F) F(h1_), F(h2_), F(h3_), F(h4_), F(h5_), F(h6_), F(h7_), F(h8_)
#define INLAY_ROW0(F)
#define INLAY_ROW1(F) F(a1_), F(a2_), F(a3_), F(a4_), F(a5_), F(a6_), F(a7_), F(a8_),
#define INLAY_ROW2(F) INLAY_ROW1(F) F(b1_), F(b2_), F(b3_), F(b4_), F(b5_), F(b6_), F(b7_), F(b8_),
#define INLAY_ROW3(F) INLAY_ROW2(F) F(c1_), F(c2_), F(c3_), F(c4_), F(c5_), F(c6_), F(c7_), F(c8_),
#define INLAY_ROW4(F) INLAY_ROW3(F) F(d1_), F(d2_), F(d3_), F(d4_), F(d5_), F(d6_), F(d7_), F(d8_),
#define INLAY_ROW5(F) INLAY_ROW4(F) F(e1_), F(e2_), F(e3_), F(e4_), F(e5_), F(e6_), F(e7_), F(e8_),
#define INLAY_ROW6(F) INLAY_ROW5(F) F(f1_), F(f2_), F(f3_), F(f4_), F(f5_), F(f6_), F(f7_), F(f8_),
#define INLAY_ROW7(F) INLAY_ROW6(F) F(g1_), F(g2_), F(g3_), F(g4_), F(g5_), F(g6_), F(g7_), F(g8_),
#define INLAY_FIELDS(F, n, rest) INLAY_ROW##n(F) INLAY_REST##rest(F)
#define INLAY_FIELD_NAME(x) x
#define INLAY_FIELD_BRACES(x) {}
#define INLAY_ARITY(n, rest)                                                                       \
  template <>                                                                                      \
  struct Arity<8 * n + rest> {                                                                     \
    template <class T, class... More>                                                              \
    static constexpr bool takes =                                                                  \
        requires { T{INLAY_FIELDS(INLAY_FIELD_BRACES, n, rest), More{}...}; };                     \
    template <class T, class Visit = int>                                                          \
    static constexpr auto bind(T& value, [[maybe_unused]] Visit visit = 0) noexcept {              \
      auto& [INLAY_FIELDS(INLAY_FIELD_NAME, n, rest)] = value;                                     \
      using Bound = Members<INLAY_FIELDS(decltype, n, rest)>;                                      \
      if constexpr (std::is_class_v<Visit>) {                                                      \
        return visit(Bound(), INLAY_FIELDS(INLAY_FIELD_NAME, n, rest));                            \
      } else if constexpr (requires { Bound{{INLAY_FIELDS(&, n, rest)}}; }) {                      \
        return Bound{{INLAY_FIELDS(&, n, rest)}};                                                  \
      }                                                                                            \
    }                                                                                              \
  }
#define INLAY_ARITIES(n)                                                                           \
  INLAY_ARITY(n, 1); INLAY_ARITY(n, 2); INLAY_ARITY(n, 3); INLAY_ARITY(n, 4);                      \
  INLAY_ARITY(n, 5); INLAY_ARITY(n, 6); INLAY_ARITY(n, 7); INLAY_ARITY(n, 8)
// NOLINTEND(bugprone-macro-parentheses)

INLAY_ARITIES(0); INLAY_ARITIES(1); INLAY_ARITIES(2); INLAY_ARITIES(3);
// clang-format on

/// How hard the counter tries. This search stops at 32 fields, and gives up on a field that cannot
/// be built from `{}`. aggregate.hpp has the other one.
struct QuickSearch {
  static constexpr int most_fields = 32;

  /// The number of positions of a T whose first `Known` take `{}`, and whose next one does not.
  template <class T, int Known>
  static constexpr int count_without_braces() noexcept {
    return uncountable;
  }
};

/// How many names a structured binding of T's fields needs, or `uncountable`.
template <class T, class Search>
constexpr int count_fields() noexcept;

// Initialisers that show what stands at one position, by whether the aggregate takes them there. A
// class with a forwarding constructor would take any of them, and might then fail to compile. So
// they convert to every type, by a conversion that ties with such a constructor.
namespace initialiser {

struct Any {
  template <class U>
  operator U() &&;
};

/// Refused where the type passes the test. The conversion is private and not deleted, because a
/// deleted one would be passed on to the first field of that type.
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

/// Taken by a type that passes the test only if it has a forwarding constructor.
template <class Test>
struct ForwardedTo {
  template <class U>
    requires(!Test::template passes<U>())
  operator U() &&;
};

/// Initialises a field that is a reference.
struct Reference {
  template <class U>
  operator U&() const;
};

/// Passes the type of an anonymous union or struct, which no structured binding accepts. Other
/// compilers say so in its name. g++ names it like any unnamed type, but gives it no destructor or,
/// in later versions, no copy constructor.
struct Anonymous {
  template <class U>
  static constexpr bool passes() noexcept {
#if defined(__GNUC__) && !defined(__clang__)
    if constexpr (std::is_aggregate_v<U> && !std::is_copy_constructible_v<U>) {
      if (std::is_trivially_copyable_v<U> && type_name<U>().ends_with(unnamed_placeholder))
        return true;
    }
    return !requires(U* value) { value->~U(); };
#else
    if constexpr (std::is_aggregate_v<U>) return type_name<U>().ends_with(anonymous_placeholder);
    return false;
#endif
  }
};

/// Passes the bases of T: all of them, or those in which `Search` counts this many fields.
template <class T, class Search = void, int Fields = 0>
struct BaseOf {
  template <class U>
  static constexpr bool passes() noexcept {
    if constexpr (!std::is_base_of_v<U, T> || std::is_same_v<U, T> || std::is_void_v<Search>) {
      return std::is_base_of_v<U, T> && !std::is_same_v<U, T>;
    } else {
      return count_fields<U, Search>() == Fields;
    }
  }
};

/// T can be built from `{}` at each position before `At`, and then from `Next`.
template <class T, int At, class... Next>
concept Takes = Arity<At>::template takes<T, Next...>;

/// The base or field at position `At` passes the test.
template <class T, int At, class Test>
concept StandsAt = !Takes<T, At, AnyBut<Test>> && Takes<T, At, Any>;

/// Whether T takes a few values from `At` on, as it does for a C array.
template <class T, int At, class... Values>
constexpr bool takes_values() noexcept {
  if constexpr (sizeof...(Values) == 16) {
    return false;
  } else {
    return Takes<T, At, Any, Values...> || takes_values<T, At, Any, Values...>();
  }
}

/// For a position that does not take `{}`: whether there is a field there at all.
template <class T, int At>
concept HasFieldAt = takes_values<T, At>() || Takes<T, At, int> || Takes<T, At, const Any> ||
                     Takes<T, At, Reference>;

/// There is a position `At`, which is within the search's limit and takes `{}`.
template <class T, class Search, int At>
concept TakesBracesAt = (At < Search::most_fields) && Takes<T, At + 1>;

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

/// The number of bases and fields together.
template <class T, class Search, int At = 0>
constexpr int count_positions() noexcept {
  using namespace initialiser;
  if constexpr (TakesBracesAt<T, Search, At>) {
    if constexpr (StandsAt<T, At, Anonymous>) {
      return uncountable;
    } else {
      return count_positions<T, Search, At + 1>();
    }
  } else if constexpr (At == 0 || HasFieldAt<T, At>) {
    return Search::template count_without_braces<T, At>();
  } else {
    return At;
  }
}

/// Turns a count of positions into one of fields. A structured binding needs all fields in one
/// class: either T, after its empty bases, or T's only base. A base's type cannot be named, so its
/// count is found by trying each `BaseFields` in turn.
template <class T, class Search, int Positions, int At = 0, int BaseFields = 1>
constexpr int count_after_bases() noexcept {
  using namespace initialiser;
  if constexpr (!Takes<T, At, Any>) {
    return Takes<T, At, ForwardedTo<BaseOf<T>>> ? uncountable : Positions - At;
  } else if constexpr (!StandsAt<T, At, BaseOf<T>>) {
    return Positions - At;
  } else if constexpr (StandsAt<T, At, BaseOf<T, Search, 0>>) {
    return count_after_bases<T, Search, Positions, At + 1>();
  } else if constexpr (Positions != 1 || BaseFields > Search::most_fields) {
    return uncountable;
  } else if constexpr (StandsAt<T, At, BaseOf<T, Search, BaseFields>>) {
    return BaseFields;
  } else {
    return count_after_bases<T, Search, Positions, At, BaseFields + 1>();
  }
}

template <class T, class Search>
constexpr int count_fields() noexcept {
  if constexpr (std::is_empty_v<T>) {
    return 0;
  } else if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T>) {
    return uncountable;
  } else if constexpr (constexpr int positions = count_positions<T, Search>();
                       positions == uncountable || HasProtectedBase<T>::value) {
    return uncountable;
  } else {
    return count_after_bases<T, Search, positions>();
  }
}

// NOLINTEND(bugprone-branch-clone)

}  // namespace inlay::detail
