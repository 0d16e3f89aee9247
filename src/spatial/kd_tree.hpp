// A k-d tree over a table's rows, for the searches that a cell list does badly: for a distant
// nearest, or with a radius far from the cells' size. Each node halves its points along their
// longest side, so the depth is logarithmic however they cluster. No result depends on the tree's
// shape.
#pragma once

#include <cstdint>
#include <vector>

#include "spatial/region.hpp"
#include "spatial/shared_work.hpp"

namespace inlay::detail {

/// A row, and its squared distance. They order by distance, and then by row.
struct Candidate {
  double distance;
  std::uint32_t row;

  friend bool operator<(const Candidate& left, const Candidate& right) noexcept {
    return left.distance <= right.distance &&
           (left.distance < right.distance || left.row < right.row);
  }
};

template <std::size_t D>
class KdTree {
 public:
  static constexpr std::size_t most_per_leaf = 24;

  struct Item {
    PointIn<D> point;
    std::uint32_t row;
  };

  /// There is at least one point.
  void build(std::span<const PointIn<D>> points, const SharedWork& work);

  /// Calls `visit(items)` for each leaf that reaches into the region.
  template <class Visit>
  void for_each_leaf(const Region<D>& region, Visit visit) const {
    std::uint32_t waiting[most_levels] = {1};
    for (std::size_t count = 1; count != 0;) {
      const std::uint32_t node = waiting[--count];
      const BoundingBox<D>& box = nodes_[node].box;
      bool overlaps = true;
      for (std::size_t i = 0; i < D; ++i) overlaps &= region[i].overlaps(box.low[i], box.high[i]);
      if (!overlaps) continue;
      if (is_leaf(node)) {
        visit(items_of(node));
      } else {
        waiting[count++] = 2 * node + 1;
        waiting[count++] = 2 * node;
      }
    }
  }

  /// Calls `visit(items)` for the leaves that may hold something below `bound`, the nearer of two
  /// first. `visit` may lower the bound.
  template <class Distance, class Visit>
  void for_nearest_leaves(const Distance& distance, const Candidate& bound, Visit visit) const {
    struct Waiting {
      Candidate best;
      std::uint32_t node;
    };
    const auto measure = [&](std::uint32_t node) {
      const Node& own = nodes_[node];
      return Waiting{{distance.to_box(own.box.low, own.box.high), own.first_row}, node};
    };
    Waiting waiting[most_levels];
    waiting[0] = measure(1);
    for (std::size_t count = 1; count != 0;) {
      for (Waiting at = waiting[--count]; at.best < bound;) {
        if (is_leaf(at.node)) {
          visit(items_of(at.node));
          break;
        }
        prefetch_grandchildren(at.node);
        const Waiting children[] = {measure(2 * at.node), measure(2 * at.node + 1)};
        const bool is_right = children[1].best.distance < children[0].best.distance;
        at = children[is_right ? 1 : 0];
        waiting[count++] = children[is_right ? 0 : 1];
      }
    }
  }

 private:
  static constexpr std::size_t most_levels = 33;

  struct alignas(64) Node {
    BoundingBox<D> box;
    /// The lowest of its rows, which lets a search skip a crowd of points at one distance.
    std::uint32_t first_row;
    /// Its range of `items_`.
    std::uint32_t first, end;
  };

  [[nodiscard]] bool is_leaf(std::size_t node) const noexcept { return 2 * node >= nodes_.size(); }

  [[nodiscard]] std::span<const Item> items_of(std::uint32_t node) const noexcept {
    return {items_.data() + nodes_[node].first, items_.data() + nodes_[node].end};
  }

  /// Where the node's children are leaves, it prefetches their items instead.
  INLAY_INLINE void prefetch_grandchildren(std::size_t node) const noexcept {
    if (!is_leaf(2 * node)) {
      for (std::size_t i = 0; i < 4; ++i) INLAY_PREFETCH(&nodes_[4 * node + i]);
      return;
    }
    for (std::size_t i = 0; i < 2 * least_per_leaf_; i += 2)
      INLAY_PREFETCH(&items_[nodes_[node].first + i]);
  }

  /// Measures a node whose range is known, and gives its children theirs.
  void split(std::size_t node) noexcept;
  void split_subtree(std::size_t node) noexcept;

  /// The root is 1, and the children of `n` are `2n` and `2n + 1`. All leaves are on one level.
  std::vector<Node> nodes_;
  std::vector<Item> items_;
  std::size_t least_per_leaf_ = 0;
};

}  // namespace inlay::detail
