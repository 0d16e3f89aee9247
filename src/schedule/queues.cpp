// What happens to a world's event queues at each lifecycle event, and how notices are sent.

#include <inlay/schedule/detail/queue_listener.hpp>

#include "schedule/event_log.hpp"
#include "schedule/internal/event_buffer.hpp"
#include "schedule/marks.hpp"

namespace inlay::detail {
namespace {

template <class Resource>
Resource& open_resource(World& world, const TypeInfo& type) {
  Storage& storage = Internals::storage(world);
  if (storage.locked) fail_locked(storage, "send", &type);
  ColumnHead& column = find_column(storage, type);
  if (column.resource != nullptr) return *edit_resource_in<Resource>(column);
  return *static_cast<Resource*>(
      put_resource(storage, {&type, nullptr, &build_default<Resource>}, "send"));
}

bool has_readers(const World& world, const QueueKind& kind) {
  const Queue* const queue = find_queue(world, kind);
  return queue != nullptr && !queue->log.cursors.empty();
}

void send_notice(World& world, const QueueKind& kind, Entity entity) {
  Queue& queue = open_queue(world, kind);
  const Envelope envelope = next_notice_envelope(world, queue.log);
  append(kind, queue, open_runtime(world, kind), AnyNotice{entity}, envelope);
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

/// Only an empty buffer is freed, so that no event moves.
void shrink_queue(World& world, const QueueKind& kind) {
  open_runtime(world, kind).retired_buffers.clear();
  auto& [log, values] = open_queue(world, kind);
  log.runs.shrink_to_fit();
  if (values.empty()) free_events(*kind.element, values);
}

}  // namespace

QueueRuntime::QueueRuntime() noexcept = default;
QueueRuntime::~QueueRuntime() = default;

void destroy_runtime(const TypeInfo&, void* runtime) noexcept {
  static_cast<QueueRuntime*>(runtime)->~QueueRuntime();
}

const Queue* find_queue(const World& world, const QueueKind& kind) {
  return static_cast<const Queue*>(find_column(Internals::storage(world), kind.queue).resource);
}

Queue& open_queue(World& world, const QueueKind& kind) {
  return open_resource<Queue>(world, kind.queue);
}

QueueRuntime& open_runtime(World& world, const QueueKind& kind) {
  return open_resource<QueueRuntime>(world, kind.runtime);
}

void deliver_erased(World& world, const QueueKind& kind, void* event, const Envelope& envelope) {
  Queue& queue = open_queue(world, kind);
  append_erased(kind, queue, open_runtime(world, kind), event, envelope);
}

void settle_queue(World& world, const QueueKind& kind) {
  QueueRuntime& runtime = open_runtime(world, kind);
  runtime.retired_buffers.clear();
  const std::size_t count = find_queue(world, kind)->values.size();
  if (count == 0) return;
  auto& [log, values] = open_queue(world, kind);
  for (QueueListener* listener : runtime.listeners) listener->catch_up();
  drop_oldest(kind, values, settle(log, log.first + count));
}

void queue_hook(World& world, const LifecycleEvent& event) {
  const QueueKind& kind = kind_of_queue(*event.resource);
  switch (event.kind) {
    case LifecycleEvent::tick_ended:
      return settle_queue(world, kind);
    case LifecycleEvent::backlog_checked:
      return check_backlog(find_queue(world, kind)->log, kind.queue, event.max_backlog);
    case LifecycleEvent::shrinking:
      return shrink_queue(world, kind);
    case LifecycleEvent::readers_changed:
    case LifecycleEvent::world_reset:
      if (kind.source.is_notice) connect_notices(world, kind);
      return;
    default:
      return;
  }
}

void runtime_hook(World& world, const LifecycleEvent& event) {
  const void* const runtime = find_column(Internals::storage(world), *event.resource).resource;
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
