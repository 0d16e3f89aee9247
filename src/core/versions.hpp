// Turns the dirty flags that writers raise into versions: see BlockVersions. The caller has the
// world to itself, or holds its version_mutex.
#pragma once

#include "core/state.hpp"

namespace inlay::detail {

void flush_dirty(State& state, BlockVersions& versions) noexcept;

/// The same for a page that is not the empty one, in which an aliased type counts as written.
inline void flush_dirty(Column& column, Page& page) noexcept {
  if (column.type.aliased) page.versions.dirty_segments |= page.open;
  flush_dirty(column.state, page.versions);
}

void flush_dirty_resource(Column& column) noexcept;

/// The segments that changed after `version`. The dirty flags have been flushed.
Word changed_since(const BlockVersions& versions, std::uint64_t version) noexcept;

/// What ColumnView's calls of these names do. A null column stands for the entity records.
bool changed_blocks(const Storage& storage, const ColumnHead* column, ChangeCursor& cursor,
                    std::vector<std::uint32_t>& blocks);
bool resource_changed(Column& column, ChangeCursor& cursor);

}  // namespace inlay::detail
