#pragma once

#include <inlay/schedule/detail/context.hpp>

namespace inlay::detail {

/// Takes `count` whole ranges of ids, and returns the first id.
EventId reserve_ranges(World& world, std::size_t count);

/// The reader's cursor, which is made if need be.
EventCursor& cursor_of(Channel& channel, const std::string& reader);

Envelope next_notice_envelope(World& world, EventLog& log);
/// Ends a tick at position `end`, and returns how many events every reader has passed.
std::size_t settle(EventLog& log, std::uint64_t end) noexcept;
/// Throws if a reader is more than `limit` events behind.
void check_backlog(const EventLog& log, const TypeInfo& type, std::size_t limit);

/// Sends the queue's ComponentChanged notices, which no observer can, because a loop's writes run
/// no observer. For any other type of event, it does nothing.
void gather_notices(World& world, const QueueKind& kind);

}  // namespace inlay::detail
