#pragma once

#include <inlay/schedule/detail/event_queue.hpp>

#include <cstddef>
#include <cstdint>

namespace inlay::detail {

/// Passes each event of one queue to a callback, without being a reader of it: the listener's
/// position is not in the world, so it changes no snapshot and holds no event back. The queue has
/// its listeners catch up at the end of each tick, before it drops any event.
///
/// It goes by positions in the queue and never by ids, since a restore gives the same ids out
/// again.
class QueueListener {
 public:
  /// Which events it hears when a restore or a load replaces the queue in the middle of a tick.
  enum class Follows : unsigned char {
    /// Those that the new queue holds for that tick, and not those that went with the old one. This
    /// suits an EventTap, which presents the world as it now is.
    state,
    /// Those that went with the old queue, and not those that came back with the new one: each
    /// event once for each time that it was sent. It skips ticks that are announced as reruns. This
    /// suits a transport.
    sends,
  };

  /// `event_at<T>(queue, index)` gives the event.
  using Hear = Function<void(const void* queue, std::size_t index, const Envelope& envelope)>;

  /// It starts with the events of the current tick.
  QueueListener(World& world, const QueueKind& kind, Follows follows, Hear hear);
  QueueListener(const QueueListener&) = delete;
  QueueListener& operator=(const QueueListener&) = delete;
  ~QueueListener();

  /// Hears what is new in the queue. The world calls this at the end of each tick.
  void catch_up();

  /// The queue's lifecycle hook passes on restores, loads and reruns through this.
  void notify(const LifecycleEvent& event);

  /// Null once the world is gone.
  [[nodiscard]] const World* world() const noexcept { return storage_->owner; }
  /// How many restores and loads it has seen.
  [[nodiscard]] std::uint64_t restores() const noexcept { return restores_; }

 private:
  [[nodiscard]] const Queue* queue() const;

  StorageRef storage_;
  const QueueKind* kind_;
  Follows follows_;
  Hear hear_;
  /// The position of the first event that it has not heard.
  std::uint64_t position_ = 0;
  std::uint64_t restores_ = 0;
  /// How many reruns are going on, one inside another.
  std::uint32_t reruns_ = 0;
};

/// An event in a queue of T, as its readers see it.
template <class T>
decltype(auto) event_at(const void* queue, std::size_t index) noexcept {
  return as_event<T>(static_cast<const Queue*>(queue)->values.as<const Stored<T>>()[index]);
}

}  // namespace inlay::detail
