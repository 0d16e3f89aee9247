// What every kind of loop shares: the list of the blocks that matched when it began.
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
  /// The system's tags for Added and Changed.
  std::span<ColumnHead* const> marks;
};

/// A query as the type-erased matcher sees it.
struct Selection {
  Storage* storage = nullptr;
  std::span<const TermInfo> terms;
  const SystemAccess* access = nullptr;
};

/// Steps through a list of matches. The list holds, for each page: its number, a word of segments,
/// and the mask of matching slots for each of those segments. A mask may be zero.
class MatchCursor {
 public:
  MatchCursor() noexcept = default;
  INLAY_INLINE MatchCursor(const Word* begin, const Word* end) noexcept : at_(begin), end_(end) {}

  INLAY_INLINE bool next(std::uint32_t& block, Word& mask) noexcept {
    if (!INLAY_LIKELY(segments_ != 0)) {
      if (at_ == end_) return false;
      first_block_ = static_cast<std::uint32_t>(at_[0]) << 6;
      segments_ = at_[1];
      at_ += 2;
    }
    block = first_block_ | lowest_bit(segments_);
    mask = *at_++;
    segments_ = without_lowest_bit(segments_);
    return true;
  }

  /// Steps a page at a time instead.
  INLAY_INLINE bool next_page(std::uint32_t& page, Word& segments, const Word*& masks) noexcept {
    if (at_ == end_) return false;
    page = static_cast<std::uint32_t>(at_[0]);
    segments = at_[1];
    masks = at_ + 2;
    at_ = masks + count_bits(segments);
    return true;
  }

  /// Follows a list that has been copied from `from` to `to`.
  void rebase(const Word* from, const Word* to) noexcept {
    at_ = to + (at_ - from);
    end_ = to + (end_ - from);
  }

 private:
  const Word* at_ = nullptr;
  const Word* end_ = nullptr;
  Word segments_ = 0;
  std::uint32_t first_block_ = 0;
};

/// One run over a query's matches, by each, each_block, par_each or a range-for.
///
/// The constructor lists the matches, and defers the world's freeing until the loop ends, so no
/// slot is reused and no segment is freed under it. The callback may change the world. That moves
/// the Structure counter, and the caller then asks `still_matching` before it goes on. So a loop
/// visits the entities that matched when it began and still match when it reaches them.
///
/// The caller keeps the array of columns, one for each term, which the loop fills and keeps
/// current.
class Loop {
 public:
  Loop() noexcept {}  // NOLINT(modernize-use-equals-default): must not zero the inline list
  Loop(const Selection& selection, ColumnHead** columns);
  Loop(Loop&& other) noexcept;
  Loop& operator=(Loop&& other) noexcept;
  ~Loop() {
    if (selection_.storage != nullptr) finish();
  }

  /// Ends the loop early. The list is gone after this.
  void finish() noexcept;

  [[nodiscard]] INLAY_INLINE Storage& storage() const noexcept { return *selection_.storage; }
  [[nodiscard]] INLAY_INLINE const Word* list() const noexcept { return list_; }
  [[nodiscard]] INLAY_INLINE std::size_t list_size() const noexcept { return size_; }
  [[nodiscard]] INLAY_INLINE MatchCursor cursor() const noexcept { return {list_, list_ + size_}; }

  /// Those of `mask`, which matched at the start, that still do. It may give only the first of them
  /// unless it is asked for the `whole`, and the caller then comes back for the rest.
  INLAY_INLINE Word still_matching(std::uint32_t block, Word mask, ColumnHead** columns,
                                   bool whole = false) const {
    if (INLAY_LIKELY(selection_.storage->structure == began_)) return mask;
    return rematch(block, mask, columns, whole);
  }

  /// The same, for a caller that has seen the structure differ from `began`.
  Word rematch(std::uint32_t block, Word mask, ColumnHead** columns, bool whole = false) const;

  /// For a loop in which no index can be read: it need not keep them right entity by entity.
  void ignore_indexes() noexcept;

  [[nodiscard]] INLAY_INLINE Structure began() const noexcept { return began_; }

 private:
  static constexpr std::size_t inline_words = 24;

  Word* extend(std::size_t words);
  void mark_indexes_dirty() const noexcept;

  Selection selection_;
  Structure began_{};
  /// False in a system, whose world is locked, so that nothing can be freed anyway.
  bool defers_ = false;
  /// It writes a type that has an index, which its callback may read. So it must go one entity at a
  /// time, and tell the index of each write afterwards. To force that, `began_` is a value that the
  /// counter never has, and every step calls `rematch`.
  bool writes_indexed_ = false;
  mutable std::uint32_t last_block_ = 0;
  mutable Word last_slots_ = 0;
  Word* list_ = inline_list_;
  std::size_t size_ = 0;
  /// Borrowed from the world when the inline list is too short.
  std::vector<Word>* spill_ = nullptr;
  Word inline_list_[inline_words];
};

std::size_t count_matches(const Selection& selection, ColumnHead** columns);
std::vector<Entity> list_matches(const Selection& selection, ColumnHead** columns);
Entity single_match(const Selection& selection, ColumnHead** columns);

ColumnHead& column_of_term(const Selection& selection, const TermInfo& term);

/// The system's own column for a term that is a mark.
ColumnHead& mark_column(const Storage& storage, const SystemAccess& access, const TypeInfo& mark);

/// Throws if the par_each that is running makes it a race to read or write `type`.
void check_inside_par_each(const SystemAccess& access, const TypeInfo& type, bool writes,
                           const char* call);

[[noreturn]] void fail_lookup(const Selection& selection, Entity entity, const TypeInfo& type,
                              const char* call, const char* alternative);

/// Lets hand-written SIMD read a block's absent slots under AddressSanitizer.
void expose_block(ColumnHead& column, std::uint32_t block) noexcept;

/// One term's values in one block.
template <class Term>
struct BlockValues {
  void* values = nullptr;
  Word present = 0;

  INLAY_INLINE static BlockValues in(const Storage&, const Page& page,
                                     std::uint32_t block) noexcept {
    return {page.values[block & 63], page.present[block & 63]};
  }

  /// Records that those of the values in `mask` that are present are handed out.
  INLAY_INLINE void hand_out(Page& page, ColumnHead& column, std::uint32_t block,
                             Word mask) const noexcept {
    if constexpr (Term::writes && Term::role == Role::optional) {
      if ((mask & present) != 0) mark_written(page, column, block, mask & present);
    } else if constexpr (Term::writes) {
      mark_written(page, column, block, mask);
    }
  }

  /// The same, for a column that nobody watches.
  INLAY_INLINE void flag([[maybe_unused]] Page& page, [[maybe_unused]] std::uint32_t block,
                         [[maybe_unused]] Word mask) const noexcept {
    if constexpr (Term::writes) {
      if (Term::role != Role::optional || (mask & present) != 0)
        raise_flag(page.versions.dirty[block & 63]);
    }
  }

  INLAY_INLINE typename Term::Argument operator[](std::size_t slot) const noexcept {
    using T = typename Term::Value;
    if constexpr (Term::role == Role::optional) {
      return has_bit(present, static_cast<std::uint32_t>(slot)) ? value_in<T>(values, present, slot)
                                                                : nullptr;
    } else {
      return *value_in<T>(values, present, slot);
    }
  }
};

template <class Term>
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
    const Page& page = *pages_of<Component>(storage)[page_of(index)];
    return has_bit(page.present[segment_of(index)], index) == (Term::role == Role::required);
  }
}

template <class... Terms>
INLAY_INLINE bool terms_accept(const Storage& storage, const SystemAccess* access, Entity entity,
                               List<Terms...>) {
  constexpr bool implies_alive = ((Terms::role == Role::required) || ...);
  return (implies_alive ? storage.is_current(entity, storage.slots) : storage.is_alive(entity)) &&
         (term_accepts<Terms>(storage, access, entity.index()) && ...);
}

}  // namespace inlay::detail
