// What a *frame schedule*, one that counts no ticks, keeps in a world. All of it is transient, so
// the world's state does not show how many frames there have been.
//
// Its readers cannot have cursors in the world's queues, which are state. Each has an Inbox
// instead: a queue of its own, into which events are copied before a tick drops them. The reader's
// Channel points there, so reading is the same code in both sorts of schedule.
#pragma once

#include <inlay/schedule/detail/context.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/state.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {

/// The events of one type that wait for one reader of a frame schedule.
class Inbox {
 public:
  /// It starts with the events of the current tick, and holds at most `limit` unread ones.
  Inbox(World& world, const Channel& channel, std::string reader, std::size_t limit);
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() = default;

  [[nodiscard]] const std::string& reader() const noexcept { return reader_; }
  /// Whether it holds the type of event that the channel reads.
  [[nodiscard]] bool serves(const Channel& channel) const noexcept;
  void connect(Channel& channel) noexcept;

  /// Before the reader's batch: drops what has been read, and gathers ComponentChanged notices.
  /// Throws if events were lost to the limit since the last call.
  void prepare(World& world);

  /// Copies what the world's queue has gained. Systems that do not send the type may be running.
  void catch_up();

  /// After a restore or a load, drops the events that were sent in or after `tick`.
  void rewind(std::uint64_t tick);

  /// Stops the tracking behind ComponentChanged.
  void forget_marks(World& world) const;

 private:
  struct QueueDeleter {
    const TypeInfo* element;
    void operator()(Queue* queue) const noexcept;
  };
  using OwnedQueue = std::unique_ptr<Queue, QueueDeleter>;

  [[nodiscard]] OwnedQueue new_queue() const;
  [[nodiscard]] std::uint64_t end() const noexcept;
  /// Counts the event as lost if there is none.
  bool has_room() noexcept;
  void add_notice(World& world, Entity entity);

  std::string reader_;
  std::size_t limit_;
  std::uint64_t lost_ = 0;
  /// Keeps the kind of a type that was made at run time alive.
  OwnedType queue_type_;
  const QueueKind& kind_;
  OwnedQueue queue_;
  QueueRuntime runtime_;
  /// Absent for notices, which `runtime_.notifier` or `prepare` sends.
  std::optional<QueueListener> listener_;
};

/// The resource that all of a world's frame schedules share.
struct FrameState {
  /// Notices and transient events take their ids from here, far above any that EventIds gives.
  std::uint64_t next_id = std::uint64_t{1} << 63;
  Timers timers;
  std::vector<std::unique_ptr<Inbox>> inboxes;
  /// Incremented when an inbox may have gone or replaced its queue, so that readers bind again.
  std::uint64_t version = 0;
};

/// Takes `count` ids from FrameState, and returns the first.
EventId take_frame_ids(World& world, std::uint64_t count);

/// Points a reader's channel at its inbox, which is made if need be.
void bind_inbox(World& world, Channel& channel, const std::string& reader, std::size_t limit);

}  // namespace inlay::detail

template <>
struct inlay::Traits<inlay::detail::FrameState> {
  static constexpr bool transient = true;
  static void on_lifecycle(World& world, const detail::LifecycleEvent& event);
};
