#include "core/kept_matches.hpp"

#include <algorithm>
#include <cstring>

#include "core/matcher.hpp"
#include "core/rows.hpp"
#include "core/state.hpp"

namespace inlay::detail {
namespace {

/// Up to this many matches in the average block, rows beat walking the bits by enough to be worth
/// their memory.
constexpr std::size_t few_matches = 20;
/// Rows cost more to make than one walk of the bits. So a page gets them only after this many loops
/// have found it unchanged.
constexpr std::uint32_t loops_until_quiet = 2;

/// Counts a page's matches, and drops the blocks that have none.
INLAY_INLINE void count_and_compact_inline(Slice& page, Word* masks) noexcept {
  const std::uint32_t blocks = count_bits(page.segments);
  std::uint32_t count = 0;
  std::uint32_t fewest = 64;
  for (std::uint32_t i = 0; i < blocks; ++i) {
    count += count_bits(masks[i]);
    fewest = std::min(fewest, count_bits(masks[i]));
  }
  page.count = count;
  if (fewest != 0) return;
  const Word* from = masks;
  Word segments = 0;
  for (const std::uint32_t segment : SetBits(count != 0 ? page.segments : 0)) {
    const Word mask = *masks = *from++;
    masks += mask != 0 ? 1 : 0;
    segments |= Word{mask != 0} << segment;
  }
  page.segments = segments;
}

#if INLAY_AVX2_TWIN
INLAY_AVX2 void count_and_compact_avx2(Slice& page, Word* masks) noexcept {
  count_and_compact_inline(page, masks);
}
#endif

void count_and_compact([[maybe_unused]] const Storage& storage, Slice& page, Word* masks) noexcept {
#if INLAY_AVX2_TWIN
  if (storage.avx2) return count_and_compact_avx2(page, masks);
#endif
  count_and_compact_inline(page, masks);
}

bool has_few(const Slice& page) noexcept {
  const std::size_t blocks = count_bits(page.segments);
  return blocks > short_list_blocks && page.count <= few_matches * blocks;
}

/// The segments that a vectorised loop would not serve better.
Word partly_matching(const Slice& page) noexcept {
  Word segments = page.segments;
  const Word* masks = page.masks;
  for (const std::uint32_t segment : SetBits(page.count < nearly_full ? 0 : page.segments)) {
    segments &= ~(Word{count_bits(*masks++) >= nearly_full} << segment);
  }
  return segments;
}

/// How many matches some of a page's segments have.
std::size_t count_in(const Slice& page, Word segments) noexcept {
  if (segments == page.segments) return page.count;
  std::size_t count = 0;
  for (const std::uint32_t segment : SetBits(segments)) {
    count += count_bits(page.masks[count_bits(page.segments & bits_below(segment))]);
  }
  return count;
}

}  // namespace

void KeptMatches::refresh(const Selection& query) {
  if (key == 0 || selection.storage == nullptr) selection = query;
  const State& state = state_of(*selection.storage);
  if (!has_own_columns_ || columns_version_ != state.columns_version) {
    read_terms();
  } else if (is_listed_ && (is_untouched() || short_list_holds())) {
    began = state.structure;
    return;
  }
  list();
}

bool KeptMatches::is_untouched() const noexcept {
  return selection.storage->restructured <= began && !follows_links &&
         std::ranges::all_of(
             column_list_, [&](const ColumnHead* column) { return column->restructured <= began; });
}

bool KeptMatches::short_list_holds() const {
  const Matcher matcher(selection, columns);
  return rarest_ != nullptr && rarest_->openings == rarest_openings_ &&
         std::all_of(rarest_masks_, rarest_masks_ + rarest_mask_count_, [&](BlockMask old) {
           return matcher.mask_of(old.block, all_bits) == old.mask;
         });
}

void KeptMatches::read_terms() {
  const State& state = state_of(*selection.storage);
  is_listed_ = has_own_columns_ = has_marks_ = follows_links = may_be_watched = false;
  optional_terms_ = 0;
  column_list_.resize(selection.terms.size());
  columns = column_list_.data();
  resolve(selection, columns);
  bool lacks_column = false;
  for (std::size_t i = 0; i < selection.terms.size(); ++i) {
    const TermInfo& term = selection.terms[i];
    has_marks_ |= term.type->follows != nullptr;
    follows_links |= term.far_end != nullptr;
    may_be_watched |=
        term.far_end != nullptr ? term.far_end->writes : term.writes && columns[i]->watched;
    optional_terms_ += term.role == Role::optional && i < selection.handed ? 1 : 0;
    // Whether a name with another layout is an error depends on what its column holds.
    lacks_column |= columns[i] == state.empty_column.get() && look_up(state, *term.type) != nullptr;
  }
  columns_version_ = state.columns_version;
  // Each system has its own marks.
  has_own_columns_ = key != 0 && !has_marks_ && !lacks_column;
}

void KeptMatches::list() {
  const Storage& storage = *selection.storage;
  is_listed_ = is_planned_ = may_have_rows_ = false;
  std::size_t block_limit = storage.slot_count >> 6;
  rarest_ = nullptr;
  for (std::size_t i = 0; i < selection.terms.size(); ++i) {
    if (selection.terms[i].role != Role::required || columns[i]->open_segments > block_limit)
      continue;
    rarest_ = &column_of(*columns[i]);
    block_limit = rarest_->open_segments;
  }
  const std::size_t page_limit = std::min<std::size_t>(block_limit, storage.slot_count >> 12);
  if (block_limit > masks_.size()) masks_.resize(block_limit + block_limit / 2 + 16);
  if (page_limit > page_list_.capacity()) page_list_.reserve(page_limit + page_limit / 2 + 4);

  page_list_.clear();
  Word* masks = masks_.data();
  const Matcher matcher(selection, columns);
  matcher.each_page([&](std::uint32_t number, Word segments) {
    matcher.write_masks(number, segments, masks);
    if (follows_links) matcher.refine(number, segments, masks);
    Slice page{.page = number, .segments = segments, .masks = masks};
    count_and_compact(storage, page, masks);
    if (page.count == 0) return true;
    may_have_rows_ |= has_few(page);
    masks += count_bits(page.segments);
    page_list_.push_back(page);
    return true;
  });
  pages = page_list_;
  began = storage.structure;
  if (block_limit > short_list_blocks || !has_own_columns_) rarest_ = nullptr;
  if (rarest_ != nullptr) {
    rarest_openings_ = rarest_->openings;
    rarest_mask_count_ = 0;
    rarest_->blocks.each([&](std::uint32_t block) {
      rarest_masks_[rarest_mask_count_++] = {block, matcher.mask_of(block, all_bits)};
    });
  }
  is_listed_ = key != 0 && !has_marks_;
}

void KeptMatches::plan() {
  slices_ = pages;
  is_planned_ = !may_have_rows_;
  if (is_planned_) return;
  make_room_for_rows();
  slice_list_.clear();
  bool is_final = true;
  for (const Slice& page : pages) {
    if (has_few(page)) {
      KeptPage& kept = kept_pages_[page.page];
      kept.quiet_loops = sign(page, kept) ? std::min(kept.quiet_loops + 1, loops_until_quiet) : 0;
      if (kept.quiet_loops == loops_until_quiet) {
        add_slices(page, kept);
        continue;
      }
      kept.has_rows = is_final = false;
    }
    slice_list_.push_back(page);
  }
  slices_ = slice_list_;
  is_planned_ = is_final;
}

std::size_t KeptMatches::signature_bytes(const Slice& page) const noexcept {
  return (2 + (1 + optional_terms_) * count_bits(page.segments)) * sizeof(Word);
}

std::size_t KeptMatches::bytes_for(const Slice& page) const noexcept {
  const std::size_t rows = page.count;
  const std::size_t bytes = signature_bytes(page) + rows * selection.handed * sizeof(void*) +
                            (rows + spare_offsets) * sizeof(std::uint16_t);
  return (bytes + 7) / 8 * 8;
}

/// A page that outgrows its part takes a new one at the end. When the memory runs out, all start
/// over. The spare room makes that rare, and a steady world stops allocating.
void KeptMatches::make_room_for_rows() {
  if (kept_pages_.size() <= pages.back().page)
    kept_pages_.resize(selection.storage->slot_count >> 12);
  slice_list_.reserve(2 * page_list_.capacity());
  const auto with_spare = [](std::size_t bytes) { return bytes + bytes / 128 * 8 + 64; };
  const auto try_to_place = [&] {
    for (const Slice& page : pages) {
      KeptPage& kept = kept_pages_[page.page];
      const std::size_t bytes = has_few(page) ? bytes_for(page) : 0;
      if (bytes <= kept.capacity) continue;
      if (with_spare(bytes) > memory_size_ - memory_used_) return false;
      kept = {.start = memory_used_, .capacity = static_cast<std::uint32_t>(with_spare(bytes))};
      memory_used_ += kept.capacity;
      // No page has a signature without segments.
      std::memset(&memory_[kept.start], 0, sizeof(Word));
    }
    return true;
  };
  if (try_to_place()) return;
  std::ranges::fill(kept_pages_, KeptPage{});
  memory_used_ = 0;
  std::size_t needed = 0;
  for (const Slice& page : pages) needed += has_few(page) ? with_spare(bytes_for(page)) : 0;
  if (needed > memory_size_) {
    const std::size_t size = std::max(needed + needed / 8 + 1024, memory_size_ + memory_size_ / 2);
    memory_size_ = 0;
    memory_.reset();
    memory_.reset(new std::byte[size]);
    memory_size_ = size;
  }
  try_to_place();
}

bool KeptMatches::sign(const Slice& page, KeptPage& kept) noexcept {
  std::byte* at = &memory_[kept.start];
  bool is_same = true;
  const auto add = [&](const Word* words, std::size_t count) {
    is_same = is_same && std::memcmp(at, words, count * sizeof(Word)) == 0;
    if (!is_same) std::memcpy(at, words, count * sizeof(Word));
    at += count * sizeof(Word);
  };
  // The versions only go up, so their sum changes if any does.
  Word version = 0;
  for (std::size_t i = 0; i < selection.handed; ++i)
    version += columns[i]->pages[page.page]->addresses_version;
  const std::size_t blocks = count_bits(page.segments);
  add(&page.segments, 1);
  add(&version, 1);
  add(page.masks, blocks);
  for (std::size_t i = 0; optional_terms_ != 0 && i < selection.handed; ++i) {
    if (selection.terms[i].role != Role::optional) continue;
    Word present[64];
    std::size_t count = 0;
    for_each_block({&page, 1}, [&](std::uint32_t block, Word mask) {
      present[count++] = presence(*columns[i], block) & mask;
    });
    add(present, blocks);
  }
  return is_same;
}

void KeptMatches::add_slices(const Slice& page, KeptPage& kept) {
  const Word in_rows = partly_matching(page);
  auto* rows = reinterpret_cast<void**>(&memory_[kept.start + signature_bytes(page)]);
  auto* offsets = reinterpret_cast<std::uint16_t*>(rows + page.count * selection.handed);
  const bool has_rows = std::exchange(kept.has_rows, false);
  const Word* masks = page.masks;
  for (Word rest = page.segments; rest != 0;) {
    // A slice goes up to the first segment of the other sort.
    const bool with_rows = has_bit(in_rows, lowest_bit(rest));
    const Word others = rest & (with_rows ? ~in_rows : in_rows);
    const Word segments = others != 0 ? rest & bits_below(lowest_bit(others)) : rest;
    Slice& slice =
        slice_list_.emplace_back(Slice{.page = page.page, .segments = segments, .masks = masks});
    rest &= ~segments;
    masks += count_bits(segments);
    if (!with_rows) continue;
    if (has_rows) {
      slice.count = static_cast<std::uint32_t>(count_in(page, segments));
      slice.offsets = offsets;
      slice.rows = rows;
    } else {
      write_rows(*this, slice, offsets, rows);
    }
    offsets += slice.count;
    rows += slice.count * selection.handed;
  }
  kept.has_rows = true;
}

}  // namespace inlay::detail
