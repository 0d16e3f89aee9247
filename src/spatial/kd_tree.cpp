#include "spatial/kd_tree.hpp"

#include <bit>

namespace inlay::detail {

template <std::size_t D>
void KdTree<D>::build(std::span<const PointIn<D>> points, const SharedWork& work) {
  items_.resize(points.size());
  work.run(points.size(), [&](std::size_t, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i)
      items_[i] = {points[i], static_cast<std::uint32_t>(i)};
  });
  const std::size_t leaves = std::bit_ceil((points.size() + most_per_leaf - 1) / most_per_leaf);
  least_per_leaf_ = points.size() / leaves;
  nodes_.resize(2 * leaves);
  nodes_[1].first = 0;
  nodes_[1].end = static_cast<std::uint32_t>(points.size());
  // A level at a time, until there is a subtree for each task.
  for (std::size_t width = 1;; width *= 2) {
    const bool is_last = width >= std::min(work.tasks, leaves);
    work.run(width, [&](std::size_t, std::size_t first, std::size_t end) {
      for (std::size_t node = width + first; node < width + end; ++node) {
        is_last ? split_subtree(node) : split(node);
      }
    });
    if (is_last) return;
  }
}

template <std::size_t D>
void KdTree<D>::split_subtree(std::size_t node) noexcept {
  split(node);
  if (is_leaf(node)) return;
  split_subtree(2 * node);
  split_subtree(2 * node + 1);
}

template <std::size_t D>
void KdTree<D>::split(std::size_t node) noexcept {
  Node& own = nodes_[node];
  const std::span items = std::span(items_).subspan(own.first, own.end - own.first);
  BoundingBox<D> box(items[0].point);
  std::uint32_t first_row = items[0].row;
  for (const Item& item : items) {
    box.add(item.point);
    first_row = std::min(first_row, item.row);
  }
  own.box = box;
  own.first_row = first_row;
  if (is_leaf(node)) return;

  std::size_t axis = 0;
  for (std::size_t i = 1; i < D; ++i) {
    if (box.high[i] - box.low[i] > box.high[axis] - box.low[axis]) axis = i;
  }
  const auto half = static_cast<std::uint32_t>(items.size() / 2);
  const auto middle = items.begin() + static_cast<std::ptrdiff_t>(half);
  if (box.low[axis] == box.high[axis]) {
    std::ranges::nth_element(items, middle, {}, &Item::row);
  } else {
    std::ranges::nth_element(items, middle, {},
                             [axis](const Item& item) { return item.point[axis]; });
  }
  nodes_[2 * node].first = own.first;
  nodes_[2 * node].end = nodes_[2 * node + 1].first = own.first + half;
  nodes_[2 * node + 1].end = own.end;
}

template class KdTree<2>;
template class KdTree<3>;

}  // namespace inlay::detail
