#include "relation/relations.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::Query;
using inlay::Via;
using inlay::World;

class Links : public testing::Test {
 protected:
  World world;
  Entities all = spawn_numbered(world, 6);
};

TEST_F(Links, ToOneAreReplacedCarryDataAndAreReadFromBothEnds) {
  link(world, all[0], all[5], DockedAt{1});
  link(world, all[1], all[5], DockedAt{2});
  link(world, all[1], all[5], DockedAt{3});
  EXPECT_EQ(list(inlay::sources<DockedAt>(world, all[5])), (Entities{all[0], all[1]}));
  EXPECT_EQ(inlay::find_link<DockedAt>(world, all[1], all[5])->bay, 3);

  link(world, all[0], all[4], DockedAt{4});
  EXPECT_EQ(inlay::target<DockedAt>(world, all[0]), all[4]);
  EXPECT_EQ(inlay::find_link<DockedAt>(world, all[0], all[5]), nullptr);
  EXPECT_FALSE(inlay::unlink<DockedAt>(world, all[0], all[5]));
  EXPECT_TRUE(inlay::unlink<DockedAt>(world, all[0]));
  EXPECT_FALSE(inlay::unlink<DockedAt>(world, all[0]) || inlay::target<DockedAt>(world, all[0]));
  EXPECT_EQ(world.query<inlay::Linked<DockedAt>>().single(), all[1]);
}

TEST_F(Links, ToManyKeepEachLinksData) {
  for (const Entity each : all) link(world, all[0], each, Likes{to_string(each)});
  world.destroy(all[2]);
  EXPECT_TRUE(inlay::unlink<Likes>(world, all[0], all[0]));
  EXPECT_EQ(list(inlay::targets<Likes>(world, all[0])), (Entities{all[4], all[1], all[5], all[3]}));
  for (const Entity each : inlay::targets<Likes>(world, all[0])) {
    EXPECT_EQ(inlay::find_link<Likes>(world, all[0], each)->why, to_string(each));
  }
  EXPECT_REFUSED(inlay::link<Likes>(world, all[0], all[2]), "link<Likes>", "2v1 is dead");
}

TEST_F(Links, CanStillBeReadByTheObserversOfAnEndThatDies) {
  inlay::link<Targets>(world, all[0], all[1]);
  world.on_destroy([&](World& same, Entity dying) {
    EXPECT_EQ(inlay::target<Targets>(same, all[0]), dying);
    inlay::link<Targets>(same, all[2], dying);
  });
  world.destroy(all[1]);
  EXPECT_TRUE(world.query<inlay::Linked<Targets>>().empty());
}

TEST_F(Links, AmongASetThatIsDestroyedInOneLoopLetEachGoOnce) {
  const Entity watcher = world.spawn(Score{});
  for (const Entity source : all) {
    inlay::link<Likes>(world, watcher, source);
    for (const Entity target : all) {
      inlay::link<NeedsAll>(world, source, target);
      inlay::link<Likes>(world, source, target);
    }
  }
  Entities deaths;
  world.on_destroy([&](World&, Entity entity) { deaths.push_back(entity); });
  world.each([&](Entity entity, const Health&) { EXPECT_TRUE(world.destroy(entity)); });
  EXPECT_EQ(deaths, all);
  EXPECT_TRUE(inlay::targets<Likes>(world, watcher).empty());
}

TEST_F(Links, InALongChainOrABigStarAreDestroyedWithoutRecursionOrSearching) {
  const Entities many = world.spawn_many(50'000, Frozen{});
  for (std::size_t i = 0; i < many.size(); ++i) {
    link(world, many[i], i == 0 ? all[0] : many[i - 1], DockedAt{});
    inlay::link<Likes>(world, all[1], many[i]);
    inlay::link<Targets>(world, many[i], all[2]);
  }
  world.destroy(all[0]);
  EXPECT_EQ(world.size(), 5U);
  EXPECT_TRUE(inlay::sources<Targets>(world, all[2]).empty());
}

TEST_F(Links, AreFollowedByAQueryThatHandsOutTheTargetsComponents) {
  world.set(all[4], Score{40});
  inlay::link<Targets>(world, all[0], all[4]);
  inlay::link<Targets>(world, all[1], all[5]);
  inlay::link<Targets>(world, all[2], all[4]);
  const auto shooters = world.query<const Health, Via<Targets, Score, Entity>>();
  EXPECT_EQ(shooters.entities(), (Entities{all[0], all[2]}));
  EXPECT_FALSE(shooters.contains(all[1]) || shooters.contains(all[3]));
  EXPECT_REFUSED(shooters.get<Health>(all[1]), "no link to an entity with Score");

  const inlay::Snapshot before = world.snapshot();
  for (auto [shooter, health, score, target] : shooters) {
    score.points -= health.points + 1;
    EXPECT_EQ(target, all[4]);
  }
  EXPECT_EQ(world.get<Score>(all[4]).points, 36);
  world.restore(before);
  EXPECT_EQ(world.get<Score>(all[4]).points, 40);

  std::string log;
  world.query<Via<Targets, const Score*, const Health*>>().each(
      [&](const Score* score, const Health* health) { log += score    ? 's'
                                                             : health ? 'h'
                                                                      : '-'; });
  EXPECT_EQ(log, "shs---");
}

TEST_F(Links, ThatChangeDuringALoopDecideWhoStillMatches) {
  world.set(all[5], Score{});
  for (std::size_t i = 0; i < 4; ++i) inlay::link<Targets>(world, all[i], all[5]);
  Entities visited;
  world.query<Via<Targets, const Score>>().each([&](Entity entity, const Score&) {
    visited.push_back(entity);
    if (entity == all[0]) inlay::link<Targets>(world, all[1], all[4]);
    if (entity == all[2]) world.remove<Score>(all[5]);
  });
  EXPECT_EQ(visited, (Entities{all[0], all[2]}));
}

TEST_F(Links, ThatASystemFollowsCountAsAccessToAnyEntity) {
  inlay::link<Targets>(world, all[0], all[1]);
  inlay::Schedule schedule;
  schedule.add("shoot", [&](Query<inlay::With<Player>, Via<Targets, Health>> shooters,
                            Query<Health, Via<Targets, const Health>> drainers,
                            inlay::Relations relations) {
    EXPECT_EQ(inlay::target<Targets>(relations, all[0]), all[1]);
    EXPECT_REFUSED(shooters.par_each([](Health&) {}), "Via<Health>", "two threads");
    EXPECT_REFUSED(drainers.par_each([](Health&, const Health&) {}), "par_each is writing Health");
    EXPECT_REFUSED(inlay::unlink<Targets>(world, all[0]), "systems are running");
  });
  schedule.run(world, 1);

  inlay::Schedule declared;
  declared.add("shoot", [](Query<inlay::With<Player>, Via<Targets, Health>>) {});
  declared.add("look", [](Query<const Health, inlay::Without<Player>>) {});
  EXPECT_NE(declared.graph().find("Health: written, then read"), std::string::npos);
}

TEST_F(Links, AreFollowedOverSeveralHops) {
  using inlay::ChildOf;
  for (std::size_t i = 0; i < 3; ++i) inlay::link<Targets>(world, all[i], all[i + 3]);
  set_parent(world, all[3], all[5]);
  set_parent(world, all[4], all[0]);
  world.set(all[5], Score{7});

  const auto owners = world.query<Via<Targets, const Health, Via<ChildOf, Score, Entity>>>();
  EXPECT_EQ(owners.entities(), Entities{all[0]});
  owners.each([&](const Health& target, Score& owners_score, Entity owner) {
    owners_score.points += target.points;
    EXPECT_EQ(owner, all[5]);
  });
  EXPECT_EQ(world.get<Score>(all[5]).points, 10);
  EXPECT_EQ((world.query<Via<Targets, Via<ChildOf, Entity>>>().entities()),
            (Entities{all[0], all[1]}));

  std::string log;
  world.query<Via<Targets, Via<ChildOf, const Health*>>>().each([&](const Health* health) {
    log += health != nullptr ? std::to_string(health->points) : "-";
  });
  EXPECT_EQ(log, "50----");
}

TEST_F(Links, FilterByTheTargetAndStandInWithAndWithout) {
  using inlay::With;
  using inlay::Without;
  for (std::size_t i = 0; i < 3; ++i) inlay::link<Targets>(world, all[i], all[i + 3]);
  inlay::link<Likes>(world, all[4], all[0]);
  set_parent(world, all[5], all[0]);
  world.set(all[3], Frozen{});

  const auto awake = world.query<const Health, Via<Targets, Without<Frozen>>>();
  EXPECT_EQ(awake.entities(), (Entities{all[1], all[2]}));
  EXPECT_REFUSED(awake.get<Health>(all[0]), "no link to an entity without Frozen");
  EXPECT_EQ((world.query<Via<Targets, const Health, With<Frozen>>>().single()), all[0]);
  EXPECT_EQ((world.query<Via<Targets, inlay::Linked<Likes>>>().single()), all[1]);
  EXPECT_EQ((world.query<Via<Targets, Via<inlay::ChildOf, Without<Frozen>>>>().single()), all[2]);
  EXPECT_EQ(world.query<Without<inlay::ChildOf>>().count(), 5U);
  EXPECT_EQ((world.query<With<Likes>, Without<Targets>>().single()), all[4]);

  // A filter reads no value, so it conflicts with no writer.
  inlay::Schedule schedule;
  schedule.add("heal", [](Query<Health, Via<Targets, With<Health>>> shooters) {
    shooters.par_each([](Health& health) { health.points += 10; });
  });
  schedule.run(world, 1);
  EXPECT_EQ(world.get<Health>(all[2]).points + world.get<Health>(all[3]).points, 15);
}

}  // namespace
