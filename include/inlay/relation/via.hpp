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
/// a pointer if the link or the component may be missing, or `Entity` for the target itself.
///
///     Query<const Gun, Via<Targets, Shield>>   // ships whose target has a Shield
///
/// A disabled target counts. A system that takes it uses these types on any entity.
template <class R, class... Terms>
struct Via {};

namespace detail {

template <>
struct Outgoing<ChildOf> {
  using Type = Child;
};

template <class R>
constexpr auto outgoing_type() noexcept {
  if constexpr (std::is_same_v<R, ChildOf>) {
    return std::type_identity<Child>{};
  } else if constexpr (check_relation<R>()) {
    return std::type_identity<typename Outgoing<R>::Type>{};
  } else {
    return std::type_identity<Child>{};
  }
}

template <class R>
using OutgoingOf = typename decltype(outgoing_type<R>())::type;

/// One of a Via's terms. L is the component that holds the link.
template <class L, class Written>
struct FarTerm : Term<const L, std::is_pointer_v<Written> ? Role::optional : Role::required> {
  using Far = std::remove_pointer_t<Written>;
  using Bare = std::remove_const_t<Far>;
  static constexpr bool is_target = std::is_same_v<Bare, Entity>;
  using Argument = std::conditional_t<
      is_target, Entity,
      std::conditional_t<std::is_pointer_v<Written>, Written, std::add_lvalue_reference_t<Far>>>;
  using Identity = FarTerm<L, Bare>;
  static constexpr bool follows_link = true;
  static constexpr bool writes_far = !std::is_const_v<Far> && !is_target;

  static Word refine(const Storage& storage, std::uint32_t block, Word slots) {
    if constexpr (!is_target) {
      const ColumnHead& links = column_of<L>(storage);
      const ColumnHead& column = column_of<Bare>(storage);
      for (const std::uint32_t slot : SetBits(slots)) {
        const Entity target = value_at<const L>(links, block << 6 | slot).target;
        slots &= ~(Word{!has_value(column, target.index())} << slot);
      }
    }
    return slots;
  }

  static constexpr FarInfo info{&type_info<Bare>, writes_far,
                                std::is_pointer_v<Written> ? nullptr : &refine};
  static constexpr const FarInfo* far_end = &info;
};

template <class L, class Written>
struct BlockValues<FarTerm<L, Written>> {
  using Term = FarTerm<L, Written>;

  void* links = nullptr;
  Word present = 0;
  ColumnHead* column = nullptr;
  /// Neighbours often share a target, whose value is then looked up once.
  mutable std::uint32_t last_index = ~std::uint32_t{0};
  mutable typename Term::Far* last_value = nullptr;

  INLAY_INLINE static BlockValues in(const Storage& storage, const Page& page,
                                     std::uint32_t block) {
    return {page.values[block & 63], page.present[block & 63],
            &column_of<typename Term::Bare>(storage)};
  }

  INLAY_INLINE void hand_out(Page&, ColumnHead&, std::uint32_t, Word) const noexcept {}
  INLAY_INLINE void flag(Page&, std::uint32_t, Word) const noexcept {}

  /// No link dangles, so the target's generation needs no check.
  INLAY_INLINE typename Term::Argument operator[](std::size_t slot) const noexcept {
    if constexpr (Term::role == Role::optional) {
      if (!has_bit(present, static_cast<std::uint32_t>(slot))) return {};
    }
    const Entity target = value_in<const L>(links, present, slot)->target;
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

template <class R, class... Terms>
struct SplitTerm<Via<R, Terms...>> {
  static constexpr bool to_one = requires(OutgoingOf<R> link) { link.target; };
  static_assert(to_one,
                "inlay: Via follows a ToOne relation. For a ToMany one, walk inlay::targets and "
                "look each up in a second query.");
  static_assert(sizeof...(Terms) > 0, "inlay: Via needs a component. To filter, use Linked.");
  using Handed = List<FarTerm<std::conditional_t<to_one, OutgoingOf<R>, Child>, Terms>...>;
  using Filters = List<>;
};

template <class R>
struct SplitTerm<Linked<R>> : SplitTerm<With<OutgoingOf<R>>> {};

template <class R>
struct SplitTerm<Unlinked<R>> : SplitTerm<Without<OutgoingOf<R>>> {};

}  // namespace detail
}  // namespace inlay
