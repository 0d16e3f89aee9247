#include <entt/signal/dispatcher.hpp>

#include "harness/catalog.hpp"
#include "schedule/events.hpp"

namespace bench {
namespace {

void enqueue_and_update(Trial& trial) {
  entt::dispatcher dispatcher;
  std::uint64_t total = 0;
  dispatcher.sink<Hit>().connect<&take_hit>(total);
  time_events(trial, total, [&] {
    const auto count = static_cast<std::uint32_t>(trial.entities());
    for (std::uint32_t id = 0; id < count; ++id) dispatcher.enqueue(hit_of(id));
    dispatcher.update<Hit>();
  });
}

const Registration schedule_entt([](Catalog& catalog) {
  catalog.entries.push_back({"events", "entt-dispatcher", enqueue_and_update});
});

}  // namespace
}  // namespace bench
