// The range-for form of a loop.
#pragma once

#include <inlay/core/detail/loop.hpp>
#include <inlay/core/detail/storage_ref.hpp>

#include <cstddef>
#include <tuple>
#include <utility>

namespace inlay::detail {

struct QueryEnd {};

template <class Handed, class Positions = std::make_index_sequence<Handed::size>>
class QueryIterator;

/// An input iterator that owns its loop, which ends when it reaches the end or is destroyed.
///
/// It never gives its own address to a call, so the compiler can keep it in registers. Within a run
/// of neighbouring matches, one comparison with the loop's counter tells both that the run goes on
/// and that the world has not changed: `bound` starts above the counter by the length of the run,
/// and any change adds more than that to the counter.
template <class... Terms, std::size_t... I>
class QueryIterator<List<Terms...>, std::index_sequence<I...>> {
 public:
  using value_type = std::tuple<Entity, typename Terms::Argument...>;
  using difference_type = std::ptrdiff_t;

  INLAY_INLINE explicit QueryIterator(const Selection& selection) : QueryIterator() {
    cursor_ = &begin_loop(selection, Visits::slices);
    at_.storage = selection.storage;
    at_.counter = cursor_->loop().counter;
    at_.bound = at_.seen = counter();
    advance();
  }

  QueryIterator(QueryIterator&& other) noexcept
      : cursor_(std::exchange(other.cursor_, nullptr)), at_(std::move(other.at_)) {}

  QueryIterator& operator=(QueryIterator&& other) noexcept {
    if (this == &other) return *this;
    leave();
    cursor_ = std::exchange(other.cursor_, nullptr);
    at_ = other.at_;
    return *this;
  }

  INLAY_INLINE ~QueryIterator() { leave(); }

  INLAY_INLINE value_type operator*() const noexcept {
    return value_type(at_.storage->entity_at(index()), std::get<I>(at_.values).at(at_.slot)...);
  }

  INLAY_INLINE QueryIterator& operator++() {
    if (INLAY_LIKELY(at_.bound > counter()) ||
        (!INLAY_LIKELY(counter() == at_.seen) && take_in_change())) {
      --at_.bound;
      ++at_.slot;
    } else {
      advance();
    }
    return *this;
  }

  void operator++(int) { ++*this; }

  INLAY_INLINE bool operator==(QueryEnd) const noexcept { return cursor_ == nullptr; }

 private:
  QueryIterator() noexcept = default;

  [[nodiscard]] INLAY_INLINE std::uint32_t index() const noexcept {
    return at_.first + static_cast<std::uint32_t>(at_.slot);
  }

  [[nodiscard]] INLAY_INLINE std::uint64_t counter() const noexcept {
    return static_cast<std::uint64_t>(*at_.counter);
  }

  /// Returns whether the run goes on.
  INLAY_INLINE bool take_in_change() {
    const std::uint64_t rest_of_run = at_.bound - at_.seen;
    at_.bound = at_.seen = counter();
    if (!cursor_->can_go_on(index())) {
      at_.singles = at_.pooled = at_.runs = at_.segments = 0;
      at_.offset = at_.offsets_end;
      return false;
    }
    at_.bound += rest_of_run;
    // A pointer list may have changed.
    if constexpr ((is_looked_up<Terms> || ...)) {
      if ((at_.singles | at_.runs | rest_of_run) != 0) take_values(segment_of(at_.first));
    }
    return rest_of_run != 0;
  }

  /// Moves to the next match that does not continue a run.
  INLAY_INLINE void advance() {
    while (true) {
      if (INLAY_LIKELY(at_.singles != 0)) {
        at_.slot = lowest_bit(at_.singles);
        at_.singles = without_lowest_bit(at_.singles);
        return;
      }
      if (INLAY_LIKELY(at_.offset != at_.offsets_end)) {
        at_.slot = 0;
        at_.first = at_.page << 12 | *at_.offset++;
        at_.values = {value_in_row<Terms>(*at_.storage, at_.row[I])...};
        at_.row += sizeof...(Terms);
        return;
      }
      if (at_.pooled != 0) {
        const std::uint32_t slot = lowest_bit(at_.pooled);
        at_.slot = slot;
        at_.pooled = without_lowest_bit(at_.pooled);
        at_.values = {
            values_for_slot<Terms>(*at_.storage, *at_.pages[I], segment_of(at_.first), slot)...};
        return;
      }
      if (at_.runs != 0) {
        at_.slot = lowest_bit(at_.runs);
        at_.bound = at_.seen + (end_of_lowest_run(at_.runs) - at_.slot - 1);
        at_.runs = without_lowest_run(at_.runs);
        return;
      }
      if (at_.segments != 0) {
        if (take_block()) return;
      } else if (!take_slice()) {
        return;
      }
    }
  }

  INLAY_INLINE void take_values([[maybe_unused]] std::uint32_t segment) {
    at_.values = {values_in_block<Terms>(*at_.storage, *at_.pages[I], segment)...};
  }

  /// Returns whether it has moved to a match too, as it does for full blocks.
  INLAY_INLINE bool take_block() {
    const std::uint32_t segment = lowest_bit(at_.segments);
    const Word mask = *at_.masks;
    const bool pooled = has_bit((pooled_segments<Terms>(*at_.pages[I]) | ... | Word{0}), segment);
    Page* const pages[] = {at_.pages[I]..., nullptr};
    // The first block goes alone, so that a loop which breaks at once leaves the others clean.
    const std::uint32_t joined =
        mask != all_bits || pooled || !std::exchange(at_.has_begun, true)
            ? 1
            : count_joined<Terms...>(at_.segments, at_.masks, pages, std::index_sequence<I...>{});
    const Word taken = at_.segments & ~bits_above(segment + joined - 1);
    at_.segments ^= taken;
    at_.masks += joined;
    at_.first = at_.page << 12 | segment << 6;
    take_values(segment);
    (flag_segments<Terms>(*pages[I], taken), ...);
    if (pooled) {
      at_.pooled = mask;
      return false;
    }
    if (mask == all_bits) {
      at_.slot = 0;
      at_.bound = at_.seen + 64 * joined - 1;
      return true;
    }
    at_.runs = count_bits(mask) >= nearly_full ? mask : 0;
    at_.singles = mask ^ at_.runs;
    return false;
  }

  INLAY_INLINE bool take_slice() {
    const Slice* const slice = cursor_->next();
    if (slice == nullptr) {
      end_loop(*std::exchange(cursor_, nullptr));
      return false;
    }
    at_.page = slice->page;
    ((at_.pages[I] = cursor_->loop().columns[I]->pages[at_.page]), ...);
    if (slice->offsets != nullptr) {
      at_.offset = slice->offsets;
      at_.offsets_end = at_.offset + slice->count;
      at_.row = slice->rows;
      (flag_segments<Terms>(*at_.pages[I], slice->segments), ...);
    } else {
      at_.segments = slice->segments;
      at_.masks = slice->masks;
    }
    return true;
  }

  INLAY_INLINE void leave() noexcept {
    if (cursor_ == nullptr) return;
    cursor_->leave_at(index());
    end_loop(*cursor_);
  }

  struct Position {
    const Storage* storage = nullptr;
    const Structure* counter = nullptr;
    std::uint64_t seen = 0;
    std::uint64_t bound = 0;
    /// The current match is at `slot` of `values`, whose slot 0 has index `first`. A row counts as
    /// a block with one match.
    std::size_t slot = 0;
    std::uint32_t first = 0;
    std::tuple<BlockValues<Terms>...> values;
    /// The block's later matches, to be taken one by one from arrays or from pointer lists, or a
    /// run at a time.
    Word singles = 0;
    Word pooled = 0;
    Word runs = 0;
    bool has_begun = false;
    /// What is left of the slice: rows, or else blocks.
    std::uint32_t page = 0;
    Page* pages[sizeof...(Terms) + 1] = {};
    const std::uint16_t* offset = nullptr;
    const std::uint16_t* offsets_end = nullptr;
    void* const* row = nullptr;
    Word segments = 0;
    const Word* masks = nullptr;
  };

  MatchCursor* cursor_ = nullptr;
  Position at_;
};

/// The same loop, handing out only the entity.
class HandleIterator {
 public:
  using value_type = Entity;
  using difference_type = std::ptrdiff_t;

  INLAY_INLINE explicit HandleIterator(const Selection& selection) : loop_(selection) {}

  INLAY_INLINE Entity operator*() const noexcept { return std::get<0>(*loop_); }
  INLAY_INLINE HandleIterator& operator++() {
    ++loop_;
    return *this;
  }
  void operator++(int) { ++loop_; }
  INLAY_INLINE bool operator==(QueryEnd end) const noexcept { return loop_ == end; }

 private:
  QueryIterator<List<>> loop_;
};

/// What Query::handles returns. It needs the query no longer, so that may be a temporary.
template <class Set>
struct Handles {
  [[nodiscard]] INLAY_INLINE HandleIterator begin() const {
    return HandleIterator(select<typename Set::AsFilters>(*storage, access));
  }
  [[nodiscard]] QueryEnd end() const noexcept { return {}; }

  StorageRef storage;
  const SystemAccess* access;
};

}  // namespace inlay::detail
