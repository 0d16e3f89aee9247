// The small game, with its systems in a schedule.

#include <inlay/schedule.hpp>

#include "core/inlay_world.hpp"
#include "everyday/sorts.hpp"
#include "harness/catalog.hpp"

namespace bench::everyday {
namespace {

class ScheduledSystems {
 public:
  explicit ScheduledSystems(InlayWorld& world) : world_(world.inner()) {}

  template <class... Terms, class System>
  void add(System system) {
    schedule_.add("system " + std::to_string(count_++),
                  [system](inlay::Query<Terms...> query) { query.each(system); });
  }

  void run() { schedule_.run(world_, tick_seconds); }

 private:
  inlay::World& world_;
  inlay::Schedule schedule_;
  int count_ = 0;
};

const Registration everyday_scheduled([](Catalog& catalog) {
  catalog.entries.push_back({"small", "inlay", play_small_game<InlayWorld, ScheduledSystems>});
});

}  // namespace
}  // namespace bench::everyday
