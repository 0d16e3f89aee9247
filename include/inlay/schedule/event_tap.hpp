#pragma once

#include <inlay/schedule/detail/event_digest.hpp>
#include <inlay/schedule/detail/queue_listener.hpp>
#include <inlay/schedule/time.hpp>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace inlay {

struct TapOptions {
  /// After a restore that goes back at most this many ticks, events are not heard a second time.
  /// One that goes further back starts afresh, and so does loading a game.
  std::uint64_t memory_ticks = 128;
  /// The most events that wait for `take`. Later ones are dropped.
  std::size_t capacity = 65'536;
};

namespace detail {

/// A tap's memory of the events that it has heard, by which it leaves out repeats.
///
/// A rollback runs ticks again, and most of their events are then sent again too. Ids cannot tell
/// which are new, because a restore gives the same ids out again. So this keeps, for each recent
/// tick, a digest of every event that the tick has sent in any of its runs. After a restore, each
/// new event of a tick is matched with one equal digest from before. An event that finds no
/// unmatched digest is new.
class HeardEvents {
 public:
  explicit HeardEvents(std::uint64_t memory_ticks);
  ~HeardEvents();

  /// Records an event of the world's current tick. Returns false if it repeats one from before the
  /// last restore.
  bool add(const QueueListener& listener, EventDigest digest);
  void forget() noexcept;

 private:
  struct Ticks;

  std::uint64_t memory_ticks_;
  std::unique_ptr<Ticks> ticks_;
};

}  // namespace detail

/// Hears a world's events from outside its state, for sound and other presentation. It changes no
/// snapshot or result. It follows a world that is moved, and may outlive it.
///
/// When a tick is rolled back and run again, the tap hears only what is new: not an event that
/// equals one which that tick sent before, from the same sender. Ids play no part.
///
/// Structs are compared field by field, and containers element by element, so they need no `==`.
/// Numbers are compared by their bits, and pointers by their addresses. Any other class is compared
/// by its `==`, or else by its bytes if it is trivially copyable with no padding or floating-point
/// member. Failing that, all its values count as equal, so that a rerun tick is heard only as far
/// as it sends more such events than it did before.
///
///     inlay::EventTap<Explosion> explosions(world);
///     schedule.run(world, dt);
///     for (const Explosion& explosion : explosions.take()) play_sound(explosion);
template <class T>
class EventTap {
  static_assert(detail::is_copyable<T>, "inlay: an EventTap copies its events.");

 public:
  explicit EventTap(World& world, TapOptions options = {})
      : capacity_(options.capacity),
        heard_(options.memory_ticks),
        listener_(world, detail::queue_kind<T>, Listener::Follows::state,
                  Listener::Hear([this](const void* queue, std::size_t index, const Envelope& of) {
                    hear(detail::event_at<T>(queue, index), of);
                  })) {}

  EventTap(const EventTap&) = delete;
  EventTap& operator=(const EventTap&) = delete;
  ~EventTap() = default;

  /// The events since the last call, in the order sent. The list is good until the next call. Call
  /// it between ticks.
  [[nodiscard]] const std::vector<T>& take() {
    listener_.catch_up();
    taken_.swap(waiting_);
    waiting_.clear();
    taken_envelopes_.swap(waiting_envelopes_);
    waiting_envelopes_.clear();
    return taken_;
  }

  /// The envelopes of the events that `take` last returned, in the same order.
  [[nodiscard]] const std::vector<Envelope>& envelopes() const noexcept { return taken_envelopes_; }

  /// Lets it hear again what it has heard, as after a rewind that the player sees.
  void forget() noexcept { heard_.forget(); }

  /// How many events have been dropped for lack of capacity.
  [[nodiscard]] std::uint64_t dropped() const noexcept { return dropped_; }

 private:
  using Listener = detail::QueueListener;

  void hear(const T& event, const Envelope& envelope) {
    detail::EventDigest digest;
    digest.add_number(envelope.sender);
    detail::add_to_digest(digest, event);
    if (!heard_.add(listener_, std::move(digest))) return;
    if (waiting_.size() < capacity_) {
      waiting_.push_back(event);
      waiting_envelopes_.push_back(envelope);
    } else {
      ++dropped_;
    }
  }

  std::size_t capacity_;
  detail::HeardEvents heard_;
  std::vector<T> waiting_;
  std::vector<T> taken_;
  std::vector<Envelope> waiting_envelopes_;
  std::vector<Envelope> taken_envelopes_;
  std::uint64_t dropped_ = 0;
  Listener listener_;
};

}  // namespace inlay
