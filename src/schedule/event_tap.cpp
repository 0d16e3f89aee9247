#include <inlay/schedule/event_tap.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>

#include "core/state.hpp"

namespace inlay::detail {
namespace {

/// The events that one tick has sent, over all the times that it has run.
class HeardTick {
 public:
  /// Returns whether the event is new. A change in `restores` means that the tick has begun again.
  bool add(EventDigest digest, std::uint64_t restores) {
    if (std::exchange(restores_, restores) != restores) begin_rerun();
    if (repeats(digest)) return false;
    events_.push_back({std::move(digest), true});
    return true;
  }

 private:
  struct Event {
    EventDigest digest;
    /// Whether the tick has sent it since the last restore.
    bool sent;
  };

  /// By hash, and among equal hashes with the events that have been sent again first.
  static std::pair<std::uint64_t, bool> order_of(const Event& event) noexcept {
    return {event.digest.hash, !event.sent};
  }

  void begin_rerun() {
    for (Event& event : events_) event.sent = false;
    std::ranges::sort(events_, {}, order_of);
    sorted_count_ = events_.size();
  }

  /// Looks for an equal event that this run of the tick has not yet sent, and marks it sent.
  /// Swapping it to the front of its range keeps the list sorted.
  bool repeats(const EventDigest& digest) {
    const auto same_copy = [](const EventDigest::Copy& left, const EventDigest::Copy& right) {
      return left.equal == right.equal && left.equal(left.value.get(), right.value.get());
    };
    const auto unsent = std::ranges::equal_range(std::span(events_).first(sorted_count_),
                                                 std::pair(digest.hash, true), {}, order_of);
    const auto match = std::ranges::find_if(unsent, [&](const Event& event) {
      return std::ranges::equal(event.digest.copies, digest.copies, same_copy);
    });
    if (match == unsent.end()) return false;
    std::iter_swap(match, unsent.begin());
    unsent.front().sent = true;
    return true;
  }

  /// The first `sorted_count_` are from before the last restore, and are sorted by `order_of`.
  std::vector<Event> events_;
  std::size_t sorted_count_ = 0;
  std::uint64_t restores_ = 0;
};

}  // namespace

void EventDigest::add_bytes(const void* bytes, std::size_t size) noexcept {
  for (std::size_t done = 0; done < size; done += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(bytes) + done,
                std::min<std::size_t>(8, size - done));
    add_number(word);
  }
}

struct HeardEvents::Ticks : std::map<std::uint64_t, HeardTick> {
  std::uint64_t unrelated_loads = 0;
};

HeardEvents::HeardEvents(std::uint64_t memory_ticks)
    : memory_ticks_(memory_ticks), ticks_(std::make_unique<Ticks>()) {}

HeardEvents::~HeardEvents() = default;

bool HeardEvents::add(const QueueListener& listener, EventDigest digest) {
  const std::uint64_t now = tick_of(*listener.world());
  const std::uint64_t loads = state_of(*listener.world()).unrelated_loads;
  // After an unrelated load, or a restore to before what is remembered, every event is new.
  if (std::exchange(ticks_->unrelated_loads, loads) != loads) forget();
  const std::uint64_t latest = ticks_->empty() ? now : ticks_->rbegin()->first;
  if (latest > now && latest - now > memory_ticks_) forget();
  if (now > memory_ticks_) ticks_->erase(ticks_->begin(), ticks_->lower_bound(now - memory_ticks_));
  return (*ticks_)[now].add(std::move(digest), listener.restores());
}

void HeardEvents::forget() noexcept { ticks_->clear(); }

}  // namespace inlay::detail
