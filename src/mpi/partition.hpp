// Divides space among the ranks by recursive coordinate bisection: a plane cuts a range of ranks in
// two, and each half is cut again. That works for any number of ranks, and gives each a box. Every
// rank knows all the cuts, so it finds a point's owner without asking.
#pragma once

#include <span>
#include <vector>

#include "mpi/communicator.hpp"

namespace inlay::detail {

class Partition {
 public:
  Partition(int rank, int ranks, double halo);

  void set_space(const SpaceBounds& space);

  /// Chooses new cuts that even out the sum of all ranks' weights. `points` are this rank's, each
  /// of one `weight`, wrapped. It reorders them, and follows an agreement.
  void balance(Communicator& ranks, std::span<distributed::Point> points, std::uint64_t weight);

  /// Into a periodic space.
  [[nodiscard]] distributed::Point wrapped(distributed::Point point) const noexcept;

  // These take wrapped points.

  [[nodiscard]] int owner(const distributed::Point& point) const noexcept;
  /// Replaces `ranks` by the other ranks whose halos hold the point.
  void list_ranks_near(const distributed::Point& point, std::vector<int>& ranks) const;

  /// This rank's box, without its high edges.
  [[nodiscard]] const distributed::Box& own() const noexcept { return box_of(rank_); }
  /// The part of that which is in no other rank's halo.
  [[nodiscard]] distributed::Box interior() const noexcept;
  /// The other ranks whose halos reach into this rank's box, in ascending order.
  [[nodiscard]] const std::vector<int>& neighbours() const noexcept { return neighbours_; }

 private:
  /// Points below `at` go to the lower ranks.
  struct Cut {
    std::size_t axis = 0;
    double at = 0;
  };
  struct Node;

  /// The first rank of the upper half. The cut between the halves is kept under it.
  static int middle_of(int first, int end) noexcept { return first + (end - first) / 2; }
  [[nodiscard]] Cut& cut_of(const Node& node) noexcept;
  [[nodiscard]] const distributed::Box& box_of(int rank) const noexcept {
    return boxes_[static_cast<std::size_t>(rank)];
  }

  void choose_axes(Communicator& ranks, std::span<Node> nodes);
  void find_cuts(Communicator& ranks, std::span<Node> nodes, std::uint64_t weight);
  void lay_out(int first, int end, const distributed::Box& box);
  void update_boxes();
  [[nodiscard]] double period(std::size_t axis) const noexcept;
  /// The halo, and a margin for rounding near this coordinate.
  [[nodiscard]] double reach_at(std::size_t axis, double coordinate) const noexcept;
  /// Whether two boxes are within a halo of each other on every axis.
  [[nodiscard]] bool are_near(const distributed::Box& left, const distributed::Box& right) const;

  int rank_;
  int ranks_;
  double halo_;
  SpaceBounds space_;
  bool has_been_balanced_ = false;
  std::vector<Cut> cuts_;
  std::vector<distributed::Box> boxes_;
  std::vector<int> neighbours_;
};

}  // namespace inlay::detail
