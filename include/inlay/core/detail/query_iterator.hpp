// The range-for form of a loop.
#pragma once

#include <inlay/core/detail/loop.hpp>

#include <cstddef>
#include <tuple>
#include <utility>

namespace inlay::detail {

struct QueryEnd {};

template <class Handed, class Positions = std::make_index_sequence<Handed::size>>
class QueryIterator;

/// An input iterator that owns its loop, which ends when it reaches the end or is destroyed.
///
/// It never gives its own address to a call, so the compiler can keep it in registers. It takes a
/// row as a block with one match, so that both have the same code for an entity.
template <class... Terms, std::size_t... I>
class QueryIterator<List<Terms...>, std::index_sequence<I...>> {
 public:
  using value_type = std::tuple<Entity, typename Terms::Argument...>;
  using difference_type = std::ptrdiff_t;

  INLAY_INLINE explicit QueryIterator(const Selection& selection) : QueryIterator() {
    cursor_ = &begin_loop(selection, Visits::slices);
    at_.storage = selection.storage;
    at_.counter = cursor_->loop().counter;
    at_.seen = *at_.counter;
    advance();
  }

  QueryIterator(QueryIterator&& other) noexcept
      : cursor_(std::exchange(other.cursor_, nullptr)), at_(other.at_) {}

  QueryIterator& operator=(QueryIterator&& other) noexcept {
    if (this == &other) return *this;
    leave();
    cursor_ = std::exchange(other.cursor_, nullptr);
    at_ = other.at_;
    return *this;
  }

  INLAY_INLINE ~QueryIterator() { leave(); }

  INLAY_INLINE value_type operator*() const noexcept {
    [[maybe_unused]] const std::size_t slot = lowest_bit(at_.mask);
    return value_type(at_.storage->entity_at(index()), std::get<I>(at_.values)[slot]...);
  }

  INLAY_INLINE QueryIterator& operator++() {
    if (!INLAY_LIKELY(*at_.counter == at_.seen)) {
      at_.seen = *at_.counter;
      if (!cursor_->can_go_on(index())) {
        at_.mask = at_.segments = 0;
        at_.offset = at_.offsets_end;
      }
    }
    at_.mask = without_lowest_bit(at_.mask);
    if (!INLAY_LIKELY(at_.mask != 0)) advance();
    return *this;
  }

  void operator++(int) { ++*this; }

  INLAY_INLINE bool operator==(QueryEnd) const noexcept { return at_.mask == 0; }

 private:
  QueryIterator() noexcept = default;

  [[nodiscard]] INLAY_INLINE std::uint32_t index() const noexcept {
    return at_.first + lowest_bit(at_.mask);
  }

  [[nodiscard]] INLAY_INLINE Page& page(std::size_t term) const noexcept {
    return *cursor_->loop().columns[term]->pages[at_.page];
  }

  /// Moves to the next row or block.
  INLAY_INLINE void advance() {
    if (!INLAY_LIKELY(at_.offset != at_.offsets_end || at_.segments != 0) && !take_slice()) return;
    if (at_.offset != at_.offsets_end) {
      at_.mask = 1;
      at_.first = at_.page << 12 | *at_.offset++;
      at_.values = {value_in_row<Terms>(*at_.storage, at_.row[I])...};
      at_.row += sizeof...(Terms);
    } else {
      const std::uint32_t segment = lowest_bit(at_.segments);
      at_.segments = without_lowest_bit(at_.segments);
      at_.mask = *at_.masks++;
      at_.first = at_.page << 12 | segment << 6;
      at_.values = {values_in_block<Terms>(*at_.storage, page(I), segment)...};
      (flag_segment<Terms>(page(I), segment), ...);
    }
  }

  /// By block, so that a loop which breaks early leaves the rest of the page clean.
  template <class Term>
  INLAY_INLINE static void flag_segment(Page& page, std::uint32_t segment) noexcept {
    if (Term::writes && (Term::role != Role::optional || has_bit(page.open, segment))) {
      raise_flag(page.versions.dirty[segment]);
    }
  }

  INLAY_INLINE bool take_slice() {
    const Slice* const slice = cursor_->next();
    if (slice == nullptr) {
      end_loop(*std::exchange(cursor_, nullptr));
      return false;
    }
    at_.page = slice->page;
    if (slice->offsets != nullptr) {
      at_.offset = slice->offsets;
      at_.offsets_end = at_.offset + slice->count;
      at_.row = slice->rows;
      (flag_segments<Terms>(page(I), slice->segments), ...);
    } else {
      at_.segments = slice->segments;
      at_.masks = slice->masks;
    }
    return true;
  }

  INLAY_INLINE void leave() noexcept {
    if (cursor_ == nullptr) return;
    if (at_.mask != 0) cursor_->leave_at(index());
    end_loop(*cursor_);
  }

  struct Position {
    const Storage* storage = nullptr;
    const Structure* counter = nullptr;
    Structure seen{};
    /// The matches from the current one on, as slots of `values`, whose slot 0 has index `first`.
    Word mask = 0;
    std::uint32_t first = 0;
    std::tuple<BlockValues<Terms>...> values;
    /// What is left of the slice: rows, or else blocks.
    std::uint32_t page = 0;
    const std::uint16_t* offset = nullptr;
    const std::uint16_t* offsets_end = nullptr;
    void* const* row = nullptr;
    Word segments = 0;
    const Word* masks = nullptr;
  };

  MatchCursor* cursor_ = nullptr;
  Position at_;
};

}  // namespace inlay::detail
