// What a world keeps of one query between loops.
//
// Until an entity is spawned or destroyed, or gains or loses one of the query's types, it all
// holds, and a loop starts at once. After that, the masks are worked out again, which is cheap. A
// page's rows are not, so they are kept while its *signature* stays the same: its masks, and the
// versions of its values' addresses. So a writer need know of no list, and a change that leaves a
// query's matches alone does not cost it its rows.
#pragma once

#include <inlay/core/detail/loop.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/slice_list.hpp"

namespace inlay::detail {

/// A list of no more blocks than this is checked block by block, and never has rows.
inline constexpr std::size_t short_list_blocks = 4;

/// One loop at a time has it (see MatchCache).
class KeptMatches : public LoopState {
 public:
  KeptMatches(std::uint64_t query_key, bool first) noexcept : key(query_key), is_for_first(first) {}

  /// Lists the query's matches, and returns the slices for a cursor.
  INLAY_INLINE std::span<const Slice> bring_up_to_date(const Selection& query, Visits visits) {
    selection.access = query.access;
    if (!INLAY_LIKELY(is_listed_ && began == query.storage->structure)) refresh(query);
    if (visits == Visits::blocks) return pages;
    if (!INLAY_LIKELY(is_planned_)) plan();
    return slices_;
  }

  const std::uint64_t key;
  const bool is_for_first;
  std::atomic<bool> is_taken{true};
  bool is_cached = false;
  /// In its bucket of the cache.
  KeptMatches* next = nullptr;

  // For the loop that has it

  bool defers = false;
  bool follows_links = false;
  /// False if nobody watches what it writes. A type that gains a watcher counts as a change.
  bool may_be_watched = false;
  MatchCursor cursor;
  SliceList reordered;
  std::vector<Word> scratch;

 private:
  /// A page whose matches are few. Its part of `memory_` holds its signature, then its
  /// rows, and then their offsets.
  struct KeptPage {
    std::size_t start = 0;
    std::uint32_t capacity = 0;
    /// How many loops in a row have found the signature unchanged.
    std::uint32_t quiet_loops = 0;
    bool has_rows = false;
  };

  /// One block of the rarest required type, as it was when the matches were listed.
  struct BlockMask {
    std::uint32_t block = 0;
    Word mask = 0;
  };

  void refresh(const Selection& query);
  /// Whether the only changes since `began` were to other columns.
  [[nodiscard]] bool is_untouched() const noexcept;
  [[nodiscard]] bool short_list_holds() const;
  void read_terms();
  void list();
  void plan();
  /// Gives each page that may get rows room for them.
  void make_room_for_rows();
  [[nodiscard]] std::size_t signature_bytes(const Slice& page) const noexcept;
  [[nodiscard]] std::size_t bytes_for(const Slice& page) const noexcept;
  /// Stores the signature. Returns whether it is the one that was there.
  bool sign(const Slice& page, KeptPage& kept) noexcept;
  void add_slices(const Slice& page, KeptPage& kept);

  /// Whether `pages` is as of `began`, and changes only with the structure.
  bool is_listed_ = false;
  /// Whether `slices_` is the last word on `pages`.
  bool is_planned_ = false;
  /// Whether some page may get rows.
  bool may_have_rows_ = false;
  /// Whether the columns of its terms are worth remembering, and as of which `columns_version`.
  bool has_own_columns_ = false;
  std::uint64_t columns_version_ = 0;
  /// Marks come and go without a structural change.
  bool has_marks_ = false;
  std::size_t optional_terms_ = 0;
  /// A required column that had only a few open segments, or null. While it opens no other, a look
  /// at those tells whether the list still holds.
  const Column* rarest_ = nullptr;
  std::uint64_t rarest_openings_ = 0;
  std::size_t rarest_mask_count_ = 0;
  BlockMask rarest_masks_[short_list_blocks];
  std::span<const Slice> slices_;

  std::vector<ColumnHead*> column_list_;
  std::vector<Slice> page_list_;
  std::vector<Word> masks_;
  std::vector<Slice> slice_list_;
  /// By page number.
  std::vector<KeptPage> kept_pages_;
  std::unique_ptr<std::byte[]> memory_;
  std::size_t memory_size_ = 0;
  std::size_t memory_used_ = 0;
};

}  // namespace inlay::detail
