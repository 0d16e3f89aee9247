#pragma once

#include <inlay/schedule/envelope.hpp>

#include <deque>
#include <mutex>

#include "inspect/api.hpp"

namespace inlay {
class Schema;
}

namespace inlay::detail {

/// A running game's recent events, as text. Each type has a ring buffer of its own, so that a
/// frequent one cannot push a rare one out. The game's thread writes, and any thread may `list`.
class EventHistory {
 public:
  /// Takes the events of a tick that is ending. `serial` is that of the latest kept state.
  void add_tick(const World& world, const Schema& schema, std::uint64_t serial);

  /// Forgets those of this tick or a later one, and those added with this serial or a higher one.
  void forget_from(std::uint64_t tick, std::uint64_t serial = UINT64_MAX);

  [[nodiscard]] JsonDoc list(const Arguments& arguments) const;

 private:
  struct Event {
    Envelope envelope;
    std::string type;
    std::string value;
  };

  struct Entry {
    std::shared_ptr<const Event> event;
    /// Its cause, then the cause of that, and so on. They outlast their own ring buffers here.
    std::vector<std::shared_ptr<const Event>> causes = {};
    std::uint64_t serial = 0;
    /// How many more of its type its tick had, which were not kept.
    std::size_t left_out = 0;
  };

  void add(Entry entry);
  static JsonDoc json_event(const Event& event);

  mutable std::mutex mutex_;
  std::map<EventId, Entry> entries_;
  /// Each type's ids, oldest first.
  std::map<std::string, std::deque<EventId>, std::less<>> by_type_;
};

}  // namespace inlay::detail
