// The first half of every loop: lists the blocks that match a query, and their matching slots. It
// is not a template, so it is compiled once. detail/each.hpp has the second half, which visits
// them.

#include <algorithm>

#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay::detail {
namespace {

/// Finds the column of each term.
INLAY_INLINE void resolve(const Selection& selection, ColumnHead** columns) {
  for (const TermInfo& term : selection.terms) {
    ColumnHead* const cached = cached_column(*selection.storage, *term.type);
    *columns++ = cached != nullptr ? cached : &column_of_term(selection, term);
  }
}

/// For a locked world: throws unless this loop is allowed all the same.
void check_access(const Selection& selection) {
  const State& state = state_of(*selection.storage);
  if (state.lock == Lock::gone || state.lock == Lock::guards) fail_locked(state, "each");
  if (selection.access != nullptr || state.lock == Lock::moved) return;
  for (const TermInfo& term : selection.terms) {
    if (term.writes) fail_locked(state, "each", term.type);
    if (term.far_end != nullptr && term.far_end->writes) {
      fail_locked(state, "each", term.far_end->type);
    }
  }
}

/// Throws unless a loop, or with `values` false a count, is safe inside the running par_each.
void check_nested(const Selection& selection, bool values) {
  for (const TermInfo& term : selection.terms) {
    if (term.type->follows != nullptr) {
      check_inside_par_each(*selection.access, *term.type->follows, false, "each");
    } else if (values && term.far_end != nullptr && term.far_end->handed) {
      check_inside_par_each(*selection.access, *term.far_end->type, term.far_end->writes, "each");
    } else if (values && term.handed) {
      check_inside_par_each(*selection.access, *term.type, term.writes, "each");
    }
  }
}

bool is_nested(const Selection& selection) noexcept {
  return selection.access != nullptr && selection.access->in_par_each != nullptr;
}

/// Finds the matches of one query from the top down, so that the cost follows the matches and not
/// the world. A column's BlockSet has a bit for each page, and below that a bit for each open
/// segment. ANDing those of the required terms leaves the blocks that may match. For each of them,
/// ANDing the presence words, inverted for an excluded term, gives the mask of matching slots.
class Matcher {
 public:
  INLAY_INLINE Matcher(const Selection& selection, ColumnHead* const* columns) noexcept
      : storage_(*selection.storage), terms_(selection.terms), columns_(columns) {}

  /// Calls `visit(page, segments)` for each page in which every required term has some of
  /// `segments`.
  template <class Visit>
  INLAY_INLINE void each_page(Visit visit) const {
    const std::uint32_t page_count = storage_.slots >> 12;
    for (std::uint32_t first = 0; first < page_count; first += 64) {
      const Word existing = page_count - first >= 64 ? all_bits : bits_below(page_count);
      const Word pages =
          existing & all_required([&](const BlockSet& set) { return set.in_group(first >> 6); });
      for (const std::uint32_t offset : SetBits(pages)) {
        const std::uint32_t page = first | offset;
        const Word segments = all_required([&](const BlockSet& set) { return set.in_page(page); });
        if (segments != 0) visit(page, segments);
      }
    }
  }

  /// Writes a mask for each of `segments`.
  INLAY_INLINE void write_masks(std::uint32_t page, Word segments, Word* masks) const noexcept {
    if (segments != all_bits) return write_some_masks(page, segments, masks);
#if INLAY_AVX2_TWIN
    if (storage_.avx2) return write_all_masks_avx2(page, masks);
#endif
    write_all_masks(page, masks);
  }

  /// Asks the terms that follow links about masks that the presence words gave.
  INLAY_INLINE void refine(std::uint32_t page, Word segments, Word* masks) const {
    for (const TermInfo& term : terms_) {
      if (INLAY_LIKELY(term.far_end == nullptr) || term.far_end->refine == nullptr) continue;
      Word* mask = masks;
      for (const std::uint32_t segment : SetBits(segments)) {
        *mask = term.far_end->refine(*term.far_end, storage_, page << 6 | segment, *mask);
        ++mask;
      }
    }
  }

  [[nodiscard]] INLAY_INLINE Word mask_of(std::uint32_t block) const noexcept {
    Word mask = storage_.alive[block];
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (terms_[i].role == Role::required) mask &= presence(*columns_[i], block);
      if (terms_[i].role == Role::excluded) mask &= ~presence(*columns_[i], block);
    }
    return mask;
  }

 private:
  template <class Read>
  INLAY_INLINE Word all_required(Read read) const noexcept {
    Word word = all_bits;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (terms_[i].role == Role::required) word &= read(column_of(*columns_[i]).blocks);
    }
    return word;
  }

  /// Calls `first(a, b, c)` with the presence words of the first three required terms, which most
  /// queries end with, and `narrow(words, flip)` for each other term that matters in the page.
  template <class First, class Narrow>
  INLAY_INLINE void combine(std::uint32_t page, First first, Narrow narrow) const noexcept {
    std::size_t next = 0;
    const auto next_required = [&](const Word* otherwise) -> const Word* {
      while (next < terms_.size() && terms_[next].role != Role::required) ++next;
      return next < terms_.size() ? columns_[next++]->pages[page]->present : otherwise;
    };
    const Word* const a = next_required(storage_.alive + (page << 6));
    const Word* const b = next_required(a);
    first(a, b, next_required(b));
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Column& column = column_of(*columns_[i]);
      const bool excluded = terms_[i].role == Role::excluded;
      if (excluded ? column.blocks.in_page(page) != 0
                   : i >= next && terms_[i].role == Role::required) {
        narrow(column.pages[page]->present, excluded ? all_bits : 0);
      }
    }
  }

  INLAY_INLINE void write_some_masks(std::uint32_t page, Word segments,
                                     Word* masks) const noexcept {
    combine(
        page,
        [=](const Word* a, const Word* b, const Word* c) {
          Word* mask = masks;
          for (const std::size_t segment : SetBits(segments))
            *mask++ = a[segment] & b[segment] & c[segment];
        },
        [=](const Word* words, Word flip) {
          Word* mask = masks;
          for (const std::size_t segment : SetBits(segments)) *mask++ &= words[segment] ^ flip;
        });
  }

  INLAY_INLINE void write_all_masks(std::uint32_t page, Word* __restrict masks) const noexcept {
    combine(
        page,
        [=](const Word* a, const Word* b, const Word* c) {
          for (std::size_t segment = 0; segment < 64; ++segment)
            masks[segment] = a[segment] & b[segment] & c[segment];
        },
        [=](const Word* words, Word flip) {
          for (std::size_t segment = 0; segment < 64; ++segment)
            masks[segment] &= words[segment] ^ flip;
        });
  }

#if INLAY_AVX2_TWIN
  INLAY_AVX2 INLAY_VECTORISE INLAY_NOINLINE void write_all_masks_avx2(std::uint32_t page,
                                                                      Word* masks) const noexcept {
    write_all_masks(page, masks);
  }
#endif

  const Storage& storage_;
  std::span<const TermInfo> terms_;
  ColumnHead* const* columns_;
};

/// Calls `visit(block, mask)` for the matches in order, and with some masks of zero.
template <class Visit>
void visit_matches(const Selection& selection, ColumnHead** columns, Visit visit) {
  if (selection.storage->owner == nullptr) fail_locked(*selection.storage, "query");
  if (is_nested(selection)) check_nested(selection, false);
  resolve(selection, columns);
  const Matcher matcher(selection, columns);
  matcher.each_page([&](std::uint32_t page, Word segments) {
    Word masks[64];
    const Word* mask = masks;
    matcher.write_masks(page, segments, masks);
    matcher.refine(page, segments, masks);
    for (const std::uint32_t segment : SetBits(segments)) {
      visit(page << 6 | segment, *mask++);
    }
  });
}

INLAY_NOINLINE bool writes_indexed_type(const Selection& selection) {
  const auto is_indexed = [&](const TypeInfo& type) {
    return !column_of(find_column(*selection.storage, type)).indexes.empty();
  };
  return std::ranges::any_of(selection.terms, [&](const TermInfo& term) {
    return term.far_end != nullptr ? term.far_end->writes && is_indexed(*term.far_end->type)
                                   : term.writes && is_indexed(*term.type);
  });
}

std::string terms_text(const Selection& selection) {
  std::string text;
  for (const TermInfo& term : selection.terms) {
    const bool excluded = term.role == Role::excluded;
    if (term.role == Role::optional || term.type->follows != nullptr ||
        (excluded && same_type(*term.type, type_info<Disabled>))) {
      continue;
    }
    text.append(text.empty() ? "" : ", ").append(excluded ? "Without<" : "");
    text.append(term.type->name).append(excluded ? ">" : "");
  }
  return "query<" + text + ">";
}

}  // namespace

Loop::Loop(const Selection& selection, ColumnHead** columns) : Loop() {
  State& state = state_of(*selection.storage);
  if (!INLAY_LIKELY(!state.locked)) check_access(selection);
  if (is_nested(selection)) check_nested(selection, true);
  resolve(selection, columns);
  selection_ = selection;
  writes_indexed_ = state.index_count != 0 && writes_indexed_type(selection);
  began_ = writes_indexed_ ? Structure{~std::uint64_t{0}} : state.structure;
  defers_ = selection.access == nullptr || !state.locked;
  if (defers_) state.loops.fetch_add(1, std::memory_order_relaxed);

  const Matcher matcher(selection, columns);
  matcher.each_page([&](std::uint32_t page, Word segments) {
    Word* const entry = extend(2 + count_bits(segments));
    entry[0] = page;
    entry[1] = segments;
    matcher.write_masks(page, segments, entry + 2);
    matcher.refine(page, segments, entry + 2);
  });
}

Loop::Loop(Loop&& other) noexcept { *this = std::move(other); }

Loop& Loop::operator=(Loop&& other) noexcept {
  if (this == &other) return *this;
  finish();
  selection_ = std::exchange(other.selection_, {});
  began_ = other.began_;
  defers_ = other.defers_;
  writes_indexed_ = other.writes_indexed_;
  last_block_ = other.last_block_;
  last_slots_ = std::exchange(other.last_slots_, 0);
  size_ = std::exchange(other.size_, 0);
  spill_ = std::exchange(other.spill_, nullptr);
  if (spill_ != nullptr) {
    list_ = std::exchange(other.list_, other.inline_list_);
  } else {
    std::copy_n(other.inline_list_, size_, inline_list_);
  }
  return *this;
}

void Loop::finish() noexcept {
  if (selection_.storage == nullptr) return;
  if (last_slots_ != 0) mark_indexes_dirty();
  State& state = state_of(*std::exchange(selection_.storage, nullptr));
  if (spill_ != nullptr) return_list(state, std::exchange(spill_, nullptr));
  list_ = inline_list_;
  size_ = 0;
  if (!defers_) return;
  state.loops.fetch_sub(1, std::memory_order_relaxed);
  state.flush_deferred_if_due();
}

Word* Loop::extend(std::size_t words) {
  const std::size_t size = size_ + words;
  if (size > (spill_ != nullptr ? spill_->size() : inline_words)) {
    const bool was_inline = spill_ == nullptr;
    if (was_inline) spill_ = borrow_list(state_of(*selection_.storage));
    if (size > spill_->size()) spill_->resize(2 * size);
    if (was_inline) std::copy_n(inline_list_, size_, spill_->data());
    list_ = spill_->data();
  }
  return list_ + std::exchange(size_, size);
}

Word Loop::rematch(std::uint32_t block, Word mask, ColumnHead** columns, bool whole) const {
  if (last_slots_ != 0) mark_indexes_dirty();
  if (mask == 0) return 0;
  const Storage& storage = *selection_.storage;
  // A type that the world had not met may have arrived since.
  const ColumnHead* const empty_column = state_of(storage).empty_column.get();
  for (std::size_t i = 0; i < selection_.terms.size(); ++i) {
    if (columns[i] == empty_column) columns[i] = &find_column(storage, *selection_.terms[i].type);
  }
  const Matcher matcher(selection_, columns);
  mask &= matcher.mask_of(block);
  matcher.refine(block >> 6, bit_at(block), &mask);
  if (!writes_indexed_) return mask;
  last_block_ = block;
  return last_slots_ = whole ? mask : mask & ~without_lowest_bit(mask);
}

void Loop::ignore_indexes() noexcept {
  if (std::exchange(writes_indexed_, false)) began_ = selection_.storage->structure;
}

void Loop::mark_indexes_dirty() const noexcept {
  for (const TermInfo& term : selection_.terms) {
    if (term.far_end != nullptr && term.far_end->writes) {
      term.far_end->touch(*term.far_end, storage(), last_block_, last_slots_);
    }
    Column* const column = term.writes ? &column_of(find_column(storage(), *term.type)) : nullptr;
    if (column == nullptr || presence(*column, last_block_) == 0) continue;
    raise_flag(column->page_of_block(last_block_).versions.dirty[last_block_ & 63]);
    column->tell_indexes(last_block_, last_slots_);
  }
  last_slots_ = 0;
}

ColumnHead& column_of_term(const Selection& selection, const TermInfo& term) {
  if (term.type->follows == nullptr) return find_column(*selection.storage, *term.type);
  return mark_column(*selection.storage, *selection.access, *term.type);
}

ColumnHead& mark_column(const Storage& storage, const SystemAccess& access, const TypeInfo& mark) {
  const ColumnHead& followed = find_column(storage, *mark.follows);
  for (ColumnHead* head : access.marks) {
    Column& column = column_of(*head);
    if (column.followed == &followed && column.type.lost_on_write == mark.lost_on_write) {
      return column;
    }
  }
  fail("query: a system's query with Added or Changed was kept. Use it only inside that system.");
}

void check_inside_par_each(const SystemAccess& access, const TypeInfo& type, bool writes,
                           const char* call) {
  if (writes) {
    fail(call_text(call, type) + ": inside par_each, two threads could write the same value. " +
         "Write only the callback's parameters, or use Commands or an event.");
  }
  for (const TermInfo& term : access.in_par_each->terms) {
    if (!term.writes || !same_type(*term.type, type)) continue;
    fail(call_text(call, type) + ": par_each is writing " + std::string(type.name) +
         ", so the result would depend on the threads. Copy what is needed to another component " +
         "in an earlier loop, or use each.");
  }
}

std::size_t count_matches(const Selection& selection, ColumnHead** columns) {
  std::size_t count = 0;
  visit_matches(selection, columns, [&](std::uint32_t, Word mask) { count += count_bits(mask); });
  return count;
}

std::vector<Entity> list_matches(const Selection& selection, ColumnHead** columns) {
  std::vector<Entity> entities;
  entities.reserve(count_matches(selection, columns));
  visit_matches(selection, columns, [&](std::uint32_t block, Word mask) {
    for (const std::uint32_t slot : SetBits(mask)) {
      entities.push_back(selection.storage->entity_at(block << 6 | slot));
    }
  });
  return entities;
}

Entity single_match(const Selection& selection, ColumnHead** columns) {
  std::size_t count = 0;
  std::uint32_t index = 0;
  visit_matches(selection, columns, [&](std::uint32_t block, Word mask) {
    if (mask != 0) index = block << 6 | lowest_bit(mask);
    count += count_bits(mask);
  });
  if (count == 1) return selection.storage->entity_at(index);
  fail("single: " +
       (count == 0 ? "no entity matches " : std::to_string(count) + " entities match ") +
       terms_text(selection) + ". Use each or entities unless there is exactly one.");
}

}  // namespace inlay::detail
