#pragma once

#include <inlay/schedule/detail/context.hpp>
#include <inlay/schedule/envelope.hpp>

#include <cstddef>
#include <utility>

namespace inlay {
namespace detail {

/// Uses up the system's next id, and returns the envelope for an event with that id.
Envelope take_envelope(SystemContext& context, Channel& channel, EventId cause);

/// Walks the events that were unread when the loop began. An event counts as read once it has been
/// dereferenced, so a loop that breaks or throws leaves the later ones unread.
template <class T, bool WithEnvelopes>
class EventIterator {
 public:
  struct End {};

  EventIterator(const SystemContext& context, Channel& channel) : channel_(&channel) {
    if (context.in_par_each != nullptr) {
      fail_in_system(context, "events cannot be read inside par_each. Read them before it.");
    }
    const Queue& events = *channel.queue;
    position_ = channel.position;
    at_ = events.values.as<Stored<T>>() + (position_ - events.log.first);
    end_ = events.values.as<Stored<T>>() + events.values.size();
  }

  decltype(auto) operator*() const noexcept {
    channel_->position = position_ + 1;
    if constexpr (WithEnvelopes) {
      return std::pair<Event, Envelope>(event(), envelope_at(channel_->queue->log, position_));
    } else {
      return event();
    }
  }

  EventIterator& operator++() noexcept {
    ++at_;
    ++position_;
    return *this;
  }

  bool operator==(End) const noexcept { return at_ == end_; }

  EventIterator begin() const noexcept { return *this; }
  End end() const noexcept { return {}; }

 private:
  using Event = std::conditional_t<notice_of<T>.is_notice, const T, const T&>;

  Event event() const noexcept { return as_event<T>(*at_); }

  Channel* channel_;
  std::uint64_t position_;
  const Stored<T>* at_;
  const Stored<T>* end_;
};

/// The Parameter of an EventWriter or an EventReader.
template <class Handle, class T, bool Writes>
struct ChannelParameter {
  static constexpr bool only_reads = false;

  void declare(Requirements& requirements) {
    if constexpr (check_event<T>()) position = requirements.add_channel(queue_kind<T>, Writes);
  }

  Handle fetch(SystemContext& context) const noexcept {
    return {context, context.channels[position]};
  }

  std::size_t position = 0;
};

}  // namespace detail

/// A system's parameter for sending events. Systems that run later in the tick see them at once.
///
///     void shoot(inlay::Query<const Gun> guns, inlay::EventWriter<Hit> hits) {
///       guns.each([&](const Gun& gun) { hits.send({gun.target, 5}); });
///     }
template <class T>
class EventWriter {
 public:
  /// Returns the event's id. Inside par_each that is null: ids are given when the loop ends.
  /// Throws if one run of a system sends more than 16,777,216 events.
  INLAY_INLINE EventId send(T event, EventId cause = {}) const {
    detail::EventBuffer& values = channel_->queue->values;
    const EventId id = context_->next.id;
    // The fast path: the event continues the queue's last EventRun, and the buffer has room.
    if (INLAY_LIKELY(channel_->expected_id == id.counter && channel_->expected_cause == cause &&
                     id.counter != context_->end_id && values.count != values.capacity)) {
      const std::size_t count = values.count;
      ::new (static_cast<void*>(values.as<Value>() + count)) Value(detail::as_stored(event));
      values.count = count + 1;
      channel_->expected_id = context_->next.id.counter = id.counter + 1;
      return id;
    }
    return send_slowly(std::move(event), cause);
  }

 private:
  friend struct detail::ChannelParameter<EventWriter, T, true>;
  using Value = detail::Stored<T>;
  EventWriter(detail::SystemContext& context, detail::Channel& channel) noexcept
      : context_(&context), channel_(&channel) {}

  INLAY_NOINLINE EventId send_slowly(T event, EventId cause) const {
    if (context_->in_par_each != nullptr) {
      detail::enqueue(detail::buffered_actions(),
                      [*this, kept = std::move(event), cause](World&) mutable {
                        send(std::move(kept), cause);
                      });
      return {};
    }
    const Envelope envelope = detail::take_envelope(*context_, *channel_, cause);
    detail::append(*channel_->kind, *channel_->queue, *channel_->runtime, detail::as_stored(event),
                   envelope);
    // A system that takes `World&` may also send through the world, which would end the EventRun
    // unnoticed. So it never takes the fast path.
    if (!context_->runs_alone) channel_->expected_id = envelope.id.counter + 1;
    return envelope.id;
  }

  detail::SystemContext* context_;
  detail::Channel* channel_;
};

/// A system's parameter for reading events: `for (const T& event : reader)`.
///
/// Each system reads each event exactly once, in the order sent. What it does not reach, because
/// it breaks, throws or does not run, waits for it. Events sent during a loop wait for the next.
///
///     void hurt(inlay::EventReader<Hit> hits, inlay::Query<Health> living) {
///       for (const Hit& hit : hits) {
///         if (Health* health = living.try_edit<Health>(hit.target)) health->points -= hit.damage;
///       }
///     }
template <class T>
class EventReader {
  using Iterator = detail::EventIterator<T, false>;

 public:
  [[nodiscard]] Iterator begin() const { return {*context_, *channel_}; }
  [[nodiscard]] typename Iterator::End end() const noexcept { return {}; }

  /// For `for (auto [event, envelope] : reader.with_envelopes())`.
  [[nodiscard]] detail::EventIterator<T, true> with_envelopes() const {
    return {*context_, *channel_};
  }

  /// How many events are unread.
  [[nodiscard]] std::size_t size() const noexcept {
    return channel_->queue->values.size() -
           static_cast<std::size_t>(channel_->position - channel_->queue->log.first);
  }

  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// Counts them all as read.
  void skip() const noexcept { channel_->position += size(); }

 private:
  friend struct detail::ChannelParameter<EventReader, T, false>;
  EventReader(detail::SystemContext& context, detail::Channel& channel) noexcept
      : context_(&context), channel_(&channel) {}

  const detail::SystemContext* context_;
  detail::Channel* channel_;
};

namespace detail {

template <class T>
inline constexpr bool is_never_component<EventWriter<T>> = true;
template <class T>
inline constexpr bool is_never_component<EventReader<T>> = true;

template <class T>
struct Parameter<EventWriter<T>> : ChannelParameter<EventWriter<T>, T, true> {};
template <class T>
struct Parameter<EventReader<T>> : ChannelParameter<EventReader<T>, T, false> {};

}  // namespace detail
}  // namespace inlay
