#include <gmock/gmock.h>

#include <list>

#include "net/online.hpp"
#include "support/expect_error.hpp"

namespace {

using town::Peer;

class RollingBack : public testing::Test {
 protected:
  Peer& add(inlay::RollbackOptions options = {}) {
    options.desync_folder = folder / "";
    const bool hosts = peers.empty();
    Peer& peer = peers.emplace_back(hosts, hosts ? network.listen() : network.connect(), options);
    peer.random = {peers.size()};
    return peer;
  }

  void run(int calls) {
    for (; calls > 0 &&
           !std::ranges::all_of(peers, [](const Peer& peer) { return peer.session.ended(); });
         --calls) {
      network.advance(town::tick_seconds);
      for (Peer& peer : peers) {
        if (const auto done = peer.advance(); !done) errors.emplace(&peer, done.error().what());
      }
    }
  }

  void expect_equal_ends(std::uint64_t tick) {
    run(1500);
    for (const Peer& peer : peers) {
      EXPECT_TRUE(peer.session.ended());
      EXPECT_EQ(peer.world.resource<inlay::Time>().tick, tick);
      EXPECT_EQ(inlay::hash(peer.world, town::schema()),
                inlay::hash(peers.front().world, town::schema()));
    }
  }

  /// Each player's number as it joined, or its negative as it left, in order.
  [[nodiscard]] std::vector<int> comings_and_goings() const {
    std::vector<int> all;
    peers.front().world.query<const Health, inlay::Without<Frozen>>().each(
        [&](const Health& each) { all.push_back(each.points); });
    return all;
  }

  Folder folder;
  inlay::MemoryNetwork network{town::bad_network};
  std::list<Peer> peers;
  std::map<const Peer*, std::string> errors;
};

TEST_F(RollingBack, EndsOnEqualHashesOverABadNetworkAndRecordsTheGame) {
  Peer& host = add({.start_players = 3, .ticks = 100, .record = folder / "game.replay"});
  add({.input_delay = 0});
  add({.input_delay = 5});
  add({.spectate = true});
  expect_equal_ends(100);
  EXPECT_THAT(errors, testing::IsEmpty());
  EXPECT_THAT(comings_and_goings(), testing::ElementsAre(1, 2, 3));
  EXPECT_GT(host.session.ticks_rerun(), 100U);
  EXPECT_EQ(peers.back().session.ticks_rerun(), 0U);

  host.session.leave().value();
  inlay::World world;
  auto replay = *inlay::Playback::start(world, town::schema(),
                                        *inlay::Recording::open(folder / "game.replay"), host.step);
  while (!replay.ended()) replay.step().value();
  EXPECT_EQ(inlay::hash(world, town::schema()), inlay::hash(host.world, town::schema()));
}

TEST_F(RollingBack, SeatsEightAndNoMore) {
  network.set_conditions({.delay = 0.03});
  add({.start_players = 8, .ticks = 20});
  for (int i = 0; i < 8; ++i) add();
  run(5);
  EXPECT_THAT(errors[&peers.back()], testing::HasSubstr("full"));
  peers.pop_back();
  expect_equal_ends(20);
  EXPECT_EQ(comings_and_goings().size(), 8U);
}

TEST_F(RollingBack, TakesInALateJoinerAndDropsAPeerAtOneTickForAll) {
  network.set_conditions({.loss = 0.2, .delay = 0.07, .jitter = 0.05, .timeout = 1});
  add({.start_players = 3, .ticks = 170});
  add();
  add();
  run(60);
  network.cut_off(1);
  run(50);
  EXPECT_THAT(errors[&peers.back()], testing::HasSubstr("cannot be reached"));
  peers.pop_back();
  const Peer& late = add();
  expect_equal_ends(170);
  EXPECT_THAT(comings_and_goings(), testing::ElementsAre(1, 2, 3, -3, 3));
  EXPECT_EQ(late.session.peer(), 3U);
}

TEST_F(RollingBack, KeepsPaceWithAFasterOrSlowerClock) {
  network.set_conditions({.delay = 0.1});
  Peer& host = add();
  Peer& guest = add();
  for (Peer* faster : {&guest, &host}) {
    for (int i = 0; i < 12; ++i) run(12), faster->advance().value();
    EXPECT_NEAR(static_cast<double>(guest.session.tick()), static_cast<double>(host.session.tick()),
                3);
  }
  EXPECT_GT(host.session.tick(), 270U);
}

TEST_F(RollingBack, AllowsTransientsOnOnePeerAndRepeatsNoSound) {
  add({.ticks = 80});
  Peer& guest = add();
  guest.world.on_add<town::Citizen>(
      [](inlay::World& world, inlay::Entity born) { world.set(born, Mesh{1}); });
  inlay::EventTap<town::Rumour> sound(guest.world);
  expect_equal_ends(80);
  EXPECT_GT(guest.session.ticks_rerun(), 0U);
  EXPECT_GT(guest.world.query<const Mesh>().count(), 0U);
  EXPECT_FALSE(sound.take().empty());
  std::set<inlay::EventId> ids;
  for (const inlay::Envelope& envelope : sound.envelopes())
    EXPECT_TRUE(ids.insert(envelope.id).second);
}

TEST_F(RollingBack, NamesTheFirstBadTickEntityAndFieldAndSavesBothStates) {
  Peer& host = add({.start_players = 3, .ticks = 90});
  add();
  Peer& faulty = add();
  faulty.rules.add("fault", [](inlay::Query<Health, inlay::With<Frozen>> mayor,
                               inlay::Res<const inlay::Time> time) {
    if (time->tick >= 25) ++mayor.edit<Health>(mayor.single()).points;
  });
  run(350);
  for (const Peer* peer : {&host, &faulty}) {
    EXPECT_THAT(errors[peer],
                testing::ContainsRegex(
                    "after tick 25: entity 0v1: Life.points: 3 -> 4.*desync-25-guest.inlay"));
    EXPECT_EQ(peer->session.desync().value().difference.path, "Life.points");
  }
  const auto saved = inlay::diff(*inlay::open_save(folder / "desync-25-host.inlay"),
                                 *inlay::open_save(folder / "desync-25-guest.inlay"));
  EXPECT_THAT(*saved, testing::ElementsAre(host.session.desync().value().difference));
  peers.pop_back();
  expect_equal_ends(90);
}

TEST_F(RollingBack, RefusesAnotherGameAndEndsWhenTheHostLeaves) {
  network.set_conditions({});
  Peer& host = add({.name = "town 1"});
  const Peer& stranger = add({.name = "town 2"});
  const Peer& guest = add({.name = "town 1"});
  run(20);
  EXPECT_THAT(errors[&stranger], testing::HasSubstr("\"town 2\""));
  EXPECT_TRUE(guest.session.started());
  host.session.leave().value();
  run(2);
  EXPECT_THAT(errors[&guest], testing::HasSubstr("the host has left"));
}

}  // namespace
