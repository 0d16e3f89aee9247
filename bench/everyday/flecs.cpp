#include "core/flecs_world.hpp"
#include "everyday/entries.hpp"

namespace bench::everyday {
namespace {

struct FlecsGame : FlecsWorld<AllComponents<flecs::entity_t>> {
  template <class T>
  void observe(Tally& tally) {
    count(EcsOnAdd, id<T>(), tally.added);
    count(EcsOnRemove, id<T>(), tally.removed);
  }

  void count(flecs::entity_t event, flecs::id_t component, std::uint64_t& calls) {
    ecs_observer_desc_t observer{};
    observer.query.terms[0].id = component;
    observer.events[0] = event;
    observer.ctx = &calls;
    observer.callback = [](ecs_iter_t* it) {
      *static_cast<std::uint64_t*>(it->ctx) += static_cast<std::uint64_t>(it->count);
    };
    ecs_observer_init(world_, &observer);
  }
};

const Registration everyday_flecs([](Catalog& catalog) {
  add_entries<FlecsGame>(catalog, "flecs");
});

}  // namespace
}  // namespace bench::everyday
