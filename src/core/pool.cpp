#include "core/pool.hpp"

#include <algorithm>
#include <new>

namespace inlay::detail {

Pool::Pool(std::size_t size, std::size_t align, bool poisons) noexcept
    : poisons_(poisons), align_(std::max(align, alignof(void*))) {
  size_ = (std::max<std::size_t>(size, 1) + align_ - 1) / align_ * align_;
}

Pool::~Pool() {
  for (void* slab : slabs_) ::operator delete(slab, std::align_val_t{align_});
}

void Pool::reserve(std::size_t count) {
  if (count > capacity_ - taken_) add_slab(count - (capacity_ - taken_));
}

void Pool::add_slab(std::size_t least) {
  // Small pools double. Large ones grow by an eighth, which bounds what lies unused.
  constexpr std::size_t small_slab = std::size_t{16} << 10;
  const std::size_t count =
      std::max({least, std::min(capacity_, small_slab / size_), capacity_ / 8});
  make_room(slabs_, 1);
  void* const slab = ::operator new(count * size_, std::align_val_t{align_});
  slabs_.push_back(slab);
  if (poisons_) poison(slab, count * size_);
  while (end_ != next_) {
    ++taken_;
    give(end_ -= size_);
  }
  next_ = static_cast<char*>(slab);
  end_ = next_ + count * size_;
  capacity_ += count;
}

void Pool::swap(Pool& other) noexcept {
  std::swap(free_, other.free_);
  std::swap(next_, other.next_);
  std::swap(end_, other.end_);
  std::swap(size_, other.size_);
  std::swap(taken_, other.taken_);
  std::swap(poisons_, other.poisons_);
  std::swap(align_, other.align_);
  std::swap(capacity_, other.capacity_);
  slabs_.swap(other.slabs_);
}

}  // namespace inlay::detail
