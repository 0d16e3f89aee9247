// A query without its C++ types, and the questions that need no loop.
#pragma once

#include <inlay/core/detail/term_list.hpp>
#include <inlay/core/detail/values.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace inlay::detail {

struct Selection;

/// What a system's queries know of their system. A query that came from a World has none.
struct SystemAccess {
  /// The query whose par_each is running, if any.
  const Selection* in_par_each = nullptr;
  /// By the hash of a name: false if that query is sure not to write the type.
  bool par_each_may_write[256] = {};
  /// It takes `const World&`.
  bool reads_world = false;
  /// The system's tags for Added and Changed.
  std::span<ColumnHead* const> marks;
};

/// A query as the type-erased matcher sees it.
struct Selection {
  Storage* storage = nullptr;
  std::span<const TermInfo> terms;
  const SystemAccess* access = nullptr;
  /// What the world keeps its matches under. With zero, nothing is kept.
  std::uint64_t key = 0;
  /// How many of the first terms have a pointer in each row.
  std::size_t handed = 0;
};

template <class Set>
INLAY_INLINE Selection select(Storage& storage, const SystemAccess* access) noexcept {
  using Table = TermTable<typename Set::All>;
  constexpr std::uint64_t hash = mix_hash(Table::hash, Set::Handed::size);
  return {&storage, Table::terms, access, cache_key(Table::terms, hash), Set::Handed::size};
}

/// Each fills `columns`, which has room for one for each term.
std::size_t count_matches(const Selection& selection, ColumnHead** columns);
bool has_match(const Selection& selection, ColumnHead** columns);
std::vector<Entity> list_matches(const Selection& selection, ColumnHead** columns);
Entity single_match(const Selection& selection, ColumnHead** columns);

/// Throws unless `of_query` is `storage`, and with `changes` unless that may be changed now.
void require_own_query(const Storage& storage, const Storage& of_query, const char* call,
                       bool changes = true);

ColumnHead& column_of_term(const Selection& selection, const TermInfo& term);

/// The system's own column for a term that is a mark.
ColumnHead& mark_column(const Storage& storage, const SystemAccess& access, const TypeInfo& mark);

/// Throws if the par_each that is running makes it a race to read or write `type`.
void check_inside_par_each(const SystemAccess& access, const TypeInfo& type, bool writes,
                           const char* call);

/// Throws unless a loop, or with `values` false a count, is safe inside the running par_each.
void check_nested(const Selection& selection, bool values, const char* call = "each");

[[noreturn]] void fail_lookup(const Selection& selection, Entity entity, const TypeInfo& type,
                              const char* call, const char* alternative);

template <class Term>
INLAY_INLINE bool is_required_and_unused([[maybe_unused]] const Storage& storage) noexcept {
  if constexpr (Term::role == Role::required) {
    const ColumnEntry& entry = cache_entry<typename Term::Component>(storage);
    return entry.key == column_key<typename Term::Component>() && entry.column->open_segments == 0;
  } else {
    return false;
  }
}

/// True only if a loop would be allowed, and no entity has one of the types that it requires. Many
/// of a game's loops wait for some rare type, and so need not even begin.
template <class... Terms>
INLAY_INLINE bool is_plainly_empty(const Storage& storage, const SystemAccess* access,
                                   List<Terms...>) noexcept {
  return (is_required_and_unused<Terms>(storage) || ...) &&
         (access != nullptr ? access->in_par_each == nullptr : !storage.locked);
}

template <class Term, bool Peek = false>
INLAY_INLINE bool term_accepts(const Storage& storage, const SystemAccess* access,
                               std::uint32_t index) {
  using Component = typename Term::Component;
  if constexpr (Term::role == Role::optional) {
    return true;
  } else if constexpr (Term::follows_link) {
    return has_value(column_of<Component>(storage), index) &&
           Term::refine(*Term::far_end, storage, block_of(index), bit_at(index)) != 0;
  } else if constexpr (is_mark<Component>) {
    if (access->in_par_each != nullptr) {
      check_inside_par_each(*access, *type_info<Component>.follows, false, "contains");
    }
    return !has_value(mark_column(storage, *access, type_info<Component>), index);
  } else {
    const Page& page = *pages_of<Component, Peek>(storage)[page_of(index)];
    return has_bit(page.present[segment_of(index)], index) == (Term::role == Role::required);
  }
}

template <class... Terms>
INLAY_INLINE bool any_of_accepts(const Storage& storage, const SystemAccess* access,
                                 std::uint32_t index) {
  AnyOfMask mask;
  const auto add = [&]<class Term>(const Term*) {
    if constexpr (bool{Term::any_of}) {
      mask.add(Term::any_of, term_accepts<typename Term::Alone>(storage, access, index) ? 1 : 0);
    }
  };
  (add(static_cast<const Terms*>(nullptr)), ...);
  return mask.all != 0;
}

template <class... Terms>
INLAY_INLINE bool terms_accept(const Storage& storage, const SystemAccess* access, Entity entity,
                               List<Terms...>) {
  constexpr bool implies_alive = ((Terms::role == Role::required) || ...);
  const bool accepted =
      (implies_alive ? storage.is_current(entity, storage.slot_count) : storage.is_alive(entity)) &&
      (term_accepts<Terms>(storage, access, entity.index()) && ...);
  if constexpr ((bool{Terms::any_of} || ...)) {
    return accepted && any_of_accepts<Terms...>(storage, access, entity.index());
  } else {
    return accepted;
  }
}

}  // namespace inlay::detail
