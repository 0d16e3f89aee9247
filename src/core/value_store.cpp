#include "core/value_store.hpp"

#include <algorithm>

#include "core/state.hpp"

namespace inlay::detail {

ValueStore::ValueStore(const TypeInfo& described, const State& world)
    : type(described),
      borrows(world.is_view && !type.bitwise && !type.transient),
      poisons(world.poisons && !type.tag),
      arrays(world.memory, 64 * type.size, std::max<std::size_t>(type.align, 64), poisons),
      singles(world.memory, type.size, type.align, poisons) {
  if (type.tag) tag_place = singles.take();
  if (allowed(SegmentForm::pooled) == SegmentForm::pooled)
    pointer_lists = PointerLists(world.memory, 6);
}

void* ValueStore::new_storage(SegmentForm form, std::uint32_t count) {
  if (type.tag) return nullptr;
  return allowed(form) == SegmentForm::pooled ? pooled_storage(pointer_lists.take(count))
                                              : arrays.take();
}

void ValueStore::destroy(Segment segment) noexcept {
  for (const std::uint32_t slot :
       SetBits(is_plain(segment.storage) || borrows ? 0 : segment.present)) {
    dispose(place_in(segment.storage, segment.present, slot));
  }
  void* array = segment.storage;
  if (is_pooled(segment.storage)) {
    array = PointerLists::array_of(pointers_of(segment.storage));
    pointer_lists.give(pointers_of(segment.storage));
  }
  if (array != nullptr) arrays.give(array);
}

template <class Copy>
void ValueStore::copy_bytes(Segment segment, Copy copy) const noexcept {
  const std::size_t size = type.size;
  if (!is_pooled(segment.storage)) {
    if (poisons) unpoison(segment.storage, 64 * size);
    copy(segment.storage, 0, 64 * size);
    for (const std::uint32_t slot : SetBits(poisons ? ~segment.present : 0)) {
      poison(value_in(segment.storage, 0, slot), size);
    }
    return;
  }
  void* const* pointer = pointers_of(segment.storage);
  for (const std::uint32_t slot : SetBits(segment.present)) copy(*pointer++, slot * size, size);
}

void ValueStore::copy_out(void* array, Segment segment) const noexcept {
  copy_bytes(segment, [array](const void* value, std::size_t offset, std::size_t bytes) {
    copy_small(static_cast<char*>(array) + offset, value, bytes);
  });
}

void ValueStore::copy_in(Segment segment, const void* array) const noexcept {
  copy_bytes(segment, [array](void* value, std::size_t offset, std::size_t bytes) {
    copy_small(value, static_cast<const char*>(array) + offset, bytes);
  });
}

void ValueStore::release_pools() noexcept {
  arrays = {};
  singles = {};
  pointer_lists = {};
}

void ValueStore::swap_memory(ValueStore& other) noexcept {
  std::swap(poisons, other.poisons);
  std::swap(arrays, other.arrays);
  std::swap(singles, other.singles);
  std::swap(pointer_lists, other.pointer_lists);
  std::swap(tag_place, other.tag_place);
}

}  // namespace inlay::detail
