#include "core/versions.hpp"

#include <algorithm>

#include "core/flags.hpp"

namespace inlay::detail {

void flush_dirty(State& state, BlockVersions& versions) noexcept {
  const Word written = gather_flags(versions.dirty) | versions.dirty_segments;
  if (written == 0) return;
  ++state.spawn_epoch;
  const std::uint64_t version = ++state.version;
  versions.previous_version = std::exchange(versions.version, version);
  versions.latest_segments = written;
  if (written == all_bits) {
    std::ranges::fill(versions.by_block, version);
  } else {
    for (const std::uint32_t segment : SetBits(written)) versions.by_block[segment] = version;
  }
  std::ranges::fill(versions.dirty, false);
  versions.dirty_segments = 0;
}

void flush_dirty_resource(Column& column) noexcept {
  const bool aliased = column.type.aliased && column.resource != nullptr;
  if (!column.resource_dirty && !aliased) return;
  column.resource_dirty = false;
  column.resource_record.version = ++column.state.version;
}

Word changed_since(const BlockVersions& versions, std::uint64_t version) noexcept {
  if (versions.version <= version) return 0;
  if (versions.previous_version <= version) return versions.latest_segments;
  Word segments = 0;
  for (std::uint32_t segment = 0; segment < 64; ++segment) {
    segments |= Word{versions.by_block[segment] > version} << segment;
  }
  return segments;
}

bool changed_blocks(const Storage& storage, const ColumnHead* column, ChangeCursor& cursor,
                    std::vector<std::uint32_t>& blocks) {
  State& state = state_of(storage);
  const std::lock_guard lock(state.version_mutex);
  const bool known = cursor.world == state.id;
  for (std::uint32_t number = 0; number < state.page_count(); ++number) {
    Page* const page = column != nullptr ? column->pages[number] : nullptr;
    if (page == &state.empty_page) {
      if (!known || column_of(*column).version_of_freed_page(number) <= cursor.version) continue;
      for (std::uint32_t segment = 0; segment < 64; ++segment)
        blocks.push_back(number << 6 | segment);
      continue;
    }
    BlockVersions& versions = page != nullptr ? page->versions : state.entity_versions[number];
    if (page != nullptr) {
      flush_dirty(*page->column, *page);
    } else {
      flush_dirty(state, versions);
    }
    for (const std::uint32_t segment :
         SetBits(changed_since(versions, known ? cursor.version : 0))) {
      blocks.push_back(number << 6 | segment);
    }
  }
  cursor = {state.id, state.version};
  return known;
}

bool resource_changed(Column& column, ChangeCursor& cursor) {
  State& state = column.state;
  const std::lock_guard lock(state.version_mutex);
  flush_dirty_resource(column);
  const bool changed = cursor.world != state.id || column.resource_record.version > cursor.version;
  cursor = {state.id, state.version};
  return changed;
}

}  // namespace inlay::detail
