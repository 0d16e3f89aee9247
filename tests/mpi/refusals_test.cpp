#include <gmock/gmock.h>

#include <fstream>

#include "mpi/colony.hpp"
#include "mpi/ranks.hpp"
#include "support/expect_error.hpp"

namespace {

using colony::Colony, colony::Place, colony::Scent;
using inlay::Entity, inlay::GlobalId, inlay::With, inlay::World;
using inlay::mpi::Domain, inlay::mpi::Ghost;
using LetterMessage = inlay::mpi::Message<colony::Letter>;

/// Calls `test(colony)` on two ranks, after the first exchange.
template <class Test>
void with_colony(Test test) {
  ranks::on(2, [&](MPI_Comm some) {
    Colony ants(some, {.ants = 40});
    ants.populate();
    test(ants);
  });
}

TEST(Domain, RefusesRanksWithOtherSchemasByName) {
  ranks::on(3, [](MPI_Comm some) {
    World world;
    inlay::Schema wider;
    wider.define("Mass", {{"kilos", ranks::own() == 2 ? "f64" : "f32"}}).value();
    EXPECT_REFUSED(
        Domain(world, wider, some),
        "rank 2: the type Mass is Mass {kilos: f64} here, but Mass {kilos: f32} on rank 0");
    inlay::Schema fewer;
    if (ranks::own() != 1) fewer.add<Scent>();
    EXPECT_REFUSED(Domain(world, fewer, some), "rank 1: rank 0 has the type Scent");
  });
}

TEST(Domain, RefusesSettingsThatDifferOrComeLate) {
  ranks::on(2, [](MPI_Comm some) {
    const inlay::Schema schema = colony::make_schema();
    World world;
    EXPECT_REFUSED(Domain(world, schema, some, {.halo = -1}), "halo");
    Domain domain(world, schema, some);
    EXPECT_REFUSED(Domain(world, schema, some), "has a Domain already");
    EXPECT_REFUSED(domain.share<colony::Ant>(), "Ant holds a handle");
    EXPECT_REFUSED(domain.deliver<Scent>(), "add_message");
    EXPECT_REFUSED(domain.exchange(), "the schema has LetterMessage",
                   "Add Letter to Domain::deliver");
    domain.deliver<colony::Letter>();
    if (domain.rank() == 1) domain.share<Scent>();
    EXPECT_REFUSED(domain.exchange(), "rank 1: this rank has share<Scent>");
    domain.share<Scent>().exchange();
    EXPECT_REFUSED(domain.place_by<Place>(), "before the first exchange");
    EXPECT_REFUSED(domain.rebalance(), "place_by");
    EXPECT_REFUSED(inlay::Neighbours<Place>(world), "place_by");
  });
}

TEST(Domain, ThrowsOnEveryRankIfTheyMakeDifferentCalls) {
  with_colony([](Colony& ants) {
    EXPECT_REFUSED(ants.domain.rank() == 0 ? void(ants.domain.hash()) : ants.domain.exchange(),
                   "rank 1 called exchange, but rank 0 called hash");
    EXPECT_REFUSED(ants.domain.exchange(), "the same calls");
  });
}

TEST(Domain, RefusesEntitiesThatItCannotPlaceOrTellApart) {
  with_colony([](Colony& ants) {
    const Entity nameless = ants.domain.rank() == 1 ? ants.world.spawn(Scent{}) : Entity{};
    EXPECT_REFUSED(ants.domain.exchange(), "rank 1: ", "needs a GlobalId", "Scent");
    if (nameless) ants.world.set(nameless, GlobalId{5, 5}), ants.world.set(nameless, Place{NAN});
    EXPECT_REFUSED(ants.domain.exchange(), "the Place of entity 5:5 is on no rank");
  });
  ranks::on(2, [](MPI_Comm some) {
    Colony ants(some, {});
    ants.world.spawn(GlobalId{0, 7}, Place{});
    EXPECT_REFUSED(ants.domain.exchange(), "two entities have the id 0:7");
  });
  with_colony([](Colony& ants) {
    ants.world.spawn(GlobalId{5, 5});
    ants.domain.exchange();
    EXPECT_REFUSED(ants.domain.save("twins").value(), "two entities have the id 5:5");
  });
}

TEST(Domain, RefusesWhatWasDoneToAGhost) {
  const std::pair<const char*, void (*)(World&, Entity)> cases[] = {
      {"changed", [](World& world, Entity ghost) { world.edit<Place>(ghost).x += 1; }},
      {"changed", [](World& world, Entity ghost) { world.set(ghost, colony::Sack{}); }},
      {"destroyed", [](World& world, Entity ghost) { world.destroy(ghost); }}};
  for (const auto& each : cases) {
    with_colony([&](Colony& ants) {
      const Entity ghost = ants.world.query<With<Ghost>>().entities().at(0);
      if (ants.domain.rank() == 1) each.second(ants.world, ghost);
      EXPECT_REFUSED(ants.domain.exchange(), "rank 1: the ghost of 0:", each.first,
                     "Send a message");
    });
  }
}

TEST(Domain, SaysWhatToDoAboutAGhostInALookupOrALink) {
  with_colony([](Colony& ants) {
    World& world = ants.world;
    const Entity ghost = world.query<With<Ghost>>().entities().at(0);
    EXPECT_REFUSED(world.query<Place>().get<Place>(ghost), "(id 0:", "is a ghost", "Ghost*");
    EXPECT_REFUSED(world.get<colony::Ant>(ghost), "only what is shared");
    inlay::link(world, world.query<With<Place>>().entities().at(0), ghost, colony::Follows{});
    EXPECT_REFUSED(ants.domain.exchange(), "has a link of Follows");
  });
}

TEST(Domain, RefusesASaveOfOneRanksWorld) {
  with_colony([](Colony& ants) {
    EXPECT_REFUSED(inlay::save_bytes(ants.world, ants.schema).value(), "Domain::save");
    EXPECT_REFUSED(inlay::save_in_background(ants.world, ants.schema, "part.inlay").get().value(),
                   "Domain::save");
  });
}

TEST(Domain, RefusesSearchesThatCouldMissEntitiesOfOtherRanks) {
  with_colony([](Colony& ants) {
    World& world = ants.world;
    const Entity ant = world.query<With<Place>>().entities().at(0);
    const Place own = world.get<Place>(ant);
    const inlay::Neighbours<Place> all(world);
    const auto ignore = [](const Place&) {};
    all.within(own, 4, ignore);
    EXPECT_REFUSED(all.within(own, 4.001, ignore), "the halo is 4");
    EXPECT_REFUSED(all.nearest(own, 1, ignore), "the halo is 4");
    EXPECT_REFUSED(all.in_box(own, {own.x, own.y + 9, own.z}, ignore), "the halo is 4");
    EXPECT_REFUSED(all.pairs(5, [](Entity, Entity) {}), "the halo is 4");
    const inlay::distributed::Box region = ants.domain.region();
    const Place beyond{static_cast<float>(region.high[0] + 3), own.y, own.z};
    all.within(beyond, 0.9, ignore);
    EXPECT_REFUSED(all.within(beyond, 1.1, ignore), "beyond this rank's region");

    EXPECT_REFUSED((inlay::Neighbours<Place, With<colony::Ant>>(world)), "no colony::Ant", "share");
    EXPECT_REFUSED((inlay::Neighbours<Place, const inlay::Disabled*>(world)), "Disabled");
    EXPECT_REFUSED(inlay::Grid<Place>(world), "Use Neighbours");
    world.each([](Place& place) { place.y = 1; });
    EXPECT_REFUSED(inlay::Neighbours<Place>(world), "Place has been written", "refresh");
    ants.domain.refresh();
    EXPECT_GT(inlay::Neighbours<Place>(world).size(), 20U);
  });
}

TEST(Domain, RefusesMessagesWhoseOrderWouldDependOnTheRanks) {
  with_colony([](Colony& ants) {
    ants.world.send(LetterMessage{.to = {0, 1}, .from = {}});
    EXPECT_REFUSED(ants.domain.exchange(), "LetterMessage to 0:1", "null `from`");
    ants.world.send(LetterMessage{{0, 1}, {0, 2}});
    EXPECT_REFUSED(ants.domain.save("refused").value(), "since the last exchange");
    EXPECT_REFUSED(ants.domain.exchange(), "several ranks sent LetterMessage from 0:2 to 0:1");
  });
}

TEST(Domain, LoadsOnNoRankIfOneCannotReadItsShare) {
  with_colony([](Colony& ants) {
    ants.domain.save("damaged").value();
    ants.run(1);
    const std::uint64_t hash = ants.domain.hash();
    if (ants.domain.rank() == 1) std::ofstream("damaged/1-part-1-0.inlay", std::ios::app) << '!';
    EXPECT_REFUSED(ants.domain.load("damaged").value(), "rank 1: ", "1-part-1-0.inlay", "damaged");
    EXPECT_REFUSED(ants.domain.load("missing").value(), "missing");
    EXPECT_REFUSED(ants.domain.save("missing/checkpoint").value(), "missing/checkpoint");
    EXPECT_EQ(ants.domain.hash(), hash);
  });
}

TEST(Domain, GoesOnAfterARestore) {
  with_colony([](Colony& ants) {
    ants.run(2);
    const inlay::Snapshot earlier = ants.world.snapshot();
    ants.run(4);
    const std::uint64_t hash = ants.domain.hash();
    ants.world.restore(earlier);
    ants.domain.refresh();
    ants.run(4);
    EXPECT_EQ(ants.domain.hash(), hash);
  });
}

}  // namespace
