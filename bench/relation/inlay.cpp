#include <inlay/relation.hpp>

#include "core/scene.hpp"
#include "relation/forest.hpp"

namespace bench {
namespace {

struct InlayForest {
  using Handle = inlay::Entity;

  Handle spawn(Local local, Handle parent = {}) {
    const Handle node = world.spawn(local, Global{});
    set_parent(node, parent);
    return node;
  }

  void set_parent(Handle node, Handle parent) { inlay::set_parent(world, node, parent); }
  void destroy(Handle root) { world.destroy(root); }
  void end_destroying() {}

  void propagate() {
    inlay::each_top_down(
        world.query<Global, const Local, inlay::Via<inlay::ChildOf, const Global*>>(),
        [](Global& global, const Local& local, const Global* parent) {
          global = parent != nullptr ? placed(local, *parent) : as_root(local);
        });
  }

  [[nodiscard]] Global global(Handle node) const { return world.get<Global>(node); }
  [[nodiscard]] std::size_t size() const { return world.size(); }

  inlay::World world;
};

template <bool WithParents>
void iterate_family(Trial& trial) {
  inlay::World world;
  inlay::Entity parent;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    const inlay::Entity entity = world.spawn(position_of(id), velocity_of(id));
    if (id % 10 == 0) parent = entity;
    if (WithParents && entity != parent) inlay::set_parent(world, entity, parent);
  }
  for (std::size_t sample = 0; sample < 4 * trial.samples(); ++sample) {
    for (std::size_t pass = 0; pass < trial.passes(); ++pass) trial.time([&] { world.each(move); });
    trial.end_sample(trial.passes() * trial.entities());
  }
  world.each([&](const Position& position) { trial.check(position); });
}

const Registration relation_inlay([](Catalog& catalog) {
  const auto add = [&](const char* name, const char* description, const char* unit) {
    catalog.scenarios.push_back({name, description, unit, "inlay", 1'000'000});
  };
  add("propagate", "global transforms from local ones, in trees of three levels", "ns per node");
  add("reparent", "moving a leaf to a random branch", "ns per move");
  add("destroy-trees", "destroying half of the trees, by their roots", "ns per node");
  add("family", "the dense query, when one entity in ten is the others' parent", "ns per entity");
  add_forest_entries<InlayForest>(catalog, "inlay");
  catalog.entries.push_back({"family", "inlay", iterate_family<true>});
  catalog.entries.push_back({"family", "no-parents", iterate_family<false>});
  for (const char* scenario : {"propagate", "reparent", "destroy-trees"}) {
    catalog.targets.push_back({scenario, Goal::faster, 1, {"flecs-child-of", "flecs-parent"}});
  }
  catalog.targets.push_back({"family", Goal::within, 1.05, {"no-parents"}});
});

}  // namespace
}  // namespace bench
