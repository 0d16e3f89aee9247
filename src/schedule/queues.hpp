#pragma once

#include <inlay/schedule/detail/event_queue.hpp>

namespace inlay::detail {

/// Sends those of a queue's notices that no observer can. For other events, it does nothing.
void gather_notices(World& world, const QueueKind& kind);

}  // namespace inlay::detail
