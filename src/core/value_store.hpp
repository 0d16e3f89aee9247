#pragma once

#include <inlay/core/detail/values.hpp>

#include <cstring>

#include "core/pointer_lists.hpp"
#include "core/pool.hpp"
#include "core/types.hpp"

namespace inlay::detail {

struct State;

/// How a segment holds its values: in an array of 64, by slot, or one by one in a pool, behind a
/// list of pointers. No result depends on the form.
enum class SegmentForm : std::uintptr_t { array, pooled };

/// One column's values in one block.
struct Segment {
  /// As in Page::values.
  void* storage = nullptr;
  Word present = 0;
};

/// Where one value is, or is about to be built.
struct Place {
  void* address = nullptr;
  SegmentForm form = SegmentForm::array;
};

/// memcpy, with no call for the usual sizes of a component.
INLAY_INLINE void copy_small(void* to, const void* from, std::size_t size) noexcept {
  char* const to_end = static_cast<char*>(to) + size;
  const char* const from_end = static_cast<const char*>(from) + size;
  if (size >= 8 && size <= 16) {
    std::memcpy(to, from, 8);
    std::memcpy(to_end - 8, from_end - 8, 8);
  } else if (size == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memcpy(to, from, size);
  }
}

/// The memory of one type's values. It allocates segments, and builds and destroys the values in
/// them. It knows nothing of entities: a Column adds where each segment belongs. All memory comes
/// from pools whose items never move, which is why components never do.
struct ValueStore {
  /// It takes its memory where the world does. If that poisons, AddressSanitizer reports any use of
  /// a slot that holds no value.
  ValueStore(const TypeInfo& described, const State& world);

  /// Whether memcpy can copy the values, and a snapshot holds them in arrays of 64.
  [[nodiscard]] bool is_simple() const noexcept { return type.bitwise && !type.indirect; }

  /// Whether memcpy can copy a segment with this storage as a whole.
  [[nodiscard]] bool is_plain(const void* storage) const noexcept {
    return type.bitwise && !is_pooled(storage);
  }

  [[nodiscard]] void* value_in(void* storage, Word present, std::uint32_t slot) const noexcept {
    if (type.tag) return tag_place;
    if (is_pooled(storage)) return *pointer_for(storage, present, slot);
    return static_cast<char*>(storage) + slot * type.size;
  }

  /// A pooled segment may have an array too: see Column::place_for.
  [[nodiscard]] Place place_in(void* storage, Word present, std::uint32_t slot) const noexcept {
    void* const value = value_in(storage, present, slot);
    if (!is_pooled(storage)) return {value, SegmentForm::array};
    const char* const array = PointerLists::array_of(pointers_of(storage));
    return {value, array != nullptr && value == array + slot * type.size ? SegmentForm::array
                                                                         : SegmentForm::pooled};
  }

  /// `wanted`, unless the type allows only the other form.
  [[nodiscard]] SegmentForm allowed(SegmentForm wanted) const noexcept {
    if (type.indirect || borrows) return SegmentForm::pooled;
    // each_block must be able to copy a pooled block to the stack.
    const bool may_pool = !type.tag && type.size <= largest_direct_size && !*type.wants_arrays;
    return may_pool ? wanted : SegmentForm::array;
  }

  /// A segment's storage, with room for `count` values.
  void* new_storage(SegmentForm form, std::uint32_t count);

  /// Calls `build(place)` for a slot above those that a segment has, which no column holds yet. If
  /// that throws or returns false, the segment is as it was.
  template <class Build>
  bool append(Segment& segment, std::uint32_t slot, Build build) {
    const Place place = is_pooled(segment.storage) ? Place{singles.take(), SegmentForm::pooled}
                                                   : place_in(segment.storage, 0, slot);
    if (poisons) unpoison(place.address, type.size);
    OnExit undo([&] { free_place(place); });
    if (!build(place.address)) return false;
    undo.cancel();
    if (is_pooled(segment.storage)) {
      *pointer_for(segment.storage, segment.present, slot) = place.address;
    }
    segment.present |= bit_at(slot);
    return true;
  }

  /// Destroys the values of a segment that no column holds, and frees its storage.
  void destroy(Segment segment) noexcept;

  /// Destroys one value, and frees its place.
  void dispose(Place place) noexcept {
    if (type.destroy != nullptr) type.destroy(type, place.address);
    free_place(place);
  }

  /// Frees a place in which no value is built.
  void free_place(Place place) noexcept {
    if (place.form == SegmentForm::pooled) {
      singles.give(place.address);
    } else if (poisons) {
      poison(place.address, type.size);
    }
  }

  /// Copies a segment of a bitwise type to or from an array of 64, whose other slots hold anything.
  void copy_out(void* array, Segment segment) const noexcept;
  void copy_in(Segment segment, const void* array) const noexcept;

  /// Frees all memory, without running a destructor.
  void release_pools() noexcept;

  /// Exchanges all memory, but not the types. No value moves.
  void swap_memory(ValueStore& other) noexcept;

  OwnedType type;
  /// Whether its pointer lists, and its column's resource, lead to values that a snapshot owns.
  bool borrows = false;
  bool poisons = false;
  Pool arrays;
  Pool singles;
  PointerLists pointer_lists;
  /// The one address that every value of a tag has.
  void* tag_place = nullptr;

 private:
  /// Calls `copy(value, offset, bytes)` for each piece of the segment, with its place in an array.
  template <class Copy>
  void copy_bytes(Segment segment, Copy copy) const noexcept;
};

}  // namespace inlay::detail
