#include "core/entt_world.hpp"
#include "everyday/changes.hpp"
#include "everyday/chase.hpp"
#include "everyday/entries.hpp"
#include "everyday/range_for.hpp"

namespace bench::everyday {
namespace {

struct EnttGame : EnttWorld<entt::entity, Usage::views, AllComponents<entt::entity>> {
  template <class T>
  void observe(Tally& tally) {
    registry_.on_construct<T>().template connect<&count>(tally.added);
    registry_.on_destroy<T>().template connect<&count>(tally.removed);
  }

  static void count(std::uint64_t& calls) { ++calls; }

  template <class Movers>
  struct OptionalLoop {
    Movers movers;
    const entt::storage<Status>& statuses;

    template <class System>
    [[gnu::flatten]] void each(System system) {
      movers.each([&](Handle entity, Position& position, const Velocity& velocity) {
        system(position, velocity, statuses.contains(entity) ? &statuses.get(entity) : nullptr);
      });
    }
  };

  auto optional_query() {
    const auto movers = view_or_group<Position, const Velocity>();
    return OptionalLoop<decltype(movers)>{movers, storage<Status>()};
  }

  Registry& registry() { return registry_; }
};

struct EnttByRangeFor : EnttGame {
  template <class View, std::size_t Count>
  struct Rows {
    View view;

    template <class System>
    [[gnu::flatten]] void each(System system) {
      range_for<Count>(view.each(), system);
    }
  };

  template <class... Terms>
  auto query() {
    const auto view = view_or_group<Terms...>();
    return Rows<decltype(view), sizeof...(Terms)>{view};
  }
};

/// A reactive storage collects the entities that were patched.
void react_to_patches(Trial& trial) {
  EnttGame world;
  const Handles<EnttGame> handles = populate(world, trial.entities());
  auto& positions = world.registry().storage<Position>();
  auto& patched = world.registry().storage<entt::reactive>();
  patched.on_update<Position>();
  time_changes(
      trial, handles, [&](entt::entity entity) { positions.patch(entity, nudge); },
      [&](std::uint64_t& sum) {
        for (const entt::entity entity : patched) notice(sum, world.get<Position>(entity));
        patched.clear();
      });
}

const Registration everyday_entt([](Catalog& catalog) {
  add_entries<EnttGame, EnttByRangeFor>(catalog, "entt-views");
  catalog.entries.insert(catalog.entries.end(),
                         {{"changed", "entt-views", react_to_patches},
                          {"via", "entt-views", chase_by_handle<EnttGame>},
                          {"small", "entt-views", play_small_game<EnttGame>}});
});

}  // namespace
}  // namespace bench::everyday
