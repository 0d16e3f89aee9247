#include <inlay/schedule/detail/queue_listener.hpp>

#include <algorithm>

namespace inlay::detail {

QueueListener::QueueListener(World& world, const QueueKind& kind, Follows follows, Hear hear)
    : storage_(Internals::storage(world)), kind_(&kind), follows_(follows), hear_(std::move(hear)) {
  open_runtime(world, kind).listeners.push_back(this);
}

QueueListener::~QueueListener() {
  if (auto* const runtime =
          static_cast<QueueRuntime*>(peek_column(*storage_, kind_->runtime).resource)) {
    std::erase(runtime->listeners, this);
  }
}

const Queue* QueueListener::queue() const {
  return static_cast<const Queue*>(find_column(*storage_, kind_->queue).resource);
}

void QueueListener::catch_up() {
  const Queue* const events = queue();
  if (events == nullptr) return;
  const std::uint64_t end = events->log.first + events->values.size();
  // A rerun's events were heard when the tick first ran.
  if (follows_ == Follows::sends && reruns_ != 0) position_ = end;
  for (position_ = std::max(position_, events->log.settled); position_ < end; ++position_) {
    hear_(events, static_cast<std::size_t>(position_ - events->log.first),
          envelope_at(events->log, position_));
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
  const Queue* const events = follows_ == Follows::sends ? queue() : nullptr;
  position_ = events != nullptr ? events->log.first + events->values.size() : 0;
}

}  // namespace inlay::detail
