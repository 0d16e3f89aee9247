#pragma once

#include <inlay/core/detail/bits.hpp>

#include <cstddef>
#include <vector>

namespace inlay::detail {

inline constexpr std::uint32_t no_block = ~std::uint32_t{0};

/// A set of block numbers: a word per page, and above those a summary bit per non-zero word.
class BlockSet {
 public:
  /// Makes room for the blocks of `count` pages. Nothing else allocates.
  void reserve_pages(std::size_t count) {
    if (count <= pages_.size()) return;
    summary_.resize((count + 63) / 64);
    pages_.resize(count);
  }

  void insert(std::uint32_t block) noexcept {
    pages_[block >> 6] |= bit_at(block);
    summary_[block >> 12] |= bit_at(block >> 6);
  }

  void insert_page(std::uint32_t page) noexcept {
    pages_[page] = all_bits;
    summary_[page >> 6] |= bit_at(page);
  }

  void erase(std::uint32_t block) noexcept {
    const Word rest = pages_[block >> 6] &= ~bit_at(block);
    summary_[block >> 12] &= ~(Word{rest == 0} << (block >> 6 & 63));
  }

  [[nodiscard]] bool contains(std::uint32_t block) const noexcept {
    return has_bit(pages_[block >> 6], block);
  }

  /// The lowest member, or no_block. The caller knows that none is below `floor`.
  [[nodiscard]] std::uint32_t lowest(std::uint32_t floor = 0) const noexcept {
    for (std::uint32_t group = floor >> 12; group < summary_.size(); ++group) {
      if (summary_[group] == 0) continue;
      const std::uint32_t page = group << 6 | lowest_bit(summary_[group]);
      return page << 6 | lowest_bit(pages_[page]);
    }
    return no_block;
  }

  [[nodiscard]] bool empty() const noexcept { return lowest() == no_block; }

  /// Calls `visit(block)` for each member in order. It may erase the block that it is given.
  template <class Visit>
  void each(Visit visit) const {
    for (std::uint32_t group = 0; group < summary_.size(); ++group) {
      for (const std::uint32_t offset : SetBits(summary_[group])) {
        const std::uint32_t page = group << 6 | offset;
        for (const std::uint32_t segment : SetBits(pages_[page])) visit(page << 6 | segment);
      }
    }
  }

  /// The members within one page.
  [[nodiscard]] Word in_page(std::uint32_t page) const noexcept { return pages_[page]; }

  /// Which pages of a group of 64 have members.
  [[nodiscard]] Word in_group(std::uint32_t group) const noexcept { return summary_[group]; }

 private:
  std::vector<Word> pages_;
  std::vector<Word> summary_;
};

}  // namespace inlay::detail
