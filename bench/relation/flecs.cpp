// flecs has two ways to keep a hierarchy: ChildOf pairs, which give each parent's children a table,
// and the Parent component, which gives each depth one.

#include <flecs.h>

#include "relation/forest.hpp"

namespace bench {
namespace {

class FlecsForest {
 public:
  using Handle = flecs::entity_t;

  Handle spawn(Local local) { return fill(ecs_new(world_), local); }
  void destroy(Handle root) { ecs_delete(world_, root); }
  void end_destroying() {}

  [[nodiscard]] const Global& global(Handle node) const {
    return *static_cast<const Global*>(ecs_get_id(world_, node, global_id_));
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(world_.count<Local>()); }

 protected:
  Handle fill(Handle node, Local local) { return world_.entity(node).set(local).set(Global{}); }

  flecs::world world_;
  flecs::id_t global_id_ = world_.component<Global>();
};

class ChildOfForest : public FlecsForest {
 public:
  using FlecsForest::spawn;

  Handle spawn(Local local, Handle parent) {
    return fill(ecs_new_w_pair(world_, EcsChildOf, parent), local);
  }

  void set_parent(Handle node, Handle parent) { ecs_add_pair(world_, node, EcsChildOf, parent); }

  void propagate() {
    query_.run([](flecs::iter& it) {
      while (it.next()) {
        Global* const globals = &it.field<Global>(0)[0];
        const Local* const locals = &it.field<const Local>(1)[0];
        const std::size_t count = it.count();
        if (it.is_set(2)) {
          const Global parent = it.field<const Global>(2)[0];
          for (std::size_t row = 0; row < count; ++row) globals[row] = placed(locals[row], parent);
        } else {
          for (std::size_t row = 0; row < count; ++row) globals[row] = as_root(locals[row]);
        }
      }
    });
  }

 private:
  flecs::query<Global, const Local, const Global*> query_ =
      world_.query_builder<Global, const Local, const Global*>()
          .term_at(2)
          .cascade()
          .cached()
          .build();
};

class ParentForest : public FlecsForest {
 public:
  using FlecsForest::spawn;

  Handle spawn(Local local, Handle parent) {
    return fill(ecs_new_w_parent(world_, parent, nullptr), local);
  }

  void set_parent(Handle node, Handle parent) { world_.entity(node).set(flecs::Parent{parent}); }

  void propagate() {
    roots_.each([](Global& global, const Local& local) { global = as_root(local); });
    // Siblings are mostly neighbours, so the last parent is worth keeping.
    Handle last = 0;
    Global above{};
    const auto place = [&](Global& own, const Local& local, const flecs::Parent& parent) {
      if (parent.value != last) above = global(last = parent.value);
      own = placed(local, above);
    };
    for (std::uint64_t depth = 1; depth <= 2; ++depth) children_.set_group(depth).each(place);
  }

 private:
  flecs::query<Global, const Local> roots_ =
      world_.query_builder<Global, const Local>().without<flecs::Parent>().cached().build();
  flecs::query<Global, const Local, const flecs::Parent> children_ =
      world_.query_builder<Global, const Local, const flecs::Parent>()
          .group_by(flecs::ParentDepth)
          .cached()
          .build();
};

const Registration relation_flecs([](Catalog& catalog) {
  add_forest_entries<ChildOfForest>(catalog, "flecs-child-of");
  add_forest_entries<ParentForest>(catalog, "flecs-parent");
});

}  // namespace
}  // namespace bench
