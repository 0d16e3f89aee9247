#include "core/pool.hpp"

#include <algorithm>
#include <functional>

namespace inlay::detail {

Pool::Pool(MemoryResource& memory, std::size_t size, std::size_t align, bool poisons) noexcept
    : poisons_(poisons), align_(std::max(align, alignof(void*))), memory_(&memory) {
  size_ = (std::max<std::size_t>(size, 1) + align_ - 1) / align_ * align_;
}

Pool::~Pool() {
  for (const Slab& slab : slabs_) free(slab);
}

void Pool::free(const Slab& slab) noexcept {
  // The memory resource may hand it out again, unknown to the sanitizer.
  if (poisons_) unpoison(slab.items, slab.count * size_);
  memory_->deallocate(slab.items, slab.count * size_, align_);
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
  void* const slab = memory_->allocate(count * size_, align_);
  slabs_.push_back({static_cast<char*>(slab), count});
  if (poisons_) poison(slab, count * size_);
  list_untouched();
  next_ = static_cast<char*>(slab);
  end_ = next_ + count * size_;
  capacity_ += count;
}

void Pool::list_untouched() noexcept {
  while (end_ != next_) {
    ++taken_;
    give(end_ -= size_);
  }
}

void Pool::shrink() {
  std::vector<std::size_t> free_counts(slabs_.size());
  std::vector<void*> free_items;
  free_items.reserve(capacity_ - taken_);
  std::ranges::sort(slabs_, std::less<>(), &Slab::items);
  const auto slab_of = [&](void* item) {
    const auto above =
        std::ranges::upper_bound(slabs_, static_cast<char*>(item), std::less<>(), &Slab::items);
    return static_cast<std::size_t>(above - slabs_.begin() - 1);
  };
  const auto is_unused = [&](std::size_t slab) { return free_counts[slab] == slabs_[slab].count; };

  list_untouched();
  while (free_ != nullptr) ++free_counts[slab_of(free_items.emplace_back(take()))];
  // Backwards, so that the list keeps its order.
  for (auto item = free_items.rbegin(); item != free_items.rend(); ++item) {
    if (!is_unused(slab_of(*item))) give(*item);
  }
  for (std::size_t slab = slabs_.size(); slab-- > 0;) {
    if (!is_unused(slab)) continue;
    taken_ -= slabs_[slab].count;
    capacity_ -= slabs_[slab].count;
    free(slabs_[slab]);
    slabs_.erase(slabs_.begin() + static_cast<std::ptrdiff_t>(slab));
  }
  next_ = end_ = nullptr;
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
  std::swap(memory_, other.memory_);
  slabs_.swap(other.slabs_);
}

}  // namespace inlay::detail
