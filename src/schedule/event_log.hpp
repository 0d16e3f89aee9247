// The bookkeeping of event queues, whose design inlay/schedule/detail/event_queue.hpp explains.
#pragma once

#include <inlay/schedule/detail/context.hpp>

namespace inlay::detail {

/// Takes a whole range of ids, and returns the first.
EventId reserve_range(World& world);

/// The cursor of the reader with this name. A reader that has none gets one at the start of the
/// current tick's events.
EventCursor& cursor_of(Channel& channel, const std::string& reader);

/// Uses up the queue's next notice id. When its range is exhausted, it reserves another.
Envelope next_notice_envelope(World& world, EventLog& log);
/// Ends a tick whose last event is just before position `end`. It moves the log past the events
/// that every reader has read, and returns their number, so that the caller can drop their values.
std::size_t settle(EventLog& log, std::uint64_t end) noexcept;
/// Lets the queue's listeners hear its events, and then drops those that every reader has read.
void settle_queue(World& world, const QueueKind& kind);
/// Throws if a reader is more than `limit` events behind.
void check_backlog(const EventLog& log, const TypeInfo& type, std::size_t limit);

/// Sends the queue's ComponentChanged notices, which no observer can, because a loop's writes run
/// no observer. For any other type of event, it does nothing.
void gather_notices(World& world, const QueueKind& kind);

}  // namespace inlay::detail
