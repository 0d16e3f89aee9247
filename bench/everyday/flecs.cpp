#include "core/flecs_world.hpp"
#include "everyday/chase.hpp"
#include "everyday/entries.hpp"

namespace bench::everyday {
namespace {

class FlecsGame : public FlecsWorld<AllComponents<flecs::entity_t>> {
 public:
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

  /// A table has a Status for all of its entities or for none, so each case is a plain loop.
  struct OptionalLoop {
    flecs::query<Position, const Velocity, const Status*> query;

    template <class System>
    void each(System system) {
      query.run([&](flecs::iter& it) {
        while (it.next()) {
          Position* const positions = &it.field<Position>(0)[0];
          const Velocity* const velocities = &it.field<const Velocity>(1)[0];
          const auto loop = [&, count = it.count()](auto status_at) {
            for (std::size_t row = 0; row < count; ++row) {
              system(positions[row], velocities[row], status_at(row));
            }
          };
          if (it.is_set(2)) {
            loop([all = &it.field<const Status>(2)[0]](std::size_t row) { return all + row; });
          } else {
            loop([](std::size_t) { return nullptr; });
          }
        }
      });
    }
  };

  OptionalLoop optional_query() {
    return {world_.query_builder<Position, const Velocity, const Status*>().cached().build()};
  }

  /// The name is a component, so the entity goes straight to the table that has it.
  Handle spawn_named(const std::string& name, Position position, Velocity velocity) {
    if (named_ == nullptr) {
      named_ = ecs_table_add_id(world_, table<Position, Velocity>(),
                                ecs_pair(ecs_id(EcsIdentifier), EcsName));
    }
    const Handle entity = spawn_in(named_, position, velocity);
    return ecs_set_name(world_, entity, name.c_str());
  }

  std::string_view name(Handle entity) { return ecs_get_name(world_, entity); }

 private:
  ecs_table_t* named_ = nullptr;
};

const Registration everyday_flecs([](Catalog& catalog) {
  add_entries<FlecsGame>(catalog, "flecs");
  catalog.entries.insert(catalog.entries.end(), {{"via", "flecs", chase_by_handle<FlecsGame>},
                                                 {"named", "flecs", live_with_names<FlecsGame>},
                                                 {"small", "flecs", play_small_game<FlecsGame>}});
});

}  // namespace
}  // namespace bench::everyday
