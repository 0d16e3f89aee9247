#include "core/inlay_world.hpp"
#include "everyday/entries.hpp"
#include "everyday/range_for.hpp"

namespace bench::everyday {
namespace {

struct InlayGame : InlayWorld {
  template <class T>
  void observe(Tally& tally) {
    world_.on_add<T>([&tally](inlay::World&, Handle) { ++tally.added; });
    world_.on_remove<T>([&tally](inlay::World&, Handle) { ++tally.removed; });
  }

  auto optional_query() { return world_.query<Position, const Velocity, const Status*>(); }

  Handle spawn_named(std::string_view name, Position position, Velocity velocity) {
    return world_.build(name).with(position).with(velocity).spawn();
  }

  std::string_view name(Handle entity) { return world_.name(entity); }
};

struct InlayByRangeFor : InlayWorld {
  template <class... Terms>
  struct Rows {
    inlay::Query<Terms...> query;

    template <class System>
    void each(System system) {
      range_for<sizeof...(Terms)>(query, system);
    }
  };

  template <class... Terms>
  Rows<Terms...> query() {
    return {world_.query<Terms...>()};
  }
};

struct InlayByBuilder : InlayWorld {
  Handle spawn(Position position, Velocity velocity) {
    return world_.build().with(position).with(velocity).spawn();
  }
};

const Registration everyday_inlay([](Catalog& catalog) {
  add_entries<InlayGame, InlayByRangeFor, InlayByBuilder>(catalog, "inlay");
  catalog.entries.insert(catalog.entries.end(),
                         {{"named", "inlay", live_with_names<InlayGame>},
                          {"small", "direct-calls", play_small_game<InlayGame>},
                          {"range-for", "inlay-each", iterate_dense<InlayGame>},
                          {"systems-range-for", "inlay-each",
                           [](Trial& trial) { play_systems<InlayGame>(trial, false); }}});
});

}  // namespace
}  // namespace bench::everyday
