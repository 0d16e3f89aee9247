// Turns a query's terms, or a callback's parameters, into lists of what to match and hand out.
#pragma once

#include <inlay/core/detail/type_info.hpp>
#include <inlay/core/entity.hpp>
#include <inlay/core/terms.hpp>

#include <type_traits>
#include <utility>

namespace inlay::detail {

template <class... Items>
struct List {
  static constexpr std::size_t size = sizeof...(Items);

  template <class... More>
  List<Items..., More...> operator+(List<More...>) const;
};

template <class... Lists>
using Join = decltype((List<>{} + ... + Lists{}));

enum class Role : unsigned char { required, excluded, optional };

/// An AnyOf becomes a run of terms. Each of its alternatives is one or more of them, all of which
/// must hold. They come last in a query, and their own Role is optional.
struct AnyOfPart {
  enum End : unsigned char { nothing, alternative, any_of };

  /// Required or excluded within its alternative. Optional for a term that is in no AnyOf.
  Role role = Role::optional;
  /// What this term is the last of.
  End ends = nothing;

  explicit constexpr operator bool() const noexcept { return role != Role::optional; }
};

/// Works out which of 64 candidates satisfy every AnyOf of a query, from its terms in order.
struct AnyOfMask {
  /// `holds` has the candidates for which the term holds.
  INLAY_INLINE constexpr void add(AnyOfPart part, std::uint64_t holds) noexcept {
    alternative &= holds;
    if (part.ends == AnyOfPart::nothing) return;
    any |= std::exchange(alternative, ~std::uint64_t{0});
    if (part.ends == AnyOfPart::any_of) all &= std::exchange(any, 0);
  }

  std::uint64_t alternative = ~std::uint64_t{0};
  std::uint64_t any = 0;
  std::uint64_t all = ~std::uint64_t{0};
};

struct Storage;

/// What a term that follows a link uses at the other end.
struct FarInfo {
  const TypeInfo* type = nullptr;
  Role role = Role::required;
  bool writes = false;
  /// False if only its presence matters.
  bool handed = false;
  /// Keeps the slots in a block's `mask`, which all have links, whose targets match. Null if it is
  /// optional.
  std::uint64_t (*refine)(const FarInfo& self, const Storage& storage, std::uint32_t block,
                          std::uint64_t mask) = nullptr;
  /// Marks the values at the targets of `mask` as written. Null unless it `writes`.
  void (*touch)(const FarInfo& self, const Storage& storage, std::uint32_t block,
                std::uint64_t mask) = nullptr;
};

/// A term as the type-erased matcher sees it.
struct TermInfo {
  const TypeInfo* type = nullptr;
  Role role = Role::required;
  bool writes = false;
  /// False if only its presence matters.
  bool handed = false;
  const FarInfo* far_end = nullptr;
  AnyOfPart any_of = {};
};

/// One component's part in a query. T is const unless the query writes it.
template <class T, Role R, bool Handed = false>
struct Term {
  using Value = T;
  using Component = std::remove_const_t<T>;
  using Argument = std::conditional_t<R == Role::optional, std::add_pointer_t<T>,
                                      std::add_lvalue_reference_t<T>>;
  static constexpr Role role = R;
  static constexpr bool writes = !std::is_const_v<T>;
  static constexpr bool handed = Handed;
  /// What the user named, which must be a component.
  using Named = Component;
  /// What no other term of the query may share.
  using Identity = Component;
  static constexpr const FarInfo* far_end = nullptr;
  static constexpr bool follows_link = false;
  static constexpr bool writes_far = false;
  static constexpr AnyOfPart any_of = {};
  /// A term that matches the same entities, and marks nothing as changed.
  using AsFilter = Term<const T, R>;
};

template <class Inner, AnyOfPart::End End>
struct AnyOfTerm : Term<typename Inner::Value, Role::optional> {
  using Alone = Inner;
  static constexpr AnyOfPart any_of = {Inner::role, End};
};

/// The component that `With<T>` and `Without<T>` look for. For a relation, it holds the links.
template <class T>
struct Filtered {
  using Type = T;
};

template <class T>
using FilteredBy = const typename Filtered<std::remove_const_t<T>>::Type;

/// Splits what a user wrote into the terms that are handed out and those that only filter.
template <class T>
struct SplitTerm {
  using Handed = List<Term<T, Role::required, true>>;
  using Filters = List<>;
};

template <class T>
struct SplitTerm<T*> {
  using Handed = List<Term<T, Role::optional, true>>;
  using Filters = List<>;
};

template <class... Ts>
struct SplitTerm<With<Ts...>> {
  using Handed = List<>;
  using Filters = List<Term<FilteredBy<Ts>, Role::required>...>;
};

template <class... Ts>
struct SplitTerm<Without<Ts...>> {
  using Handed = List<>;
  using Filters = List<Term<FilteredBy<Ts>, Role::excluded>...>;
};

template <class T>
constexpr bool is_filter = SplitTerm<std::remove_cvref_t<T>>::Handed::size == 0;

/// True for those of Inlay's own types that could be mistaken for terms, and would match nothing.
template <class T>
inline constexpr bool is_never_component = false;

/// Why a type cannot stand where a term names a component.
enum class TermFault : unsigned char { none, not_component, entity, relation };

template <class T>
constexpr TermFault fault_of() noexcept {
  if constexpr (std::is_same_v<T, Entity>) {
    return TermFault::entity;
  } else if constexpr (!is_storable<T> || is_filter<T> || is_never_component<T>) {
    return TermFault::not_component;
  } else {
    return std::is_same_v<typename Filtered<T>::Type, T> ? TermFault::none : TermFault::relation;
  }
}

/// Gives one error, for the first type that is no component.
template <class... Types>
constexpr bool check_components() noexcept {
  constexpr TermFault fault = [] {
    TermFault first = TermFault::none;
    static_cast<void>((((first = fault_of<Types>()) != TermFault::none) || ...));
    return first;
  }();
  static_assert(fault != TermFault::not_component,
                "inlay: a query term is T, const T, T* (optional), With<T...>, Without<T...> or "
                "AnyOf<T...>, where T is a component type, and not another term, an event or a "
                "system's parameter. Leave out any &.");
  static_assert(fault != TermFault::entity,
                "inlay: Entity is not a query term. Leave it out: any callback may take the Entity "
                "as its first parameter.");
  static_assert(fault != TermFault::relation,
                "inlay: a relation is not a component. Filter by it with With or Without, follow "
                "it with Via, and read a link's data with find_link.");
  return fault == TermFault::none;
}

/// Terms that follow from what a user wrote, and so may repeat a type.
template <class T>
struct ImpliedTerms {
  using Terms = List<>;
};

template <class T>
  requires requires { typename SplitTerm<T>::Implied; }
struct ImpliedTerms<T> {
  using Terms = typename SplitTerm<T>::Implied;
};

/// The terms of an AnyOf, which may repeat a type too.
template <class T>
struct AnyOfTerms {
  using Terms = List<>;
};

/// The terms that must all hold for one alternative of an AnyOf.
template <class T, class Filter = std::conditional_t<is_filter<T>, T, With<T>>>
using AlternativeOf =
    Join<typename SplitTerm<Filter>::Filters, typename ImpliedTerms<Filter>::Terms>;

template <bool IsLast, class... Inner, std::size_t... I>
auto as_alternative(List<Inner...>, std::index_sequence<I...>)
    -> List<AnyOfTerm<Inner, I + 1 != sizeof...(I) ? AnyOfPart::nothing
                             : IsLast              ? AnyOfPart::any_of
                                                   : AnyOfPart::alternative>...>;

template <class... Alternatives, std::size_t... I>
auto as_any_of(List<Alternatives...>, std::index_sequence<I...>)
    -> Join<decltype(as_alternative<I + 1 == sizeof...(I)>(
        Alternatives{}, std::make_index_sequence<Alternatives::size>{}))...>;

template <class... Inner>
constexpr bool is_alternative(List<Inner...>) noexcept {
  return sizeof...(Inner) != 0 && !(Inner::follows_link || ...);
}

template <class... Ts>
struct SplitTerm<AnyOf<Ts...>> {
  using Handed = List<>;
  using Filters = List<>;
};

template <class... Ts>
struct AnyOfTerms<AnyOf<Ts...>> {
  static_assert(sizeof...(Ts) != 0 && (is_alternative(AlternativeOf<Ts>{}) && ...),
                "inlay: AnyOf takes one or more of T, With, Without, Linked, Unlinked, Added and "
                "Changed. It takes no Via and no other AnyOf.");
  using Terms = decltype(as_any_of(List<AlternativeOf<Ts>...>{}, std::index_sequence_for<Ts...>{}));
};

/// Whether T stands for a tag that each system has its own of.
template <class T>
constexpr bool is_mark = requires { typename Traits<T>::Follows; };

/// What leaves out disabled entities and ghosts, unless a query names them. Every ghost is also
/// Disabled, so an ordinary query needs only one term for both.
template <bool NamesDisabled, bool NamesGhost>
struct ImplicitTerms {
  using Terms = List<Term<const Disabled, Role::excluded>>;
};

template <>
struct ImplicitTerms<true, false> {
  using Terms = List<Term<const distributed::Ghost, Role::excluded>>;
};

template <>
struct ImplicitTerms<false, true> {
  using Terms = List<AnyOfTerm<Term<const Disabled, Role::excluded>, AnyOfPart::alternative>,
                     AnyOfTerm<Term<const distributed::Ghost, Role::required>, AnyOfPart::any_of>>;
};

template <>
struct ImplicitTerms<true, true> {
  using Terms = List<>;
};

template <class Handed, class Filters, class Implied, class InAnyOf>
struct TermSet;

template <class... H, class... F, class... I, class... A>
struct TermSet<List<H...>, List<F...>, List<I...>, List<A...>> {
  using Handed = List<H...>;
  /// The same matches, with nothing handed out.
  using AsFilters = TermSet<List<>, List<typename H::AsFilter..., F...>, List<I...>, List<A...>>;

  template <class T>
  static constexpr bool hands = (std::is_same_v<typename H::Component, T> || ...);

  template <class T>
  static constexpr bool hands_mutable = (std::is_same_v<typename H::Value, T> || ...);

  static constexpr bool writes = ((H::writes || H::writes_far) || ...);
  static constexpr bool has_marks =
      (is_mark<typename F::Component> || ...) || (is_mark<typename A::Component> || ...);

  template <class T>
  static constexpr bool names = hands<T> || (std::is_same_v<typename F::Component, T> || ...) ||
                                (std::is_same_v<typename I::Component, T> || ...) ||
                                (std::is_same_v<typename A::Component, T> || ...);

  /// The handed terms come first, so that they share their positions with `Handed`.
  using All =
      Join<List<H..., F..., I...>,
           typename ImplicitTerms<names<Disabled>, names<distributed::Ghost>>::Terms, List<A...>>;

  static constexpr bool check() noexcept {
    constexpr bool storable = check_components<typename H::Named..., typename F::Named...,
                                               typename I::Named..., typename A::Named...>();
    constexpr bool distinct = are_distinct<typename H::Identity..., typename F::Identity...>;
    static_assert(!storable || distinct, "inlay: a query may name each component type only once.");
    constexpr bool writes_ghosts =
        writes && names<distributed::Ghost> &&
        !(std::is_same_v<F, Term<const distributed::Ghost, Role::excluded>> || ...);
    static_assert(!writes_ghosts,
                  "inlay: ghosts are read-only, so a query that finds them cannot write. Send a "
                  "message to the ghost's GlobalId.");
    constexpr bool tracks_ghosts =
        has_marks && (hands<distributed::Ghost> ||
                      (std::is_same_v<F, Term<const distributed::Ghost, Role::required>> || ...));
    static_assert(
        !tracks_ghosts,
        "inlay: a ghost is added when it enters the halo, and changed at every exchange, so "
        "Added and Changed say nothing of its original.");
    return storable && distinct && !writes_ghosts && !tracks_ghosts;
  }
};

template <class... Terms>
using TermsOf =
    TermSet<Join<typename SplitTerm<Terms>::Handed...>, Join<typename SplitTerm<Terms>::Filters...>,
            Join<typename ImpliedTerms<Terms>::Terms...>,
            Join<typename AnyOfTerms<Terms>::Terms...>>;

template <class Terms>
struct TermTable;

template <class... Terms>
struct TermTable<List<Terms...>> {
  static constexpr TermInfo terms[] = {{&type_info<typename Terms::Component>, Terms::role,
                                        Terms::writes, Terms::handed, Terms::far_end,
                                        Terms::any_of}...};

  static constexpr std::uint64_t hash = [] {
    std::uint64_t sum = 0;
    for (const TermInfo& term : terms) {
      sum = mix_hash(mix_hash(sum, term.type->layout_hash), static_cast<std::uint64_t>(term.role));
    }
    return sum;
  }();
};

/// The parameters of a function, or of an object's only call operator, as `Parameters<F>::Types`.
template <class F>
struct Parameters {};

template <class R, class... A, bool Noexcept>
struct Parameters<R (*)(A...) noexcept(Noexcept)> {
  using Types = List<A...>;
};

template <class Method>
struct MethodParameters {};

template <class R, class C, class... A, bool Noexcept>
struct MethodParameters<R (C::*)(A...) noexcept(Noexcept)> : Parameters<R (*)(A...)> {};

template <class R, class C, class... A, bool Noexcept>
struct MethodParameters<R (C::*)(A...) const noexcept(Noexcept)> : Parameters<R (*)(A...)> {};

template <class F>
  requires requires { &F::operator(); }
struct Parameters<F> : MethodParameters<decltype(&F::operator())> {};

template <class F>
concept HasParameters = requires { typename Parameters<std::decay_t<F>>::Types; };

template <class F>
using ParametersOf = typename Parameters<std::decay_t<F>>::Types;

template <class P>
constexpr bool is_entity = std::is_same_v<std::remove_cvref_t<P>, Entity>;

/// `T&` writes, `const T&` and `T` read, and a pointer is optional.
template <class P>
using TermFromParameter =
    std::conditional_t<std::is_pointer_v<std::remove_cvref_t<P>>, std::remove_cvref_t<P>,
                       std::conditional_t<std::is_lvalue_reference_v<P>, std::remove_reference_t<P>,
                                          const std::remove_reference_t<P>>>;

template <class Parameters>
struct TermsFromParameters;

template <class... P>
struct TermsFromParameters<List<P...>> {
  static constexpr bool check() noexcept {
    constexpr bool entity_first = !(is_entity<P> || ...);
    constexpr bool no_filters = !(is_filter<P> || ...);
    static_assert(entity_first, "inlay: the Entity must be the callback's first parameter.");
    static_assert(no_filters,
                  "inlay: With, Without and AnyOf are not parameters. Write "
                  "world.query<T, Without<U>>().each(callback).");
    return entity_first && no_filters;
  }
  using Set = TermsOf<TermFromParameter<P>...>;
};

template <class First, class... P>
  requires is_entity<First>
struct TermsFromParameters<List<First, P...>> {
  static constexpr bool check() noexcept {
    return TermsFromParameters<List<Disabled, P...>>::check();
  }
  using Set = TermsOf<TermFromParameter<P>...>;
};

}  // namespace inlay::detail
