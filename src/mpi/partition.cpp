#include "mpi/partition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inlay::detail {

using distributed::Box;
using distributed::Point;

namespace {

/// A cut is found by histograms, each of which looks into one bin of the last.
constexpr std::size_t bins = 64;
constexpr int most_histograms = 12;

}  // namespace

/// A range of ranks that is about to be cut, and this rank's points in their part of space.
struct Partition::Node {
  int first = 0;
  int end = 0;
  std::span<Point> points;
  /// The cut lies between these.
  double low = 0;
  double high = 0;
};

Partition::Partition(int rank, int ranks, double halo)
    : rank_(rank),
      ranks_(ranks),
      halo_(halo),
      cuts_(static_cast<std::size_t>(ranks)),
      boxes_(cuts_.size()) {
  update_boxes();
}

void Partition::set_space(const SpaceBounds& space) {
  if (std::exchange(space_, space) != space) update_boxes();
}

Partition::Cut& Partition::cut_of(const Node& node) noexcept {
  return cuts_[static_cast<std::size_t>(middle_of(node.first, node.end))];
}

void Partition::balance(Communicator& ranks, std::span<Point> points, std::uint64_t weight) {
  // All the nodes of one depth share each reduction.
  for (std::vector<Node> nodes{{0, ranks_, points}}; ranks_ > 1 && !nodes.empty();) {
    choose_axes(ranks, nodes);
    find_cuts(ranks, nodes, weight);
    std::vector<Node> halves;
    for (const Node& node : nodes) {
      const Cut cut = cut_of(node);
      const int middle = middle_of(node.first, node.end);
      if (node.end - node.first == 2) continue;
      const auto is_below = [cut](const Point& point) { return point[cut.axis] < cut.at; };
      const auto upper = std::partition(node.points.begin(), node.points.end(), is_below);
      if (middle - node.first > 1)
        halves.push_back({node.first, middle, {node.points.begin(), upper}});
      halves.push_back({middle, node.end, {upper, node.points.end()}});
    }
    nodes = std::move(halves);
  }
  has_been_balanced_ = true;
  update_boxes();
}

void Partition::choose_axes(Communicator& ranks, std::span<Node> nodes) {
  // For each node, the least coordinates, and then the negated greatest.
  std::vector<double> extremes(6 * nodes.size(), infinity);
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    for (const Point& point : nodes[n].points) {
      for (std::size_t i = 0; i < 3; ++i) {
        extremes[6 * n + i] = std::min(extremes[6 * n + i], point[i]);
        extremes[6 * n + 3 + i] = std::min(extremes[6 * n + 3 + i], -point[i]);
      }
    }
  }
  ranks.find_least(extremes);
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const double* const own = &extremes[6 * n];
    const auto extent = [&](std::size_t axis) { return -own[3 + axis] - own[axis]; };
    std::size_t longest = 0;
    for (std::size_t i = 1; i < 3; ++i) longest = extent(i) > extent(longest) ? i : longest;
    // A new axis moves half of the entities, so the old one is kept until it is clearly worse.
    std::size_t& axis = cut_of(nodes[n]).axis;
    if (!has_been_balanced_ || extent(longest) > 2 * extent(axis)) axis = longest;
    const bool is_empty = own[axis] == infinity;
    nodes[n].low = is_empty ? 0 : own[axis];
    nodes[n].high = std::nextafter(is_empty ? 0 : -own[3 + axis], infinity);
  }
}

void Partition::find_cuts(Communicator& ranks, std::span<Node> nodes, std::uint64_t weight) {
  // Each node also counts what is below its first bin, and above its last.
  constexpr std::size_t stride = bins + 2;
  bool is_exact_enough = false;
  for (int round = 0; round < most_histograms && !is_exact_enough; ++round) {
    std::vector<std::uint64_t> weights(stride * nodes.size());
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      const Node& node = nodes[n];
      const std::size_t axis = cut_of(node).axis;
      const double width = node.high - node.low;
      for (const Point& point : node.points) {
        const double x = point[axis];
        const double bin = x < node.low ? 0
                           : x >= node.high
                               ? bins + 1
                               : std::min<double>(1 + (x - node.low) / width * bins, bins);
        weights[stride * n + static_cast<std::size_t>(bin)] += weight;
      }
    }
    ranks.add_up(weights);

    is_exact_enough = true;
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      Node& node = nodes[n];
      const std::span<const std::uint64_t> own = std::span(weights).subspan(stride * n, stride);
      const auto total =
          static_cast<double>(std::accumulate(own.begin(), own.end(), std::uint64_t{0}));
      const double per_rank = total / (node.end - node.first);
      double missing =
          per_rank * (middle_of(node.first, node.end) - node.first) - static_cast<double>(own[0]);
      std::size_t bin = 1;
      for (; bin < bins && missing >= static_cast<double>(own[bin]); ++bin) {
        missing -= static_cast<double>(own[bin]);
      }
      const double step = (node.high - node.low) / bins;
      if (bin < bins) node.high = node.low + step * static_cast<double>(bin);
      node.low += step * static_cast<double>(bin - 1);
      cut_of(node).at = 2 * missing <= static_cast<double>(own[bin]) ? node.low : node.high;
      is_exact_enough = is_exact_enough && static_cast<double>(own[bin]) <= per_rank / 500;
    }
  }
}

void Partition::lay_out(int first, int end, const Box& box) {
  if (end - first == 1) {
    Box& own = boxes_[static_cast<std::size_t>(first)] = box;
    for (std::size_t i = 0; i < 3; ++i) {
      // On a periodic axis that has been cut, the edge of the space is a boundary too.
      if (period(i) == infinity || (own.low[i] == -infinity && own.high[i] == infinity)) continue;
      own.low[i] = std::max(own.low[i], space_.box.low[i]);
      own.high[i] = std::min(own.high[i], space_.box.high[i]);
    }
    return;
  }
  const int middle = middle_of(first, end);
  const auto [axis, at] = cuts_[static_cast<std::size_t>(middle)];
  Box lower = box;
  Box upper = box;
  lower.high[axis] = std::min(box.high[axis], at);
  upper.low[axis] = std::max(box.low[axis], at);
  lay_out(first, middle, lower);
  lay_out(middle, end, upper);
}

void Partition::update_boxes() {
  lay_out(0, ranks_, {});
  neighbours_.clear();
  for (int other = 0; other < ranks_; ++other) {
    // Both ranks ask the same question, so rounding cannot make them disagree.
    if (other != rank_ &&
        are_near(box_of(std::min(other, rank_)), box_of(std::max(other, rank_)))) {
      neighbours_.push_back(other);
    }
  }
}

double Partition::period(std::size_t axis) const noexcept {
  return space_.periodic ? space_.box.high[axis] - space_.box.low[axis] : infinity;
}

double Partition::reach_at(std::size_t axis, double coordinate) const noexcept {
  const auto finite = [](double size) { return std::isfinite(size) ? std::abs(size) : 0; };
  return halo_ * (1 + distributed::Halo::margin) +
         (finite(coordinate) + finite(period(axis))) * 0x1p-40;
}

bool Partition::are_near(const Box& left, const Box& right) const {
  for (std::size_t i = 0; i < 3; ++i) {
    const auto is_near = [&](double shift) {
      return right.low[i] + shift - left.high[i] <= reach_at(i, left.high[i]) &&
             left.low[i] - (right.high[i] + shift) <= reach_at(i, left.low[i]);
    };
    if (!is_near(0) && (period(i) == infinity || !(is_near(period(i)) || is_near(-period(i))))) {
      return false;
    }
  }
  return true;
}

Box Partition::interior() const noexcept {
  Box box = own();
  for (std::size_t i = 0; i < 3; ++i) {
    if (box.low[i] != -infinity) box.low[i] += 2 * reach_at(i, box.low[i]) - halo_;
    if (box.high[i] != infinity) box.high[i] -= 2 * reach_at(i, box.high[i]) - halo_;
  }
  return box;
}

Point Partition::wrapped(Point point) const noexcept {
  for (std::size_t i = 0; i < 3; ++i) {
    const double low = space_.box.low[i];
    if (period(i) == infinity || (point[i] >= low && point[i] < space_.box.high[i])) continue;
    const double rest = std::fmod(point[i] - low, period(i));
    point[i] = low + (rest < 0 ? rest + period(i) : rest);
    if (point[i] >= space_.box.high[i]) point[i] = low;
  }
  return point;
}

int Partition::owner(const Point& point) const noexcept {
  int first = 0;
  for (int end = ranks_; end - first > 1;) {
    const int middle = middle_of(first, end);
    const Cut& cut = cuts_[static_cast<std::size_t>(middle)];
    (point[cut.axis] < cut.at ? end : first) = middle;
  }
  return first;
}

void Partition::list_ranks_near(const Point& point, std::vector<int>& ranks) const {
  ranks.clear();
  const auto consider = [&](int other) {
    if (other != rank_ && are_near(box_of(other), {point, point})) ranks.push_back(other);
  };
  if (owner(point) == rank_) {
    for (const int other : neighbours_) consider(other);
  } else {
    // A child is on its root's rank, wherever it is itself.
    for (int other = 0; other < ranks_; ++other) consider(other);
  }
}

}  // namespace inlay::detail
