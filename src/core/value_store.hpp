#pragma once

#include <inlay/core/detail/values.hpp>

#include "core/pointer_lists.hpp"
#include "core/pool.hpp"
#include "core/types.hpp"

namespace inlay::detail {

/// One column's values in one block.
struct Segment {
  /// For a direct type, an array of 64 values, by slot. For an indirect type, a list of pointers to
  /// the values that are present (see indirect_value). For a tag, null.
  void* storage = nullptr;
  Word present = 0;
};

/// The memory of one type's values. It allocates segments, and builds and destroys the values in
/// them. It knows nothing of entities: a Column adds where each segment belongs. All memory comes
/// from pools whose items never move, which is why components never do.
struct ValueStore {
  /// With `poison_absent`, AddressSanitizer reports any use of a slot that holds no value.
  ValueStore(const TypeInfo& described, bool poison_absent);

  /// Whether the values are in arrays of 64 that memcpy can copy.
  [[nodiscard]] bool is_simple() const noexcept { return type.bitwise && !type.indirect; }

  [[nodiscard]] void* value_in(void* storage, Word present, std::uint32_t slot) const noexcept {
    if (type.tag) return tag_place;
    if (type.indirect) return indirect_value(storage, present, slot);
    return static_cast<char*>(storage) + slot * type.size;
  }

  /// A segment's storage, with room for `count` values.
  void* new_storage(std::uint32_t count);

  /// Calls `build(place)` for a slot above those that a segment has, which no column holds yet. If
  /// that throws or returns false, the segment is as it was.
  template <class Build>
  bool append(Segment& segment, std::uint32_t slot, Build build) {
    void* const place = type.indirect ? pool.take() : value_in(segment.storage, 0, slot);
    if (poisons) unpoison(place, type.size);
    OnExit undo([&] { free_place(place); });
    if (!build(place)) return false;
    undo.cancel();
    if (type.indirect)
      static_cast<void**>(segment.storage)[1 + count_bits(segment.present)] = place;
    segment.present |= bit_at(slot);
    return true;
  }

  /// Destroys the values of a segment that no column holds, and frees its storage.
  void destroy(Segment segment) noexcept;
  /// Destroys one value, and frees its place.
  void dispose(void* value) noexcept;
  /// Frees a place in which no value is built.
  void free_place(void* value) noexcept;

  /// Exchanges all memory, but not the types. No value moves.
  void swap_memory(ValueStore& other) noexcept;

  OwnedType type;
  bool poisons = false;
  /// Arrays of 64 values or, for an indirect type or a tag, single values.
  Pool pool;
  PointerLists pointer_lists;
  /// The one address that every value of a tag has.
  void* tag_place = nullptr;
};

}  // namespace inlay::detail
