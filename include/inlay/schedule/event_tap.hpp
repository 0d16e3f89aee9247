#pragma once

#include <inlay/schedule/detail/event_queue.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace inlay {

struct TapOptions {
  /// After a restore that goes back at most this many ticks, events are not heard a second time.
  /// One that goes further back, as loading a game does, starts afresh.
  std::uint64_t memory_ticks = 128;
  /// The most events that wait for `take`. Later ones are dropped.
  std::size_t capacity = 65'536;
};

namespace detail {

/// The ids that a tap has heard lately.
class Hearing {
 public:
  explicit Hearing(std::uint64_t memory_ticks) noexcept : memory_ticks_(memory_ticks) {}

  /// Whether the event is new. `now` is the world's tick.
  bool hear(const Envelope& envelope, std::uint64_t now);
  void forget() noexcept { heard_.clear(); }

 private:
  /// The latest event of one range of ids, and the tick that it was heard in.
  struct Heard {
    EventId id;
    std::uint64_t tick = 0;
  };

  std::uint64_t memory_ticks_;
  /// Ordered by id.
  std::vector<Heard> heard_;
  std::uint64_t latest_tick_ = 0;
};

std::uint64_t tick_of(const World& world);

}  // namespace detail

/// Hears a world's events from outside its state, for sound and other presentation. It changes no
/// snapshot or result, and ticks that are rolled back and run again do not repeat their events.
/// It follows a world that is moved, and may outlive it.
template <class T>
class EventTap {
  static_assert(detail::is_copyable<T>, "inlay: an EventTap copies its events.");

 public:
  explicit EventTap(World& world, TapOptions options = {})
      : storage_(detail::Internals::storage(world)),
        capacity_(options.capacity),
        hearing_(options.memory_ticks) {
    detail::open_port(world, detail::queue_kind<T>)
        .taps.push_back({this, [](void* self, const void* events) {
                           static_cast<EventTap*>(self)->feed(events);
                         }});
  }

  EventTap(const EventTap&) = delete;
  EventTap& operator=(const EventTap&) = delete;

  ~EventTap() {
    if (auto* const port = static_cast<Port*>(detail::column_of<Port>(*storage_).resource)) {
      std::erase_if(port->taps, [this](const auto& inlet) { return inlet.tap == this; });
    }
  }

  /// The events since the last call, in the order sent. The list is good until the next call. Call
  /// it between ticks.
  [[nodiscard]] const std::vector<T>& take() {
    const void* const events = detail::column_of<detail::Events<T>>(*storage_).resource;
    if (events != nullptr) feed(events);
    taken_.swap(waiting_);
    waiting_.clear();
    taken_envelopes_.swap(waiting_envelopes_);
    waiting_envelopes_.clear();
    return taken_;
  }

  /// Those of the events that `take` last returned, in the same order.
  [[nodiscard]] const std::vector<Envelope>& envelopes() const noexcept { return taken_envelopes_; }

  /// Lets it hear again what it has heard, as after a rewind that the player sees.
  void forget() noexcept { hearing_.forget(); }

  /// How many events have been dropped for lack of capacity.
  [[nodiscard]] std::uint64_t dropped() const noexcept { return dropped_; }

 private:
  using Port = detail::EventPort<T>;

  void feed(const void* queue) {
    const auto& events = *static_cast<const detail::Events<T>*>(queue);
    const detail::EventLog& log = events.log;
    const std::uint64_t now = detail::tick_of(*storage_->owner);
    for (auto i = static_cast<std::size_t>(log.settled - log.first); i < events.values.size();
         ++i) {
      const Envelope envelope = detail::envelope_at(log, log.first + i);
      if (!hearing_.hear(envelope, now)) continue;
      if (waiting_.size() < capacity_) {
        if constexpr (detail::notice_of<T>.is_notice) {
          waiting_.push_back({events.values[i].entity});
        } else {
          waiting_.push_back(events.values[i]);
        }
        waiting_envelopes_.push_back(envelope);
      } else {
        ++dropped_;
      }
    }
  }

  detail::StorageRef storage_;
  std::size_t capacity_;
  detail::Hearing hearing_;
  std::vector<T> waiting_;
  std::vector<T> taken_;
  std::vector<Envelope> waiting_envelopes_;
  std::vector<Envelope> taken_envelopes_;
  std::uint64_t dropped_ = 0;
};

}  // namespace inlay
