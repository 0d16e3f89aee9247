#pragma once

#include <inlay/core/detail/term_list.hpp>

namespace inlay {

/// A term for a system's query: the entity has gained its T since this system last ran. On the
/// first run, every T is new. The callback is given nothing for it.
template <class T>
struct Added {};

/// As Added, but a T that was set, touched or handed out mutable counts too. A system does not see
/// the changes that it made itself.
///
///     void redraw(inlay::Query<const Position, inlay::Changed<Position>> moved);
template <class T>
struct Changed {};

namespace detail {

/// A placeholder for the running system's change mark: a hidden tag that says "this system has seen
/// this T". A loop looks up the real column when it starts.
template <class T, bool LostOnWrite>
struct Mark {};

/// Added and Changed mean "has a T, and lacks the mark".
template <class T, bool LostOnWrite>
struct MarkTerm {
  using Handed = List<>;
  using Filters = List<Term<const Mark<std::remove_const_t<T>, LostOnWrite>, Role::excluded>>;
  using Implied = List<Term<const T, Role::required>>;
};

template <class T>
struct SplitTerm<Added<T>> : MarkTerm<T, false> {};

template <class T>
struct SplitTerm<Changed<T>> : MarkTerm<T, true> {};

}  // namespace detail

template <class T, bool LostOnWrite>
struct Traits<detail::Mark<T, LostOnWrite>> {
  using Follows = T;
  static constexpr bool lost_on_write = LostOnWrite;
};

}  // namespace inlay
