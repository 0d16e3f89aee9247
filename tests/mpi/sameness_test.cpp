#include <gmock/gmock.h>

#include "mpi/colony.hpp"
#include "mpi/ranks.hpp"
#include "support/expect_error.hpp"

namespace {

using colony::Colony, colony::Layout, colony::Place;
using inlay::Entity, inlay::GlobalId, inlay::With, inlay::World;
using inlay::mpi::Domain, inlay::mpi::Ghost;
using testing::HasSubstr;

constexpr int ticks = 18;

std::uint64_t hash_on_one_rank(const colony::Settings& settings) {
  std::uint64_t hash = 0;
  ranks::on(1, [&](MPI_Comm one) {
    Colony ants(one, settings);
    ants.populate();
    ants.run(ticks);
    hash = ants.domain.hash();
    EXPECT_EQ(hash, inlay::global_hash(ants.world, ants.schema));
    EXPECT_GT(ants.world.resource<colony::Totals>().ants, 30);
  });
  return ranks::from_first(hash);
}

TEST(Ranks, GiveTheSameHashInEverySpaceAndWithThreads) {
  const std::pair<Layout, std::vector<int>> cases[] = {{Layout::periodic, {2, 3, 4, 7}},
                                                       {Layout::walled, {4}},
                                                       {Layout::endless, {3}},
                                                       {Layout::flat, {2, 7}},
                                                       {Layout::by_id, {4}}};
  for (const auto& [layout, counts] : cases) {
    colony::Settings settings{layout};
    const std::uint64_t expected = hash_on_one_rank(settings);
    for (const int count : counts) {
      settings.threads = count < 4 ? 2 : 1;
      ranks::on(count, [&](MPI_Comm some) {
        Colony ants(some, settings);
        ants.populate();
        ants.run(ticks);
        EXPECT_EQ(ants.domain.hash(), expected)
            << static_cast<int>(settings.layout) << " on " << count;
        EXPECT_GT(ants.domain.sum(ants.domain.traffic().migrations), 80 - 80 / count);
      });
    }
  }
}

TEST(Ranks, GiveTheSameHashWhereverTheBoundariesAre) {
  const colony::Settings settings{.layout = Layout::walled, .max_imbalance = 1};
  const std::uint64_t expected = hash_on_one_rank(settings);
  ranks::on(3, [&](MPI_Comm some) {
    Colony ants(some, settings);
    ants.populate();
    ants.run(1);
    // Rank 0 claims nearly all of the load, so it is left with few entities.
    ants.domain.rebalance(ants.domain.rank() == 0 ? 100 : 1);
    const auto owned = [&] {
      return ants.world.query<With<Place>, const inlay::Disabled*>().count();
    };
    EXPECT_TRUE(ants.domain.rank() != 0 || owned() < 20) << owned();
    ants.run(16);
    EXPECT_EQ(ants.domain.traffic().rebalances, 3U);
    ants.run(ticks - 17);
    EXPECT_EQ(ants.domain.hash(), expected);
  });
}

TEST(Ranks, ResumeFromACheckpointOfAnotherCount) {
  const std::uint64_t expected = hash_on_one_rank({});
  // The second is written while a change of season is waiting.
  const std::pair<int, int> legs[] = {{4, 6}, {1, 3}, {7, 4}, {2, ticks - 13}};
  for (const auto& leg : legs) {
    ranks::on(leg.first, [&](MPI_Comm some) {
      Colony ants(some, {});
      &leg == legs ? ants.populate() : ants.domain.load("legs").value();
      ants.run(leg.second);
      ants.domain.save("legs").value();
    });
  }
  const inlay::OpenedSave opened = *inlay::open_save("legs");
  EXPECT_EQ(inlay::global_hash(opened.world, opened.schema), expected);
}

/// A line of entities at x = 0.5, 1.5 and so on, round a ring.
struct Ring {
  explicit Ring(MPI_Comm some, std::uint64_t count) : domain(world, schema, some, {.halo = 2}) {
    domain.place_by<Place>().share<colony::Scent>().deliver<colony::Letter>();
    world.set_resource(inlay::Time{});
    world.set_resource(colony::Room{2, {static_cast<double>(count), 0, 0}, true});
    for (auto [n, end] = domain.slice(count); n < end; ++n) {
      world.spawn(GlobalId{0, n + 1}, Place{static_cast<float>(n) + 0.5F}, colony::Scent{});
    }
    domain.exchange();
  }

  inlay::Schema schema = colony::make_schema();
  World world;
  Domain domain;
};

TEST(Ghosts, AreUpdatedInPlaceAndOnlyQueriesThatNameThemSeeThem) {
  ranks::on(3, [](MPI_Comm some) {
    Ring ring(some, 30);
    World& world = ring.world;
    EXPECT_EQ(world.query<With<Place>>().count(), 10U);
    EXPECT_EQ(world.query<const inlay::Disabled*>().count(), 10U);
    EXPECT_EQ(inlay::NamedQuery::make(world, ring.schema, {"inlay::Disabled?"})->count(), 10U);
    const std::size_t ghosts = world.query<With<Ghost>>().count();
    EXPECT_THAT(ghosts, testing::AnyOf(4U, 5U, 6U));
    EXPECT_EQ((world.query<const Place, const Ghost*>().count()), 10 + ghosts);

    const GlobalId next{0, (10 * static_cast<std::uint64_t>(ring.domain.rank()) + 10) % 30 + 1};
    const Entity ghost = ring.domain.find(next);
    const colony::Scent& scent = world.get<colony::Scent>(ghost);
    world.each([](GlobalId id, colony::Scent& own) { own.strength = static_cast<double>(id.low); });
    ring.domain.exchange();
    EXPECT_EQ(ring.domain.find(next), ghost);
    EXPECT_EQ(scent.strength, next.low);
    EXPECT_FALSE(ring.domain.find({0, (next.low + 4) % 30 + 1}));
  });
}

TEST(Ranks, TalkOnlyToTheirNeighboursUntilAMessageGoesFar) {
  ranks::on(7, [](MPI_Comm some) {
    Ring ring(some, 70);
    const auto send_each = [&](std::uint64_t ahead) {
      ring.world.each([&](GlobalId id) {
        ring.world.send(
            inlay::mpi::Message<colony::Letter>{{0, (id.low - 1 + ahead) % 70 + 1}, id});
      });
    };
    const auto delivered = [&] {
      return ring.domain.count(ring.world.query<With<inlay::mpi::Inbox<colony::Letter>>>());
    };
    const inlay::mpi::Traffic before = ring.domain.traffic();
    send_each(1);
    ring.world.each([](Place& place) { place.x += 1; });
    ring.domain.exchange();
    EXPECT_EQ(delivered(), 70);
    EXPECT_EQ(ring.domain.traffic().migrations, before.migrations + 1);
    EXPECT_EQ(ring.domain.traffic().all_to_alls, before.all_to_alls);
    // Messages, migrants and ghosts, to each side.
    EXPECT_EQ(ring.domain.traffic().sends, before.sends + 6);

    ++ring.world.edit_resource<inlay::Time>().tick;
    send_each(35);
    ring.world.send(inlay::mpi::Message<colony::Letter>{{9, 9}, {0, 1}});
    ring.domain.exchange();
    EXPECT_EQ(delivered(), 70);
    EXPECT_GT(ring.domain.traffic().all_to_alls, before.all_to_alls);
    EXPECT_EQ(ring.domain.sum(ring.domain.traffic().undelivered), 7);
    // They last until a tick has run.
    ring.domain.exchange();
    EXPECT_EQ(delivered(), 70);
    ++ring.world.edit_resource<inlay::Time>().tick;
    ring.domain.exchange();
    EXPECT_EQ(delivered(), 0);
  });
}

TEST(Ranks, MoveAValueThatIsLargerThanOneMessage) {
  ranks::on(2, [](MPI_Comm some) {
    Ring ring(some, 10);
    const std::string text(std::size_t{17} << 20, 'x');
    if (ring.domain.rank() == 0) {
      ring.world.spawn(GlobalId{1, 1}, Place{7}, colony::Sack{{text, "end"}});
    }
    ring.domain.exchange();
    if (ring.domain.rank() == 1) {
      EXPECT_TRUE((ring.world.get<colony::Sack>(ring.domain.find({1, 1})).notes ==
                   std::vector<std::string>{text, "end"}));
    }
  });
}

TEST(Boundaries, EvenOutACrowdWithOneFarStraggler) {
  ranks::on(7, [](MPI_Comm some) {
    const inlay::Schema schema = colony::make_schema();
    World world;
    Domain domain(world, schema, some);
    domain.place_by<Place>().deliver<colony::Letter>();
    inlay::Random random{1};
    for (std::uint64_t n = 1; n <= 1400 && domain.rank() == 3; ++n) {
      const auto x = static_cast<float>(n == 1 ? 1e12 : random.exponential());
      world.spawn(GlobalId{0, n}, Place{x, random.unit<float>()});
    }
    domain.exchange();
    EXPECT_NEAR(static_cast<double>(world.query<With<Place>>().count()), 200, 3);
  });
}

inlay::Result<void> check_with(MPI_Comm some, const std::function<void(World&, Domain&)>& rule) {
  const auto setup = [](World& world, Domain& domain) {
    domain.deliver<colony::Letter>();
    world.set_resource(inlay::Time{});
    for (auto [n, end] = domain.slice(12); n < end; ++n)
      world.spawn(GlobalId{0, n + 1}, colony::Scent{});
    domain.exchange();
  };
  const auto step = [&](World& world, Domain& domain) {
    if (++world.edit_resource<inlay::Time>().tick == 3) rule(world, domain);
    domain.exchange();
  };
  return inlay::mpi::check({{}, setup, step}, colony::make_schema(), some, 5);
}

TEST(Check, NamesTheFirstTickEntityAndFieldThatDiffer) {
  for (const int count : {1, 3}) {
    ranks::on(count, [&](MPI_Comm some) {
      EXPECT_TRUE(check_with(some, [](World& world, Domain&) {
        world.each([](GlobalId id, colony::Scent& scent) {
          scent.strength = inlay::Random{}.stream(id, 0).unit();
        });
      }));
      const auto by_order = check_with(some, [](World& world, Domain&) {
        double visits = 0;
        world.each(
            [&](GlobalId id, colony::Scent& scent) { scent.strength = id.low < 5 ? 0 : ++visits; });
      });
      EXPECT_THAT(by_order.error().what(),
                  testing::StartsWith("after tick 3, entity 0:5: Scent.strength is "));
      const auto by_handle = check_with(some, [](World& world, Domain&) {
        world.each([&](Entity entity, GlobalId) {
          if (entity.index() == 0) world.destroy(entity);
        });
      });
      EXPECT_THAT(by_handle.error().what(),
                  testing::AllOf(HasSubstr("alive"), HasSubstr("absent")));
    });
  }
  ranks::on(2, [](MPI_Comm some) {
    const auto by_ranks = check_with(some, [](World& world, Domain& domain) {
      world.set_resource(colony::Totals{.ants = domain.ranks()});
    });
    EXPECT_REFUSED(check_with(some, [](World& world, Domain&) { world.spawn(GlobalId{5, 5}); }),
                   "two entities have the id 5:5");
    EXPECT_THAT(by_ranks.error().what(),
                HasSubstr("the resource Totals.ants is 2 on 2 ranks, but 1 on one rank"));
  });
}

}  // namespace
