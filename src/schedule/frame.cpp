#include "schedule/frame.hpp"

#include <algorithm>

#include "schedule/event_log.hpp"
#include "schedule/internal/event_buffer.hpp"
#include "schedule/marks.hpp"

namespace inlay {
namespace detail {

Inbox::Inbox(World& world, const Channel& channel, std::string reader, std::size_t limit)
    : reader_(std::move(reader)),
      limit_(limit),
      queue_type_(channel.kind->queue),
      kind_(*channel.kind),
      queue_(new_queue()) {
  const NoticeSource& source = kind_.source;
  if (!source.is_notice) {
    listener_.emplace(
        world, kind_, QueueListener::Follows::state,
        QueueListener::Hear([this](const void* from, std::size_t index, const Envelope& envelope) {
          const void* const event = kind_.at(static_cast<const Queue*>(from)->values, index);
          if (has_room()) append_copy(kind_, *queue_, runtime_, event, envelope);
        }));
  } else if (source.observer_event != ObserverEvent::change) {
    runtime_.notifier =
        Internals::observe(world, source.observer_event, source.component,
                           Function<void(World&, Entity)>(
                               [this](World& same, Entity entity) { add_notice(same, entity); }));
  } else {
    prepare(world);
  }
}

void Inbox::QueueDeleter::operator()(Queue* queue) const noexcept {
  free_events(*element, queue->values);
  delete queue;
}

Inbox::OwnedQueue Inbox::new_queue() const {
  OwnedQueue queue(new Queue, {kind_.element});
  queue->log.cursors.push_back({reader_, 0});
  return queue;
}

std::uint64_t Inbox::end() const noexcept { return queue_->log.first + queue_->values.size(); }

bool Inbox::has_room() noexcept {
  if (end() - queue_->log.cursors.front().position < limit_) return true;
  ++lost_;
  return false;
}

void Inbox::add_notice(World& world, Entity entity) {
  if (!has_room()) return;
  append(kind_, *queue_, runtime_, AnyNotice{entity},
         {take_frame_ids(world, 1), {}, tick_of(world), 0});
}

bool Inbox::serves(const Channel& channel) const noexcept {
  const TypeInfo& type = channel.kind->queue;
  return !channel.writes && same_type(type, queue_type_) &&
         type.layout_hash == queue_type_.layout_hash;
}

void Inbox::connect(Channel& channel) noexcept {
  channel.queue = queue_.get();
  channel.runtime = &runtime_;
  channel.inbox = this;
}

void Inbox::prepare(World& world) {
  runtime_.retired_buffers.clear();
  drop_oldest(kind_, queue_->values, settle(queue_->log, end()));
  if (kind_.source.is_notice && kind_.source.observer_event == ObserverEvent::change) {
    gather_changes(world, *kind_.source.component, reader_,
                   Function<void(Entity)>([&](Entity entity) { add_notice(world, entity); }));
  }
  if (lost_ == 0) return;
  fail("run: the reader \"" + reader_ + "\" has missed " + std::to_string(std::exchange(lost_, 0)) +
       ' ' + user_name_of(queue_type_) + " events, because " + std::to_string(limit_) +
       " were unread, which is the limit. Let it read them, call leave on a schedule that will not "
       "run for long, or raise max_backlog.");
}

void Inbox::catch_up() {
  if (listener_) listener_->catch_up();
}

void Inbox::rewind(std::uint64_t tick) {
  // A restore leaves a transient queue as it is, so nothing would send its events again.
  if (queue_type_.transient || queue_->log.cursors.front().position == end()) return;
  OwnedQueue kept = new_queue();
  for (std::uint64_t position = queue_->log.cursors.front().position; position < end();
       ++position) {
    const Envelope envelope = envelope_at(queue_->log, position);
    if (envelope.tick >= tick) continue;
    const auto index = static_cast<std::size_t>(position - queue_->log.first);
    append_copy(kind_, *kept, runtime_, kind_.at(queue_->values, index), envelope);
  }
  queue_ = std::move(kept);
}

void Inbox::forget_marks(World& world) const {
  if (kind_.source.is_notice && kind_.source.observer_event == ObserverEvent::change) {
    forget_changes(world, *kind_.source.component, reader_);
  }
}

EventId take_frame_ids(World& world, std::uint64_t count) {
  const auto* const ids = world.try_resource<EventIds>();
  std::uint64_t& next = ensure_resource<FrameState>(world).next_id;
  return {ids != nullptr ? ids->origin : 0, std::exchange(next, next + count)};
}

void bind_inbox(World& world, Channel& channel, const std::string& reader, std::size_t limit) {
  auto& inboxes = ensure_resource<FrameState>(world).inboxes;
  const auto found = std::ranges::find_if(inboxes, [&](const auto& inbox) {
    return inbox->reader() == reader && inbox->serves(channel);
  });
  Inbox& inbox =
      found != inboxes.end()
          ? **found
          : *inboxes.emplace_back(std::make_unique<Inbox>(world, channel, reader, limit));
  inbox.connect(channel);
  channel.column = &column_of<FrameState>(Internals::storage(world));
}

}  // namespace detail

void Traits<detail::FrameState>::on_lifecycle(World& world, const detail::LifecycleEvent& event) {
  if (event.kind != detail::LifecycleEvent::world_reset) return;
  // After an unrelated load, the handles in any earlier event may name other entities.
  const std::uint64_t tick = event.same_entities ? detail::tick_of(world) : 0;
  auto& frames = world.edit_resource<detail::FrameState>();
  ++frames.version;
  for (const auto& inbox : frames.inboxes) inbox->rewind(tick);
}

}  // namespace inlay
