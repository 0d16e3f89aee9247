#include "schedule/event_log.hpp"

#include <inlay/schedule/events.hpp>

#include <algorithm>

#include "schedule/frame.hpp"

namespace inlay {
namespace detail {
namespace {

/// The EventRun that covers a position.
auto run_at(const EventLog& log, std::uint64_t position) noexcept {
  return std::ranges::upper_bound(log.runs, position, {}, &EventRun::position) - 1;
}

Envelope envelope_in(const EventRun& run, std::uint64_t position) noexcept {
  Envelope envelope = run.first;
  envelope.id.counter += position - run.position;
  return envelope;
}

}  // namespace

Envelope envelope_at(const EventLog& log, std::uint64_t position) noexcept {
  return envelope_in(*run_at(log, position), position);
}

void note_envelope(EventLog& log, std::uint64_t position, const Envelope& envelope) {
  if (!log.runs.empty() && envelope_in(log.runs.back(), position) == envelope) return;
  log.runs.push_back({position, envelope});
}

std::uint64_t tick_of(const World& world) {
  const Time* const time = world.try_resource<Time>();
  return time != nullptr ? time->tick : 0;
}

Envelope next_envelope(World& world, EventId cause, bool transient) {
  if (transient && state_of(world).in_frame) {
    return {take_frame_ids(world, 1), cause, tick_of(world), 0};
  }
  auto& ids = ensure_resource<EventIds>(world);
  return {{ids.origin, ids.next++}, cause, tick_of(world), 0};
}

EventId reserve_range(World& world) {
  auto& ids = ensure_resource<EventIds>(world);
  // The range in use is skipped even if it is untouched, so that the ids of systems' events do not
  // depend on how many were sent from outside.
  const std::uint64_t first = (ids.next / EventIds::range + 1) * EventIds::range;
  ids.next = first + EventIds::range;
  return {ids.origin, first};
}

Envelope next_notice_envelope(World& world, EventLog& log) {
  if (log.next_notice_id % EventIds::range == 0) {
    log.next_notice_id = reserve_range(world).counter + 1;
  }
  return {{world.resource<EventIds>().origin, log.next_notice_id++}, {}, tick_of(world), 0};
}

Envelope take_envelope(SystemContext& context, Channel& channel, EventId cause) {
  if (context.next.id.counter == context.end_id) {
    fail_in_system(context, "it has sent " + std::to_string(EventIds::range) +
                                " events in one run, which is the most. Spread them over ticks.");
  }
  raise_flag(channel.column->resource_dirty);
  Envelope envelope = context.next;
  envelope.cause = channel.expected_cause = cause;
  ++context.next.id.counter;
  return envelope;
}

std::size_t settle(EventLog& log, std::uint64_t end) noexcept {
  std::uint64_t oldest = end;
  for (const EventCursor& cursor : log.cursors) oldest = std::min(oldest, cursor.position);
  log.runs.erase(log.runs.begin(), oldest == end ? log.runs.end() : run_at(log, oldest));
  log.settled = end;
  return static_cast<std::size_t>(oldest - std::exchange(log.first, oldest));
}

void check_backlog(const EventLog& log, const TypeInfo& type, std::size_t limit) {
  if (log.settled - log.first <= limit) return;
  const EventCursor& slowest = *std::ranges::min_element(log.cursors, {}, &EventCursor::position);
  fail("run: the reader \"" + slowest.reader + "\" has " +
       std::to_string(log.settled - slowest.position) + " unread " + user_name_of(type) +
       " events, and the limit is " + std::to_string(limit) +
       ". Let it read them, remove it, call leave on a schedule that is no longer run, or raise "
       "max_backlog.");
}

EventCursor& cursor_of(Channel& channel, const std::string& reader) {
  std::vector<EventCursor>& cursors = channel.queue->log.cursors;
  if (channel.cursor < cursors.size() && cursors[channel.cursor].reader == reader) {
    return cursors[channel.cursor];
  }
  auto place = std::ranges::lower_bound(cursors, reader, {}, &EventCursor::reader);
  if (place == cursors.end() || place->reader != reader) {
    place = cursors.insert(place, {reader, channel.queue->log.settled});
    channel.column->resource_dirty = true;
  }
  channel.cursor = static_cast<std::size_t>(place - cursors.begin());
  return *place;
}

}  // namespace detail

void set_origin(World& world, std::uint32_t origin) {
  detail::ensure_resource<detail::EventIds>(world).origin = origin;
}

}  // namespace inlay
