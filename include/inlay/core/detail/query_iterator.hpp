// The range-for form of a loop.
#pragma once

#include <inlay/core/detail/loop.hpp>

#include <cstddef>
#include <tuple>
#include <utility>

namespace inlay::detail {

struct QueryEnd {};

template <std::size_t TermCount, class Handed,
          class Positions = std::make_index_sequence<Handed::size>>
class QueryIterator;

/// An input iterator that owns its loop, which ends when it reaches the end or is destroyed.
template <std::size_t TermCount, class... Terms, std::size_t... I>
class QueryIterator<TermCount, List<Terms...>, std::index_sequence<I...>> {
 public:
  using value_type = std::tuple<Entity, typename Terms::Argument...>;
  using difference_type = std::ptrdiff_t;

  explicit QueryIterator(const Selection& selection) : loop_(selection, place_.columns) {
    place_.cursor = loop_.cursor();
    settle();
  }

  QueryIterator(QueryIterator&& other) noexcept { *this = std::move(other); }

  QueryIterator& operator=(QueryIterator&& other) noexcept {
    const Word* const old_list = other.loop_.list();
    place_ = other.place_;
    loop_ = std::move(other.loop_);
    if (place_.mask != 0) place_.cursor.rebase(old_list, loop_.list());
    return *this;
  }

  INLAY_INLINE value_type operator*() const noexcept {
    const std::uint32_t slot = lowest_bit(place_.mask);
    (std::get<I>(place_.values).hand_out(page(I), *place_.columns[I], place_.block, bit_at(slot)),
     ...);
    return value_type(loop_.storage().entity_at(place_.block << 6 | slot),
                      std::get<I>(place_.values)[slot]...);
  }

  INLAY_INLINE QueryIterator& operator++() {
    const Word rest = without_lowest_bit(place_.mask);
    if (INLAY_LIKELY(rest != 0 && loop_.storage().structure == place_.seen)) {
      place_.mask = rest;
    } else {
      place_.waiting &= bits_above(lowest_bit(place_.mask));
      settle();
    }
    return *this;
  }

  void operator++(int) { ++*this; }

  INLAY_INLINE bool operator==(QueryEnd) const noexcept { return place_.mask == 0; }

 private:
  INLAY_INLINE Page& page(std::size_t term) const noexcept {
    return *place_.columns[term]->pages[place_.block >> 6];
  }

  /// Moves to the first slot that is still waiting and still matches.
  void settle() {
    do {
      if (place_.waiting == 0) continue;
      place_.mask = loop_.still_matching(place_.block, place_.waiting, place_.columns);
      if (place_.mask == 0) continue;
      place_.seen = loop_.storage().structure;
      place_.values = {BlockValues<Terms>::in(loop_.storage(), page(I), place_.block)...};
      return;
    } while (place_.cursor.next(place_.block, place_.waiting));
    place_.mask = 0;
    loop_.finish();
  }

  struct Place {
    /// The slots of `block` that matched at the start and have not been passed.
    Word waiting = 0;
    /// Those of them that matched at `seen`. The lowest is the current one.
    Word mask = 0;
    Structure seen{};
    std::uint32_t block = 0;
    MatchCursor cursor;
    std::tuple<BlockValues<Terms>...> values;
    ColumnHead* columns[TermCount] = {};
  };

  Place place_;
  Loop loop_;
};

}  // namespace inlay::detail
