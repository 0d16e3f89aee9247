// The hierarchy's scenarios. A side's Forest has: Handle, spawn(local), spawn(local, parent),
// set_parent, destroy, end_destroying, propagate, global(handle) and size.
#pragma once

#include <string>
#include <vector>

#include "core/choices.hpp"
#include "harness/catalog.hpp"

namespace bench {

struct Local {
  float x, y, scale;
};

struct Global {
  float x, y, scale;
};

inline Global as_root(const Local& local) { return {local.x, local.y, local.scale}; }

inline Global placed(const Local& local, const Global& parent) {
  return {parent.x + local.x * parent.scale, parent.y + local.y * parent.scale,
          parent.scale * local.scale};
}

/// Trees of 100 nodes: a root, 9 branches and 10 leaves on each. So one node in ten is a parent.
template <class Forest>
struct Planting {
  using Handle = typename Forest::Handle;

  explicit Planting(std::size_t nodes) {
    const auto local = [this] {
      const auto id = static_cast<float>(all.size() & 1023U);
      return Local{id, 1, all.size() % 2 == 0 ? 2.F : 0.5F};
    };
    for (std::size_t tree = 0; tree < nodes / 100; ++tree) {
      roots.push_back(all.emplace_back(forest.spawn(local())));
      for (int branch = 0; branch < 9; ++branch) {
        branches.push_back(all.emplace_back(forest.spawn(local(), roots.back())));
        for (int leaf = 0; leaf < 10; ++leaf) {
          leaves.push_back(all.emplace_back(forest.spawn(local(), branches.back())));
        }
      }
    }
  }

  void check(Trial& trial) {
    forest.propagate();
    for (std::size_t i = 0; i < all.size(); ++i) trial.check(i, forest.global(all[i]));
  }

  Forest forest;
  std::vector<Handle> all, roots, branches, leaves;
};

template <class Forest>
void propagate_transforms(Trial& trial) {
  Planting<Forest> planting(trial.entities());
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    for (std::size_t pass = 0; pass < trial.passes(); ++pass) {
      trial.time([&] { planting.forest.propagate(); });
    }
    trial.end_sample(trial.passes() * planting.all.size());
  }
  planting.check(trial);
}

template <class Forest>
void reparent_leaves(Trial& trial) {
  Planting<Forest> planting(trial.entities());
  const std::size_t count = planting.branches.size();
  const auto moving = gather(planting.leaves, pick(count, planting.leaves.size()));
  const auto parents = gather(planting.branches, pick(count, count));
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      for (std::size_t i = 0; i < count; ++i) {
        planting.forest.set_parent(moving[i], parents[(i + sample) % count]);
      }
    });
    trial.end_sample(count);
  }
  planting.check(trial);
}

template <class Forest>
void destroy_trees(Trial& trial) {
  for (std::size_t sample = 1; sample < trial.samples(); ++sample) {
    Planting<Forest> planting(trial.entities());
    const std::size_t count = (planting.roots.size() + 1) / 2;
    const auto doomed = gather(planting.roots, pick(count, planting.roots.size()));
    trial.time([&] {
      for (const auto root : doomed) planting.forest.destroy(root);
      planting.forest.end_destroying();
    });
    trial.end_sample(100 * count);
    trial.check(planting.forest.size());
  }
}

template <class Forest>
void add_forest_entries(Catalog& catalog, const std::string& side) {
  catalog.entries.push_back({"propagate", side, propagate_transforms<Forest>});
  catalog.entries.push_back({"reparent", side, reparent_leaves<Forest>});
  catalog.entries.push_back({"destroy-trees", side, destroy_trees<Forest>});
}

}  // namespace bench
