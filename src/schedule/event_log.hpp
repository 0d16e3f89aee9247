#pragma once

#include <inlay/schedule/detail/context.hpp>

namespace inlay::detail {

/// Takes `count` whole ranges of ids, and returns the first id.
EventId reserve_ranges(World& world, std::size_t count);

/// The reader's cursor, which is made if need be.
EventCursor& cursor_of(Channel& channel, const std::string& reader);

}  // namespace inlay::detail
