// Query terms for relations. R is a relation, or ChildOf.
#pragma once

#include <inlay/relation/hierarchy.hpp>
#include <inlay/relation/links.hpp>

namespace inlay {

/// The entity has a link, or with ChildOf a parent. The callback is given nothing for it.
template <class R>
struct Linked {};

/// The entity has none.
template <class R>
struct Unlinked {};

/// Follows a ToOne link, and hands out the target's components: each of `Terms` is `T`, `const T`,
/// a pointer if the link or the component may be missing, or `Entity` for the target itself. A
/// term may also be With, Without, Linked or Unlinked, which filter by the target, or another Via.
///
///     Query<const Gun, Via<Targets, Shield>>           // ships whose target has a Shield
///     Query<const Gun, Via<Targets, Without<Wreck>>>   // those whose target is no Wreck
///     Query<Via<ChildOf, Via<ChildOf, const Name>>>    // the Name of each one's grandparent
///
/// A disabled target counts. A system that takes it uses these types on any entity.
template <class R, class... Terms>
struct Via {};

namespace detail {

/// R is a relation with links of its own, and not the hierarchy. Any other R is a compile error.
template <class R>
concept HasLinks = !std::is_same_v<R, ChildOf> && check_relation<R>();

/// The component that holds R's links at their source. After an error, Child stands in for it, so
/// that no more errors follow.
template <class R>
using OutgoingOf = typename Filtered<std::conditional_t<HasLinks<R>, R, ChildOf>>::Type;

/// Where a chain of further links leads from `from`, or null if one of them is missing.
template <class... Links>
INLAY_INLINE Entity follow_links([[maybe_unused]] const Storage& storage, Entity from,
                                 List<Links...>) {
  [[maybe_unused]] const auto step = [&]<class L>(const L*) {
    const L* const link = find_value<const L>(storage, from, storage.slot_count);
    from = link != nullptr ? link->target : Entity{};
  };
  (step(static_cast<const Links*>(nullptr)), ...);
  return from;
}

/// A term that applies at the far end of a link. L is the component that holds the link, `Further`
/// lists those of any links that are followed after it, and `Inner` is the term as it would be on
/// the target itself.
template <class L, class Further, class Inner>
struct FarTerm : Term<const L, Inner::role == Role::optional ? Role::optional : Role::required> {
  using Far = typename Inner::Value;
  using Bare = typename Inner::Component;
  static constexpr bool is_target = Inner::handed && std::is_same_v<Bare, Entity>;
  using Argument = std::conditional_t<is_target, Entity, typename Inner::Argument>;
  using Named = std::conditional_t<is_target, L, Bare>;
  using Identity = List<L, Further, Bare>;
  static constexpr bool follows_link = true;
  static constexpr bool writes_far = Inner::writes && !is_target;
  using AsFilter =
      FarTerm<L, Further, std::conditional_t<is_target, Inner, typename Inner::AsFilter>>;

  /// Of the slots in a block's `mask`, which all have a link, returns those whose target satisfies
  /// the term.
  static Word refine(const FarInfo&, const Storage& storage, std::uint32_t block, Word mask) {
    if constexpr (!is_target || Further::size != 0) {
      const ColumnHead& links = column_of<L>(storage);
      const ColumnHead& column = column_of<Named>(storage);
      for (const std::uint32_t slot : SetBits(mask)) {
        const Entity target =
            follow_links(storage, value_at<const L>(links, block << 6 | slot).target, Further{});
        const bool matches =
            (Further::size == 0 || target) &&
            (is_target || has_value(column, target.index()) == (Inner::role == Role::required));
        mask &= ~(Word{!matches} << slot);
      }
    }
    return mask;
  }

  /// Marks as changed the target's value of each of these slots.
  static void touch(const FarInfo&, const Storage& storage, std::uint32_t block, Word mask) {
    const ColumnHead& links = column_of<L>(storage);
    ColumnHead& column = column_of<Named>(storage);
    for (const std::uint32_t slot : SetBits(mask & presence(links, block))) {
      const Entity target =
          follow_links(storage, value_at<const L>(links, block << 6 | slot).target, Further{});
      if (!holds(storage, column, target)) continue;
      mark_written(column, block_of(target.index()), bit_at(target.index()));
    }
  }

  static constexpr FarInfo describe() noexcept {
    FarInfo made{&type_info<Bare>, Inner::role, writes_far, Inner::handed && !is_target};
    if constexpr (Inner::role != Role::optional) made.refine = &refine;
    if constexpr (writes_far) made.touch = &touch;
    return made;
  }

  static constexpr FarInfo info = describe();
  static constexpr const FarInfo* far_end = &info;
};

/// How a loop fetches a FarTerm's argument for each slot of one block.
template <class L, class Further, class Inner>
struct BlockValues<FarTerm<L, Further, Inner>> {
  using Term = FarTerm<L, Further, Inner>;

  const Storage* world = nullptr;
  void* links = nullptr;
  Word present = 0;
  ColumnHead* column = nullptr;
  /// Neighbours often share a target, whose value is then looked up once.
  mutable std::uint32_t last_index = ~std::uint32_t{0};
  mutable typename Term::Far* last_value = nullptr;

  INLAY_INLINE static BlockValues from(const Storage& storage, void* links, Word present) {
    return {&storage, links, present, &column_of<typename Term::Named>(storage)};
  }

  /// No link dangles, so the target's generation needs no check.
  template <bool MayBePooled = false>
  INLAY_INLINE typename Term::Argument at(std::size_t slot) const noexcept {
    if constexpr (Term::role == Role::optional) {
      if (!has_bit(present, static_cast<std::uint32_t>(slot))) return {};
    }
    const L* const link = term_value<Term, MayBePooled>(links, present, slot);
    const Entity target = follow_links(*world, link->target, Further{});
    if constexpr (Term::role == Role::optional && Further::size != 0) {
      if (!target) return {};
    }
    if constexpr (Term::is_target) {
      return target;
    } else {
      const std::uint32_t index = target.index();
      if (index != last_index) {
        last_index = index;
        const bool has = Term::role == Role::required || has_value(*column, index);
        last_value = has ? &value_at<typename Term::Far>(*column, index) : nullptr;
      }
      if constexpr (Term::writes_far) {
        if (last_value != nullptr) mark_written(*column, block_of(index), bit_at(index));
      }
      if constexpr (Term::role == Role::optional) {
        return last_value;
      } else {
        return *last_value;
      }
    }
  }
};

/// A term, or a FarTerm, as seen from one link further away.
template <class L, class Inner>
struct Beyond {
  using Type = FarTerm<L, List<>, Inner>;
};

template <class L, class Next, class... Further, class Inner>
struct Beyond<L, FarTerm<Next, List<Further...>, Inner>> {
  using Type = FarTerm<L, List<Next, Further...>, Inner>;
};

template <class L, class... Terms>
List<typename Beyond<L, Terms>::Type...> all_beyond(List<Terms...>);

template <class R, class... Terms>
inline constexpr bool is_never_component<Via<R, Terms...>> = true;

template <class R, class... Terms>
struct SplitTerm<Via<R, Terms...>> {
  static constexpr bool to_one = requires(OutgoingOf<R> link) { link.target; };
  static_assert(to_one,
                "inlay: Via follows a ToOne relation. For a ToMany one, walk inlay::targets and "
                "look each up in a second query.");
  static_assert(sizeof...(Terms) > 0, "inlay: Via needs a component. To filter, use Linked.");
  static constexpr bool can_follow =
      Join<typename ImpliedTerms<Terms>::Terms..., typename AnyOfTerms<Terms>::Terms...>::size == 0;
  static_assert(can_follow,
                "inlay: AnyOf, Added and Changed do not work inside a Via. Put them in a second "
                "query, and ask whether it contains the target.");
  using L = std::conditional_t<to_one, OutgoingOf<R>, Child>;
  using Handed = decltype(all_beyond<L>(Join<typename SplitTerm<Terms>::Handed...>{}));
  using Filters = decltype(all_beyond<L>(Join<typename SplitTerm<Terms>::Filters...>{}));
};

template <class R>
struct SplitTerm<Linked<R>> : SplitTerm<With<OutgoingOf<R>>> {};

template <class R>
struct SplitTerm<Unlinked<R>> : SplitTerm<Without<OutgoingOf<R>>> {};

}  // namespace detail
}  // namespace inlay
