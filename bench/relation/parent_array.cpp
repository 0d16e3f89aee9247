// The limit: each node's parent in an array. It checks nothing, and cannot list a node's children.

#include <algorithm>

#include "relation/forest.hpp"

namespace bench {
namespace {

class ParentArray {
 public:
  using Handle = std::uint32_t;

  Handle spawn(Local local, Handle parent = none) {
    locals_.push_back(local);
    globals_.emplace_back();
    parents_.push_back(parent);
    alive_.push_back(1);
    return static_cast<Handle>(parents_.size() - 1);
  }

  void set_parent(Handle node, Handle parent) {
    parents_[node] = parent;
    parents_first_ = parents_first_ && parent < node;
  }

  void destroy(Handle root) { alive_[root] = 0; }

  /// One pass takes the descendants of all the roots that were destroyed.
  void end_destroying() {
    for (std::size_t node = 0; node < parents_.size(); ++node) {
      if (parents_[node] != none) alive_[node] = alive_[parents_[node]];
    }
  }

  /// Once a leaf is ahead of its parent, a second pass gives it that parent's new transform.
  void propagate() {
    for (int pass = parents_first_ ? 1 : 2; pass > 0; --pass) {
      for (std::size_t node = 0; node < parents_.size(); ++node) {
        const Handle parent = parents_[node];
        globals_[node] =
            parent != none ? placed(locals_[node], globals_[parent]) : as_root(locals_[node]);
      }
    }
  }

  [[nodiscard]] Global global(Handle node) const { return globals_[node]; }

  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(std::ranges::count(alive_, 1));
  }

 private:
  static constexpr Handle none = ~Handle{0};

  std::vector<Local> locals_;
  std::vector<Global> globals_;
  std::vector<Handle> parents_;
  std::vector<std::uint8_t> alive_;
  bool parents_first_ = true;
};

const Registration relation_parent_array([](Catalog& catalog) {
  add_forest_entries<ParentArray>(catalog, "parent-array");
});

}  // namespace
}  // namespace bench
