#include "core/versions.hpp"

#include <algorithm>

#include "core/flags.hpp"

namespace inlay::detail {

void seal(State& state, Ledger& ledger) noexcept {
  const Word written = gather_flags(ledger.written);
  if (written == 0) return;
  ++state.spawn_epoch;
  const std::uint64_t version = ++state.version;
  ledger.previous_version = std::exchange(ledger.version, version);
  ledger.latest_cells = written;
  if (written == all_bits) {
    std::ranges::fill(ledger.versions, version);
  } else {
    for (const std::uint32_t cell : SetBits(written)) ledger.versions[cell] = version;
  }
  std::ranges::fill(ledger.written, false);
}

void seal_resource(Column& column) noexcept {
  const bool aliased = column.type.aliased && column.resource != nullptr;
  if (!column.resource_written && !aliased) return;
  column.resource_written = false;
  column.resource_ledger.version = ++column.state.version;
}

Word changed_since(const Ledger& ledger, std::uint64_t version) noexcept {
  if (ledger.version <= version) return 0;
  if (ledger.previous_version <= version) return ledger.latest_cells;
  Word cells = 0;
  for (std::uint32_t cell = 0; cell < 64; ++cell) {
    cells |= Word{ledger.versions[cell] > version} << cell;
  }
  return cells;
}

bool changed_blocks(const Storage& storage, const ColumnHead* column, Bookmark& bookmark,
                    std::vector<std::uint32_t>& blocks) {
  State& state = state_of(storage);
  const std::lock_guard lock(state.version_mutex);
  const bool known = bookmark.world == state.id;
  for (std::uint32_t number = 0; number < state.page_count(); ++number) {
    Page* const page = column != nullptr ? column->pages[number] : nullptr;
    if (page == &state.empty_page) {
      if (!known || column_of(*column).version_of_freed_page(number) <= bookmark.version) continue;
      for (std::uint32_t cell = 0; cell < 64; ++cell) blocks.push_back(number << 6 | cell);
      continue;
    }
    Ledger& ledger = page != nullptr ? page->ledger : state.ledgers[number];
    if (page != nullptr) {
      seal(*page->column, *page);
    } else {
      seal(state, ledger);
    }
    for (const std::uint32_t cell : SetBits(changed_since(ledger, known ? bookmark.version : 0))) {
      blocks.push_back(number << 6 | cell);
    }
  }
  bookmark = {state.id, state.version};
  return known;
}

bool resource_changed(const Storage& storage, const ColumnHead& column, Bookmark& bookmark) {
  State& state = state_of(storage);
  const std::lock_guard lock(state.version_mutex);
  seal_resource(const_cast<Column&>(column_of(column)));
  const bool changed =
      bookmark.world != state.id || column_of(column).resource_ledger.version > bookmark.version;
  bookmark = {state.id, state.version};
  return changed;
}

}  // namespace inlay::detail
