#include "core/entt_world.hpp"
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

const Registration everyday_entt([](Catalog& catalog) {
  add_entries<EnttGame, EnttByRangeFor>(catalog, "entt-views");
});

}  // namespace
}  // namespace bench::everyday
