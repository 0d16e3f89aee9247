#include <inlay/mpi/check.hpp>

#include <inlay/history/diff.hpp>
#include <inlay/io/global_hash.hpp>
#include <inlay/io/shard.hpp>

#include <algorithm>

#include "mpi/unique_ids.hpp"

namespace inlay::mpi {
namespace {

using distributed::Shard;

/// One of the two ways of running the model.
struct Run {
  Run(const Model& model, const Schema& schema, MPI_Comm ranks)
      : shard(world, schema), domain(world, schema, ranks, model.options) {}

  World world;
  Shard shard;
  Domain domain;
};

/// Gives every entity another handle and another place in loops, and drops what cannot migrate.
void migrate_in_reverse(Run& run) {
  std::vector<Entity> roots = run.shard.roots();
  std::ranges::reverse(roots);
  std::string bytes;
  run.shard.pack(roots, bytes).value();
  run.shard.erase(roots);
  run.shard.unpack(bytes).value();
  run.domain.refresh();
}

/// As in "Body.mass is 1.5 on 4 ranks, but 2 on one rank in another order."
std::string contrast(const Difference& difference, int ranks) {
  return (difference.path.empty() ? "its kind" : difference.path) + " is " + difference.left +
         (ranks > 1 ? " on " + std::to_string(ranks) + " ranks, but " : ", but ") +
         difference.right + " on one rank with the entities in another order.";
}

/// A tree alone in a world, where its handles are the same whichever run it is from.
World copy_of_tree(Shard& from, Entity root, const Schema& schema) {
  std::string bytes;
  from.pack({&root, 1}, bytes).value();
  World world;
  Shard(world, schema).unpack(bytes).value();
  return world;
}

/// Empty if the trees are all alike.
std::string first_entity_difference(World& spread, Run& alone, const Schema& schema, int ranks) {
  Shard gathered(spread, schema);
  std::map<GlobalId, std::pair<Entity, Entity>> roots;
  for (const Entity root : gathered.roots()) roots[spread.get<GlobalId>(root)].first = root;
  for (const Entity root : alone.shard.roots())
    roots[alone.world.get<GlobalId>(root)].second = root;
  for (const auto& [id, pair] : roots) {
    const auto& [left, right] = pair;
    const std::string entity = "entity " + to_string(id) + ": ";
    if (!left || !right) {
      return entity +
             contrast({{}, "it", left ? "alive" : "absent", right ? "alive" : "absent"}, ranks);
    }
    if (*gathered.hash({&left, 1}) == *alone.shard.hash({&right, 1})) continue;
    const Differences found = *diff(copy_of_tree(gathered, left, schema),
                                    copy_of_tree(alone.shard, right, schema), schema, {1});
    if (found.empty()) continue;
    return entity + (found[0].entity.index() != 0 ? "below it, " : "") + contrast(found[0], ranks);
  }
  return {};
}

std::string first_resource_difference(Run& spread, Run& alone, const Schema& schema, int ranks) {
  auto left = *spread.shard.hash_resources();
  auto right = *alone.shard.hash_resources();
  for (const auto& [name, hash] : right) left.try_emplace(name);
  for (const auto& [name, hash] : left) {
    if (right[name] == hash) continue;
    const Differences found = *diff(spread.world, alone.world, schema, {.type = name});
    const auto own = std::ranges::find(found, Entity{}, &Difference::entity);
    return "the resource " + (own != found.end() ? contrast(*own, ranks) : name + " differs.");
  }
  return "the hashes differ, though no entity or resource was found to.";
}

}  // namespace

Result<void> check(const Model& model, const Schema& schema, MPI_Comm ranks, std::uint64_t ticks) {
  // It outlives the runs, so a rank that throws leaves their domains first.
  detail::Communicator all(ranks);
  all.begin(detail::Call::check);
  Run spread(model, schema, ranks);
  std::optional<Run> alone;
  for (std::uint64_t tick = 0; tick <= ticks; ++tick) {
    const auto& advance = tick == 0 ? model.setup : model.step;
    advance(spread.world, spread.domain);
    const std::uint64_t hash = spread.domain.hash();
    detail::require_unique_ids(spread.world, all);
    const auto differs = all.together([&](detail::Communicator::Maxima& own) {
      if (all.rank() != 0) return;
      tick == 0 ? void(alone.emplace(model, schema, MPI_COMM_SELF)) : migrate_in_reverse(*alone);
      advance(alone->world, alone->domain);
      own[0] = alone->domain.hash() != hash ? 1 : 0;
    });
    if (differs[0] == 0) continue;

    const detail::BuffersByRank parts = all.post([&](detail::BuffersByRank& out) {
      spread.shard.pack(spread.shard.roots(), out[0]).value();
    });
    std::string text;
    all.together([&](auto&) {
      if (all.rank() != 0) return;
      World whole;
      for (const auto& [from, bytes] : parts) Shard(whole, schema).unpack(bytes).value();
      text = first_entity_difference(whole, *alone, schema, all.size());
      if (text.empty()) text = first_resource_difference(spread, *alone, schema, all.size());
    });
    all.broadcast(text, 0);
    return Error((tick == 0 ? "after the setup, " : "after tick " + std::to_string(tick) + ", ") +
                 text);
  }
  return {};
}

}  // namespace inlay::mpi
