#pragma once

#include <inlay/io/shard.hpp>

#include "mpi/partition.hpp"

namespace inlay::detail {

/// Moves entities to their ranks, and keeps the ghosts. Its calls that talk follow an agreement.
class Placement {
 public:
  Placement(World& world, distributed::Shard& shard, Communicator& ranks,
            const mpi::DomainOptions& options);

  void set_position(const PositionType& position) { position_ = position; }
  void set_place(std::function<std::uint64_t(GlobalId)> place) { place_ = std::move(place); }
  [[nodiscard]] bool is_spatial() const noexcept { return position_.type != nullptr; }

  /// Where an id's entity belongs if there is no space. In any case, that rank can find it.
  [[nodiscard]] int home_of(GlobalId id) const {
    return static_cast<int>(place_(id) % static_cast<std::uint64_t>(ranks_.size()));
  }
  /// The rank that owns a ghost's original, or none if there is no such ghost.
  [[nodiscard]] std::optional<int> owner_of_ghost(GlobalId id) const;
  [[nodiscard]] const distributed::Box& region() const noexcept { return partition_.own(); }

  /// How many entities the boundaries can move.
  [[nodiscard]] std::uint64_t count_movable() const;
  /// Moves the boundaries if that is due. `most` is the greatest of the ranks' count_movable.
  void rebalance_if_uneven(std::uint64_t most);
  void rebalance(std::optional<double> load);
  void refresh();
  /// After a load, the boundaries and what has been checked are those of other entities.
  void start_over() noexcept { is_balanced_ = has_checked_ids_ = false; }

 private:
  using EntitiesByRank = std::map<int, std::vector<Entity>>;

  /// Lists the entities outside a box, at their wrapped points.
  [[nodiscard]] std::vector<LocatedEntity> locate_outside(const distributed::Box& box,
                                                          std::size_t expected = 0) const;
  void follow_space();
  EntitiesByRank find_emigrants();
  void pack_ghosts(BuffersByRank& out);

  World& world_;
  distributed::Shard& shard_;
  Communicator& ranks_;
  double max_imbalance_;
  PositionType position_;
  std::function<std::uint64_t(GlobalId)> place_ = std::hash<GlobalId>();
  Partition partition_;
  bool is_balanced_ = false;
  bool has_checked_ids_ = false;
  std::uint64_t refreshes_since_balance_ = 0;
  /// The rank that each pack of the last update of the ghosts came from.
  std::vector<int> ghost_sources_;
};

}  // namespace inlay::detail
