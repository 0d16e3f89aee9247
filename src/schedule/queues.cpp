// What happens to a world's event queues at each lifecycle event, and how notices are sent.

#include <inlay/schedule/detail/queue_listener.hpp>

#include "schedule/event_log.hpp"
#include "schedule/marks.hpp"

namespace inlay::detail {
namespace {

void* open_resource(World& world, const Part& part) {
  Storage& storage = Internals::storage(world);
  if (storage.locked) fail_locked(storage, "send", part.type);
  ColumnHead& column = find_column(storage, *part.type);
  return column.resource != nullptr ? edit_resource_in<void>(column)
                                    : put_resource(storage, part, "send");
}

const EventLog* find_log(const World& world, const QueueKind& kind) {
  return static_cast<const EventLog*>(
      find_column(Internals::storage(world), *kind.queue.type).resource);
}

bool has_readers(const World& world, const QueueKind& kind) {
  const EventLog* const log = find_log(world, kind);
  return log != nullptr && !log->cursors.empty();
}

void send_notice(World& world, const QueueKind& kind, Entity entity) {
  auto& queue = *static_cast<Queue<AnyNotice>*>(open_resource(world, kind.queue));
  const Envelope envelope = next_notice_envelope(world, queue.log);
  append(queue, open_runtime(world, kind), AnyNotice{entity}, envelope);
}

/// Turns a queue's notices on or off, according to whether it has a reader. Readers are part of the
/// world's state, so this is also called after a restore. ComponentChanged comes from change marks,
/// and the other notices from an observer.
void connect_notices(World& world, const QueueKind& kind) {
  if (kind.source.observer_event == ObserverEvent::change) {
    if (!has_readers(world, kind)) forget_changes(world, *kind.source.component, {});
    return;
  }
  Observer& notifier = open_runtime(world, kind).notifier;
  if (!has_readers(world, kind)) return notifier.disconnect();
  if (notifier.connected()) return;
  notifier = Internals::observe(world, kind.source.observer_event, kind.source.component,
                                Function<void(World&, Entity)>([&kind](World& same, Entity entity) {
                                  if (has_readers(same, kind)) send_notice(same, kind, entity);
                                }));
}

}  // namespace

QueueRuntime::QueueRuntime() noexcept = default;
QueueRuntime::~QueueRuntime() = default;

EventLog& open_queue(World& world, const QueueKind& kind) {
  return *static_cast<EventLog*>(open_resource(world, kind.queue));
}

QueueRuntime& open_runtime(World& world, const QueueKind& kind) {
  return *static_cast<QueueRuntime*>(open_resource(world, kind.runtime));
}

void settle_queue(World& world, const QueueKind& kind) {
  QueueRuntime& runtime = open_runtime(world, kind);
  runtime.retired_buffers.clear();
  const std::size_t count = kind.count(find_log(world, kind));
  if (count == 0) return;
  EventLog& log = open_queue(world, kind);
  for (QueueListener* listener : runtime.listeners) listener->catch_up();
  kind.drop_oldest(&log, settle(log, log.first + count));
}

void queue_hook(World& world, const LifecycleEvent& event, const QueueKind& kind) {
  switch (event.kind) {
    case LifecycleEvent::tick_ended:
      return settle_queue(world, kind);
    case LifecycleEvent::backlog_checked:
      return check_backlog(*find_log(world, kind), *kind.type, event.max_backlog);
    case LifecycleEvent::shrinking:
      open_runtime(world, kind).retired_buffers.clear();
      open_queue(world, kind).runs.shrink_to_fit();
      return kind.shrink(&open_queue(world, kind));
    case LifecycleEvent::readers_changed:
    case LifecycleEvent::world_reset:
      if (kind.source.is_notice) connect_notices(world, kind);
      return;
    default:
      return;
  }
}

void runtime_hook(World& world, const LifecycleEvent& event, const QueueKind& kind) {
  const void* const runtime = find_column(Internals::storage(world), *kind.runtime.type).resource;
  for (QueueListener* listener : static_cast<const QueueRuntime*>(runtime)->listeners) {
    listener->notify(event);
  }
}

void gather_notices(World& world, const QueueKind& kind) {
  if (!kind.source.is_notice || kind.source.observer_event != ObserverEvent::change) return;
  gather_changes(world, *kind.source.component, {},
                 Function<void(Entity)>([&](Entity entity) { send_notice(world, kind, entity); }));
}

}  // namespace inlay::detail
