#include "mpi/placement.hpp"

#include <inlay/relation.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include "mpi/unique_ids.hpp"

namespace inlay::detail {
namespace {

/// Where the boundaries cannot even out the load, they are not tried at every tick.
constexpr std::uint64_t refreshes_between_balances = 16;

/// As in neighbour search.
constexpr double largest_placed_coordinate = 1e150;

}  // namespace

Placement::Placement(World& world, distributed::Shard& shard, Communicator& ranks,
                     const mpi::DomainOptions& options)
    : world_(world),
      shard_(shard),
      ranks_(ranks),
      max_imbalance_(options.max_imbalance),
      partition_(ranks.rank(), ranks.size(), options.halo) {}

std::optional<int> Placement::owner_of_ghost(GlobalId id) const {
  const std::optional<std::size_t> source = shard_.source_of_ghost(id);
  return source ? std::optional(ghost_sources_[*source]) : std::nullopt;
}

std::uint64_t Placement::count_movable() const {
  return is_spatial() && ranks_.size() > 1 ? position_.count_roots(world_) : 0;
}

std::vector<LocatedEntity> Placement::locate_outside(const distributed::Box& box,
                                                     std::size_t expected) const {
  std::vector<LocatedEntity> located;
  located.reserve(expected);
  position_.list_outside(world_, box, located);
  for (auto& [entity, point] : located) {
    if (!std::ranges::all_of(point,
                             [](double x) { return std::abs(x) <= largest_placed_coordinate; })) {
      const GlobalId* const id = world_.try_get<GlobalId>(entity);
      throw Error("the " + position_.type->name() + " of entity " +
                  (id != nullptr ? to_string(*id) : to_string(entity)) +
                  " is on no rank. A coordinate must be a number from -1e150 to 1e150.");
    }
    point = partition_.wrapped(point);
  }
  return located;
}

void Placement::follow_space() {
  partition_.set_space(position_.bounds(world_));
  ranks_.set_neighbours(partition_.neighbours());
}

void Placement::rebalance_if_uneven(std::uint64_t most) {
  if (most == 0) return;
  if (is_balanced_) {
    if (++refreshes_since_balance_ < refreshes_between_balances || std::isinf(max_imbalance_))
      return;
    std::uint64_t total = count_movable();
    ranks_.add_up({&total, 1});
    const double mean = static_cast<double>(total) / ranks_.size();
    if (static_cast<double>(most) <= std::max(max_imbalance_ * mean, mean + 1)) return;
  }
  rebalance({});
}

void Placement::rebalance(std::optional<double> load) {
  std::vector<distributed::Point> points;
  double each = 0;
  const Communicator::Maxima greatest = ranks_.together([&](Communicator::Maxima& own) {
    if (!is_spatial()) throw Error("rebalance: there are no boundaries without place_by.");
    if (load && !(*load >= 0 && std::isfinite(*load))) {
      throw Error("rebalance: the load must be a finite number, and not negative.");
    }
    if (ranks_.size() == 1) return;
    follow_space();
    points.reserve(world_.size());
    for (const auto& [entity, point] : locate_outside({{}, {}}, world_.size())) {
      if (!parent(world_, entity)) points.push_back(point);
    }
    each = points.empty() ? 0 : load ? *load / static_cast<double>(points.size()) : 1;
    // The bits of doubles that are not negative are in the order of their values.
    own = {std::bit_cast<std::uint64_t>(std::abs(each)), points.size()};
  });
  if (greatest[1] == 0) return;
  // Weights are integers, so that every rank gets the same sums.
  const double share = greatest[0] != 0 ? each / std::bit_cast<double>(greatest[0]) : 1;
  partition_.balance(ranks_, points, 1 + static_cast<std::uint64_t>(share * 0xffff));
  is_balanced_ = true;
  refreshes_since_balance_ = 0;
  ++ranks_.traffic.rebalances;
}

Placement::EntitiesByRank Placement::find_emigrants() {
  EntitiesByRank emigrants;
  const auto send = [&](Entity root, int to) {
    if (to != ranks_.rank()) emigrants[to].push_back(root);
  };
  if (ranks_.size() == 1) return emigrants;
  if (!is_spatial()) {
    world_.query<const GlobalId, const Disabled*, Unlinked<ChildOf>>().each(
        [&](Entity root, const GlobalId& id, const Disabled*) { send(root, home_of(id)); });
    return emigrants;
  }
  follow_space();
  for (const auto& [entity, point] : locate_outside(partition_.own())) {
    if (!parent(world_, entity)) send(entity, partition_.owner(point));
  }
  return emigrants;
}

void Placement::pack_ghosts(BuffersByRank& out) {
  if (!is_spatial() || ranks_.size() == 1) return;
  EntitiesByRank ghosts_for;
  std::vector<int> receivers;
  for (const auto& [entity, point] : locate_outside(partition_.interior())) {
    if (world_.has<Disabled>(entity) || !world_.has<GlobalId>(entity)) continue;
    partition_.list_ranks_near(point, receivers);
    for (const int to : receivers) ghosts_for[to].push_back(entity);
  }
  for (const auto& [to, entities] : ghosts_for) {
    shard_.pack_ghosts(entities, out[to]).value();
    ranks_.traffic.ghosts += entities.size();
  }
}

void Placement::refresh() {
  if (!has_checked_ids_) require_unique_ids(world_, ranks_);
  has_checked_ids_ = true;
  EntitiesByRank emigrants;
  BuffersByRank arrivals = ranks_.post([&](BuffersByRank& out) {
    emigrants = find_emigrants();
    for (const auto& [to, roots] : emigrants) shard_.pack(roots, out[to]).value();
  });
  const BuffersByRank ghosts = ranks_.post([&](BuffersByRank& out) {
    for (const auto& [to, roots] : emigrants) {
      shard_.erase(roots);
      ranks_.traffic.migrations += roots.size();
    }
    for (; !arrivals.empty(); arrivals.erase(arrivals.begin())) {
      shard_.unpack(arrivals.begin()->second).value();
    }
    pack_ghosts(out);
  });
  ranks_.together([&](auto&) {
    std::vector<std::string_view> packs;
    ghost_sources_.clear();
    for (const auto& [from, bytes] : ghosts) {
      packs.emplace_back(bytes);
      ghost_sources_.push_back(from);
    }
    shard_.update_ghosts(packs).value();
    auto& halo = world_.edit_resource<distributed::Halo>();
    halo.owned = partition_.own();
    halo.mark_current(world_);
  });
}

}  // namespace inlay::detail
