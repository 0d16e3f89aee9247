// The form of a loop that hands out a block's arrays.
#pragma once

#include <inlay/core/detail/loop.hpp>

#include <cstring>
#include <utility>

namespace inlay::detail {

/// Lets hand-written SIMD read a block's absent slots under AddressSanitizer.
void expose_array(ColumnHead& column, std::uint32_t block) noexcept;

/// Naming this sets `wants_arrays<T>` as the program starts.
template <class T>
inline const bool asked_for_arrays = (wants_arrays<T> = true);

[[noreturn]] void fail_written_twice(const Storage& storage, const TypeInfo& type,
                                     std::uint32_t index);

/// One term's array for one block: the block's own or, if that is pooled, a copy.
///
/// A copy could be told from the values if their type is not bitwise, or if the callback takes the
/// entities, and so is likely to change them through the world. Such a type is kept in arrays,
/// unless a world met it before the code of this loop was loaded. Then a pooled value that is not
/// bitwise is handed out by itself.
template <class Term>
class BlockArray {
  using T = typename Term::Component;
  static constexpr bool copies = is_bitwise<T> && sizeof(T) <= largest_direct_size;
  static constexpr std::size_t bytes = copies ? 64 * sizeof(T) : 1;

 public:
  BlockArray() noexcept {}  // NOLINT(modernize-use-equals-default): must not zero the copy

  template <bool TakesEntities>
  static void ask_for_arrays() noexcept {
    if constexpr (TakesEntities || !is_bitwise<T>) static_cast<void>(asked_for_arrays<T>);
  }

  INLAY_INLINE void refuse_conflict([[maybe_unused]] const Storage& storage) const {
    if constexpr (Term::writes && copies) {
      if (conflict_ != no_conflict) fail_written_twice(storage, type_info<T>, conflict_);
    }
  }

  INLAY_INLINE static bool is_one_at_a_time(const ColumnHead& column,
                                            std::uint32_t block) noexcept {
    return !is_bitwise<T> && has_bit(column.pages[block >> 6]->pooled, block);
  }

  INLAY_INLINE typename Term::Value* hand_out(ColumnHead& column, std::uint32_t block,
                                              Word mask) noexcept {
    Page& page = *column.pages[block >> 6];
    if constexpr (Term::writes) mark_written(page, column, block, mask);
    void* const values = page.values[block & 63];
    if (!INLAY_LIKELY(!is_pooled(values))) return from_pool(values, page.present[block & 63], mask);
    if (INLAY_POISONS) expose_array(column, block);
    return static_cast<T*>(values);
  }

  /// After the callback, however it ended.
  INLAY_INLINE void take_back([[maybe_unused]] ColumnHead& column,
                              [[maybe_unused]] std::uint32_t block) noexcept {
    if constexpr (Term::writes && copies) {
      if (!INLAY_LIKELY(copied_ == 0)) store_back(column, block);
    }
  }

 private:
  static constexpr std::uint32_t no_conflict = ~std::uint32_t{0};

  /// A value that was removed or written through the world meanwhile stays so.
  INLAY_NOINLINE void store_back(const ColumnHead& column, std::uint32_t block) noexcept {
    const Page& page = *column.pages[block >> 6];
    const Word present = page.present[block & 63];
    void* const list = page.values[block & 63];
    for (const std::uint32_t slot : SetBits(std::exchange(copied_, 0) & present)) {
      auto* const value = static_cast<unsigned char*>(*pointer_for(list, present, slot));
      const unsigned char* const before = before_ + slot * sizeof(T);
      const unsigned char* const now = copy_ + slot * sizeof(T);
      if (INLAY_LIKELY(std::memcmp(value, before, sizeof(T)) == 0)) {
        std::memcpy(value, now, sizeof(T));
      } else if (std::memcmp(now, before, sizeof(T)) != 0) {
        conflict_ = index_at(block, slot);
      }
    }
  }

  INLAY_NOINLINE T* from_pool(void* list, Word present, Word mask) noexcept {
    if constexpr (copies) {
      for (const std::uint32_t slot : SetBits(copied_ = mask)) {
        const void* const value = *pointer_for(list, present, slot);
        std::memcpy(copy_ + slot * sizeof(T), value, sizeof(T));
        if constexpr (Term::writes) std::memcpy(before_ + slot * sizeof(T), value, sizeof(T));
      }
      return reinterpret_cast<T*>(copy_);
    } else {
      const std::uint32_t slot = lowest_bit(mask);
      return static_cast<T*>(array_around(*pointer_for(list, present, slot), slot, sizeof(T)));
    }
  }

  alignas(copies && alignof(T) > 64 ? alignof(T) : 64) unsigned char copy_[bytes];
  unsigned char before_[Term::writes ? bytes : 1];
  Word copied_ = 0;
  std::uint32_t conflict_ = no_conflict;
};

template <class Handed, class Positions = std::make_index_sequence<Handed::size>>
struct BlockWalk;

template <class... Terms, std::size_t... I>
struct BlockWalk<List<Terms...>, std::index_sequence<I...>> {
  template <class F>
  static constexpr bool takes_arrays = std::is_invocable_v<F&, Word, typename Terms::Value*...>;

  template <class F>
  static constexpr bool check() noexcept {
    constexpr bool arrays =
        ((Terms::role == Role::required && !Terms::follows_link &&
          !is_tag<typename Terms::Component> && !is_indirect<typename Terms::Component>) &&
         ...);
    static_assert(arrays,
                  "inlay: each_block hands out arrays, which optional terms, tags and indirect "
                  "components do not have. Put a tag in With<>, or use each.");
    if constexpr (!arrays || takes_arrays<F>) {
      return arrays;
    } else {
      constexpr bool fits = std::is_invocable_v<F&, Word, const Entity*, typename Terms::Value*...>;
      static_assert(fits,
                    "inlay: each_block's callback takes a std::uint64_t mask, optionally a const "
                    "Entity*, and then a pointer for each component, const where the query is.");
      return fits;
    }
  }

  template <class F>
  static void each(const Selection& selection, F& callback) {
    (BlockArray<Terms>::template ask_for_arrays<!takes_arrays<F>>(), ...);
    [](const Loop& loop, F& call, BlockArray<Terms>&&... arrays) {
      for_each_block(loop->pages, [&](std::uint32_t block, Word mask) {
        visit(loop, call, block, mask, arrays...);
        (arrays.refuse_conflict(*loop->selection.storage), ...);
      });
    }(Loop(selection, Visits::blocks), callback, BlockArray<Terms>()...);
  }

 private:
  template <class F>
  INLAY_INLINE static void visit(const Loop& loop, F& callback, std::uint32_t block, Word waiting,
                                 BlockArray<Terms>&... arrays) {
    [[maybe_unused]] ColumnHead* const* const columns = loop->columns;
    while (Word mask = loop.cursor().still_matching(block, waiting)) {
      const bool one = (arrays.is_one_at_a_time(*columns[I], block) || ...);
      if (one) mask = bit_at(lowest_bit(mask));
      const OnExit finish([&] { (arrays.take_back(*columns[I], block), ...); });
      if constexpr (takes_arrays<F>) {
        static_cast<void>(callback(mask, arrays.hand_out(*columns[I], block, mask)...));
      } else {
        Entity entities[64];
        for (const std::uint32_t slot : SetBits(mask)) {
          entities[slot] = loop->selection.storage->entity_at(block << 6 | slot);
        }
        static_cast<void>(callback(mask, static_cast<const Entity*>(entities),
                                   arrays.hand_out(*columns[I], block, mask)...));
      }
      if (!one) return;
      waiting &= bits_above(lowest_bit(mask));
    }
  }
};

}  // namespace inlay::detail
