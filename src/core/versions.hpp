// Turns the flags that writers raise into versions. The caller has the world to itself, or holds
// its version_mutex.
#pragma once

#include "core/state.hpp"

namespace inlay::detail {

void seal(State& state, Ledger& ledger) noexcept;

/// The same for a page that is not the empty one, in which an aliased type counts as written.
inline void seal(Column& column, Page& page) noexcept {
  if (column.type.aliased) {
    for (const std::uint32_t cell : SetBits(column.blocks.in_page(page.number))) {
      page.ledger.written[cell] = true;
    }
  }
  seal(column.state, page.ledger);
}

void seal_resource(Column& column) noexcept;

/// The cells of a sealed ledger that changed after `version`.
Word changed_since(const Ledger& ledger, std::uint64_t version) noexcept;

}  // namespace inlay::detail
