#include "core/slice_list.hpp"

#include <bit>

namespace inlay::detail {

void SliceList::clear() noexcept {
  slices_.clear();
  masks_.clear();
  last_ = no_block;
}

void SliceList::append(std::uint32_t block, Word slots) {
  if (slots == 0) return;
  if (index_at(block, lowest_bit(slots)) < last_ || block >> 6 != page_of(last_)) {
    slices_.push_back({.page = block >> 6});
  }
  if (!has_bit(slices_.back().segments, block)) masks_.push_back(0);
  slices_.back().segments |= bit_at(block);
  masks_.back() |= slots;
  last_ = index_at(block, 63 - static_cast<std::uint32_t>(std::countl_zero(slots)));
}

std::size_t SliceList::cut() noexcept {
  last_ = no_block;
  return slices_.size();
}

std::span<const Slice> SliceList::seal() noexcept {
  const Word* masks = masks_.data();
  for (Slice& slice : slices_) {
    slice.masks = std::exchange(masks, masks + count_bits(slice.segments));
  }
  return slices_;
}

}  // namespace inlay::detail
