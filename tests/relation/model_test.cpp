// Random changes to parents, links and indexed values, across snapshots, beside plain sets.

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "relation/relations.hpp"
#include "support/property.hpp"

namespace {

using inlay::Entity;
using inlay::World;
using Relations = std::tuple<Targets, DockedAt, Likes, NeedsAll>;
using Pairs = std::set<std::pair<Entity, Entity>>;

template <class Visit>
void for_each_relation(Visit visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit.template operator()<std::tuple_element_t<I, Relations>>(I), ...);
  }(std::make_index_sequence<4>{});
}

struct Model {
  void destroy(Entity entity) {
    if (points.erase(entity) == 0) return;
    detach(entity);
    Entities doomed = std::exchange(children[entity], {});
    for_each_relation([&]<class R>(std::size_t which) {
      std::erase_if(links[which], [&](const auto& link) {
        if (link.second == entity && inlay::Traits<R>::destroys_source) {
          doomed.push_back(link.first);
        }
        return link.first == entity || link.second == entity;
      });
    });
    for (const Entity next : doomed) destroy(next);
  }

  void detach(Entity child) {
    for (auto& [parent, siblings] : children) std::erase(siblings, child);
  }

  bool is_within(Entity entity, Entity root) {
    return entity == root || std::ranges::any_of(children[root], [&](Entity child) {
             return is_within(entity, child);
           });
  }

  std::map<Entity, int> points;
  std::map<Entity, Entities> children;
  std::array<Pairs, 4> links;
};

void compare(World& world, Model& model) {
  REQUIRE(world.size() == model.points.size());
  std::map<int, Entities> by_points;
  for (const auto& [entity, points] : model.points) {
    by_points[points].push_back(entity);
    REQUIRE(list(children(world, entity)) == model.children[entity]);
    for (const Entity child : model.children[entity]) REQUIRE(parent(world, child) == entity);
  }
  const inlay::Index<Health, &Health::points> index(world);
  for (int points = 0; points < 8; ++points) REQUIRE(list(index.find(points)) == by_points[points]);

  for_each_relation([&]<class R>(std::size_t which) {
    Pairs forward;
    Pairs backward;
    for (const Entity entity : world.query<>().entities()) {
      for (const Entity to : inlay::targets<R>(world, entity)) {
        REQUIRE(forward.emplace(entity, to).second);
      }
      for (const Entity by : inlay::sources<R>(world, entity)) {
        REQUIRE(backward.emplace(by, entity).second);
      }
    }
    REQUIRE(forward == model.links[which] && backward == forward);
  });

  std::set<Entity> visited{Entity{}};
  each_top_down(world.query<>(), [&](Entity entity) {
    REQUIRE(visited.contains(parent(world, entity)) && visited.insert(entity).second);
  });
  REQUIRE(visited.size() == world.size() + 1);
}

void change_link(support::Tape& tape, World& world, Model& model, Entity source, Entity target) {
  const std::size_t chosen = tape.below(4);
  const bool removing = tape.one_in(3);
  for_each_relation([&]<class R>(std::size_t which) {
    if (which != chosen) return;
    Pairs& links = model.links[which];
    if (removing) {
      return REQUIRE(inlay::unlink<R>(world, source, target) ==
                     (links.erase({source, target}) == 1));
    }
    inlay::link<R>(world, source, target);
    if (!inlay::Traits<R>::to_many) {
      std::erase_if(links, [&](const auto& link) { return link.first == source; });
    }
    links.emplace(source, target);
  });
}

void reparent(support::Tape& tape, World& world, Model& model, Entity child, Entity parent) {
  if (model.is_within(parent, child)) return;
  model.detach(child);
  Entities& siblings = model.children[parent];
  const auto place =
      siblings.begin() + static_cast<std::ptrdiff_t>(tape.below(siblings.size() + 1));
  set_parent(world, child, parent, place != siblings.end() ? *place : Entity{});
  siblings.insert(place, child);
}

TEST(RelationsAndIndexes, AgreeWithAModel) {
  EXPECT_TRUE(support::holds_for_all(1500, [](support::Tape& tape) {
    World world;
    Model model;
    std::pair past(world.snapshot(), model);
    while (!tape.ended()) {
      const std::uint32_t choice = tape.below(40);
      const int points = static_cast<int>(tape.below(8));
      if (choice < 7 || model.points.empty()) {
        model.points[tape.one_in(2) ? world.spawn(Health{points})
                                    : world.spawn(Health{points}, Frozen{})] = points;
        continue;
      }
      const auto pick = [&] {
        return std::next(model.points.begin(),
                         static_cast<std::ptrdiff_t>(tape.below(model.points.size())))
            ->first;
      };
      const Entity one = pick();
      const Entity other = pick();
      if (choice < 22) {
        change_link(tape, world, model, one, other);
      } else if (choice < 28) {
        reparent(tape, world, model, one, other);
      } else if (choice < 32) {
        world.set(one, Health{model.points[one] = points});
      } else if (choice < 33) {
        world.each([&](Entity entity, Health& health, const Frozen&) {
          model.points[entity] = health.points = points;
        });
      } else if (choice < 35) {
        world.destroy(one);
        model.destroy(one);
      } else if (choice < 37) {
        past = {world.snapshot(), model};
      } else if (choice < 38) {
        world.restore(past.first);
        model = past.second;
      } else {
        if (tape.one_in(4)) world.shrink_to_fit();
        compare(world, model);
      }
    }
    compare(world, model);
  }));
}

}  // namespace
