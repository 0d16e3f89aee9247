// Follows causes from one event to the next, as a user of the inspector's Events view does.
#pragma once

#include <inlay/schedule.hpp>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace demo {

class CauseLog {
 public:
  /// Hears the world's events of one type from now on, each as `describe(event)`.
  template <class Event, class Describe>
  void hear(inlay::World& world, Describe describe) {
    const auto tap = std::make_shared<inlay::EventTap<Event>>(world);
    taps_.emplace_back([this, tap, describe] {
      const std::vector<Event>& events = tap->take();
      for (std::size_t i = 0; i < events.size(); ++i)
        heard_[tap->envelopes()[i].id] = {describe(events[i]), tap->envelopes()[i].cause};
    });
  }

  /// The last event with this description, then its cause, and so on. Empty if there is none.
  [[nodiscard]] std::vector<std::string> chain_from(const std::string& description) {
    for (const auto& take : taps_) take();
    inlay::EventId id;
    for (const auto& [each, event] : heard_) id = event.description == description ? each : id;
    std::vector<std::string> chain;
    for (; id; id = heard_.at(id).cause) chain.push_back(heard_.at(id).description);
    return chain;
  }

 private:
  struct Heard {
    std::string description;
    inlay::EventId cause;
  };

  std::vector<std::function<void()>> taps_;
  std::map<inlay::EventId, Heard> heard_;
};

}  // namespace demo
