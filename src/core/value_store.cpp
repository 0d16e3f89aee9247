#include "core/value_store.hpp"

#include <algorithm>

namespace inlay::detail {

ValueStore::ValueStore(const TypeInfo& described, bool poison_absent)
    : type(described), poisons(poison_absent && !type.tag) {
  const bool single = type.tag || type.indirect;
  pool = Pool(single ? type.size : 64 * type.size,
              std::max<std::size_t>(type.align, single ? 1 : 64), poisons);
  if (type.tag) tag_place = pool.take();
  if (type.indirect) pointer_lists = PointerLists(6);
}

void* ValueStore::new_storage(std::uint32_t count) {
  if (type.tag) return nullptr;
  return type.indirect ? pointer_lists.take(count) : pool.take();
}

void ValueStore::destroy(Segment segment) noexcept {
  for (const std::uint32_t slot : SetBits(is_simple() ? 0 : segment.present)) {
    dispose(value_in(segment.storage, segment.present, slot));
  }
  if (type.indirect) {
    pointer_lists.give(static_cast<void**>(segment.storage));
  } else if (!type.tag) {
    pool.give(segment.storage);
  }
}

void ValueStore::dispose(void* value) noexcept {
  if (type.destroy != nullptr) type.destroy(type, value);
  free_place(value);
}

void ValueStore::free_place(void* value) noexcept {
  if (type.indirect) {
    pool.give(value);
  } else if (poisons) {
    poison(value, type.size);
  }
}

void ValueStore::swap_memory(ValueStore& other) noexcept {
  std::swap(poisons, other.poisons);
  std::swap(pool, other.pool);
  std::swap(pointer_lists, other.pointer_lists);
  std::swap(tag_place, other.tag_place);
}

}  // namespace inlay::detail
