#include <inlay/schedule/detail/queue_listener.hpp>

#include <algorithm>

namespace inlay::detail {

QueueListener::QueueListener(World& world, const QueueKind& kind, Follows follows, Hear hear)
    : storage_(Internals::storage(world)), kind_(&kind), follows_(follows), hear_(std::move(hear)) {
  open_runtime(world, kind).listeners.push_back(this);
}

QueueListener::~QueueListener() {
  if (auto* const runtime =
          static_cast<QueueRuntime*>(peek_column(*storage_, *kind_->runtime.type).resource)) {
    std::erase(runtime->listeners, this);
  }
}

const EventLog* QueueListener::log() const {
  return static_cast<const EventLog*>(find_column(*storage_, *kind_->queue.type).resource);
}

void QueueListener::catch_up() {
  const EventLog* const events = log();
  if (events == nullptr) return;
  const std::uint64_t end = events->first + kind_->count(events);
  // A rerun's events were heard when the tick first ran.
  if (follows_ == Follows::sends && reruns_ != 0) position_ = end;
  for (position_ = std::max(position_, events->settled); position_ < end; ++position_) {
    hear_(events, static_cast<std::size_t>(position_ - events->first),
          envelope_at(*events, position_));
  }
}

void QueueListener::notify(const LifecycleEvent& event) {
  const bool begins = event.kind == LifecycleEvent::rerun_beginning;
  const bool ends = event.kind == LifecycleEvent::rerun_ended;
  if (follows_ == Follows::sends &&
      (begins || ends || event.kind == LifecycleEvent::world_resetting)) {
    catch_up();
  }
  if (begins) ++reruns_;
  if (ends && reruns_ != 0) --reruns_;
  if (event.kind != LifecycleEvent::world_reset) return;
  ++restores_;
  const EventLog* const events = follows_ == Follows::sends ? log() : nullptr;
  position_ = events != nullptr ? events->first + kind_->count(events) : 0;
}

}  // namespace inlay::detail
