#include "net/table.hpp"

namespace table {
namespace {

class Resources : public Table {
 protected:
  Resources() {
    protocol.component<Seat>();
    protocol.resource<Score>().quantise("clock", 0, 100, 0.5);
    protocol.resource<Turn>();
    protocol.resource<Board>();
    protocol.resource<Notes>();
  }
};

TEST_F(Resources, ReachEarlyAndLateClientsRoundedAndFollowRemoval) {
  open();
  const Guest& early = join();
  world.set_resource(Score{3, 7.1F});
  run(3);
  const Score* const kept = early.world.try_resource<Score>();
  ASSERT_NE(kept, nullptr);
  EXPECT_EQ(kept->clock, 7);
  EXPECT_FALSE(early.world.has_resource<Turn>());
  EXPECT_EQ(early.world.size(), 0U);

  world.edit_resource<Score>().points = 4;
  const Guest& late = join();
  run(3);
  EXPECT_EQ(late.world.resource<Score>().points, 4);
  EXPECT_EQ(early.world.try_resource<Score>(), kept);
  EXPECT_EQ(kept->points, 4);

  world.remove_resource<Score>();
  run(3);
  for (const Guest& guest : guests) EXPECT_FALSE(guest.world.has_resource<Score>());
}

TEST_F(Resources, NeverGoBackAndEndRightThroughLossAndReordering) {
  network.set_conditions(town::bad_network);
  open();
  const Guest& guest = join();
  inlay::Random random(5);
  int seen = 0;
  for (int round = 0; round < 20; ++round) {
    for (int tick = 1; tick <= 10; ++tick) {
      world.set_resource(Score{10 * round + tick, 0});
      // It moves between datagrams and the stream.
      world.set_resource(
          Notes{std::string(random.chance(0.5) ? 900 : 3000, static_cast<char>('a' + tick))});
      if (random.chance(0.3)) world.remove_resource<Notes>();
      world.set_resource(Board{std::string(900, static_cast<char>('a' + round)), {}});
      run(1);
      const Score* const score = guest.world.try_resource<Score>();
      if (score == nullptr) continue;
      EXPECT_GE(score->points, std::exchange(seen, score->points));
    }
    run(120);
    EXPECT_EQ(guest.world.resource<Score>().points, 10 * round + 10);
    EXPECT_EQ(guest.world.resource<Board>().tiles, world.resource<Board>().tiles);
    ASSERT_EQ(guest.world.has_resource<Notes>(), world.has_resource<Notes>());
    if (!world.has_resource<Notes>()) continue;
    EXPECT_EQ(guest.world.resource<Notes>().text, world.resource<Notes>().text);
  }
}

TEST_F(Resources, CostNothingWhileTheyStayTheSame) {
  open();
  const Guest& guest = join();
  // The numbers in a packet's header grow no longer from tick 64 to tick 127.
  run(66);
  const std::size_t idle = bytes_in(10, guest);
  world.set_resource(Score{1, 1});
  world.set_resource(Turn{world.spawn(Seat{}), {}});
  world.set_resource(Board{std::string(5000, 'x'), {}});
  EXPECT_GT(bytes_in(10, guest), 5000U);
  world.edit_resource<Score>().clock = 1.1F;
  world.edit_resource<Board>();
  EXPECT_EQ(bytes_in(10, guest), idle);
}

TEST_F(Resources, HoldHandlesThatFollowWhatTheClientSees) {
  network.set_conditions(town::bad_network);
  open();
  const inlay::Entity seat = world.spawn(Seat{1});
  const inlay::Entity other = world.spawn(Seat{2});
  world.set_resource(Turn{seat, {{seat, 10}, {other, 20}}});
  world.set_resource(Board{std::string(5000, 'x'), seat});
  bool is_shown = false;
  server->set_visibility([&](const inlay::World&, inlay::PeerId, inlay::View& view) {
    if (is_shown) view.show(seat);
  });
  Guest& guest = join();
  guest.world.spawn_many(3, Seat{});
  for (const bool shows : {false, true, false, true}) {
    is_shown = shows;
    run(150);
    const inlay::Entity copy = guest.client->local(seat);
    EXPECT_EQ(guest.world.alive(copy), shows);
    EXPECT_EQ(guest.world.resource<Turn>().seat, copy);
    EXPECT_EQ(guest.world.resource<Board>().centre, copy);
    EXPECT_EQ(guest.world.resource<Turn>().bids.size(), 2U);
    EXPECT_EQ(guest.world.resource<Turn>().bids.contains(copy), shows);
  }
}

TEST_F(Resources, FollowARestoreAndALoad) {
  open();
  const Guest& guest = join();
  const inlay::Entity seat = world.spawn(Seat{1});
  world.set_resource(Turn{seat, {}});
  world.set_resource(Notes{"before"});
  const inlay::Snapshot snapshot = world.snapshot();
  const std::string save = inlay::save_bytes(world, schema()).value();
  for (const bool loads : {false, true}) {
    world.destroy(seat);
    world.set_resource(Notes{"after"});
    world.set_resource(Score{});
    run(10);
    EXPECT_FALSE(guest.world.resource<Turn>().seat);
    EXPECT_EQ(guest.world.resource<Notes>().text, "after");
    loads ? inlay::load_bytes(world, schema(), save).value() : world.restore(snapshot);
    run(10);
    EXPECT_EQ(guest.world.get<Seat>(guest.world.resource<Turn>().seat).number, 1);
    EXPECT_EQ(guest.world.resource<Notes>().text, "before");
    EXPECT_FALSE(guest.world.has_resource<Score>());
  }
  // The value is the same, but the copy that it names is made again.
  inlay::load_bytes(world, schema(), save).value();
  run(10);
  EXPECT_TRUE(guest.world.alive(guest.world.resource<Turn>().seat));
}

TEST_F(Resources, CatchUpAfterAnOutageAndInAWorldThatJoinsAgain) {
  open();
  Guest& guest = join();
  world.set_resource(Score{1, 0});
  world.set_resource(Board{std::string(100'000, 'a'), {}});
  run(3);
  network.cut_off(0);
  world.set_resource(Score{2, 0});
  run(200);
  EXPECT_FALSE(guest.client->connected());
  network.cut_off(0, false);
  run(250);
  EXPECT_EQ(guest.world.resource<Score>().points, 2);
  EXPECT_EQ(guest.world.resource<Board>().tiles.size(), 100'000U);

  guest.client.reset();
  world.remove_resource<Score>();
  world.set_resource(Board{"new", {}});
  guest.client.emplace(guest.world, protocol, network.connect());
  run(10);
  EXPECT_FALSE(guest.world.has_resource<Score>());
  EXPECT_EQ(guest.world.resource<Board>().tiles, "new");
}

TEST_F(Resources, ALargeOneThatKeepsChangingArrivesWithinTheBudgetAndHoldsNothingUp) {
  open({.bytes_per_tick = 8000});
  const Guest& guest = join();
  const inlay::Entity seat = world.spawn(Seat{});
  world.set_resource(Board{std::string(200'000, 'a'), {}});
  std::size_t bytes = 0;
  for (int tick = 1; tick <= 60; ++tick) {
    world.edit_resource<Board>().tiles[0] = static_cast<char>(tick);
    world.set_resource(Score{tick, 0});
    world.set(seat, Seat{tick});
    bytes += bytes_in(1, guest);
    EXPECT_EQ(guest.world.resource<Score>().points, tick);
    EXPECT_EQ(guest.world.get<Seat>(guest.client->local(seat)).number, tick);
  }
  EXPECT_LT(bytes, 61U * 8000);
  EXPECT_TRUE(guest.world.has_resource<Board>());
  run(60);
  EXPECT_TRUE(guest.world.resource<Board>().tiles == world.resource<Board>().tiles);
}

TEST_F(Resources, OneThatIsTooLargeIsReportedWhileTheRestAreSent) {
  open();
  const Guest& guest = join();
  world.set_resource(Board{std::string(8 << 20, 'a'), {}});
  world.set_resource(Score{1, 0});
  EXPECT_REFUSED(server->send(), "resource Board", "8 MiB");
  EXPECT_REFUSED(server->send(), "resource Board");
  EXPECT_TRUE(guests.front().client->update());
  EXPECT_TRUE(guest.world.has_resource<Score>());
  world.set_resource(Board{"small", {}});
  run(3);
  EXPECT_EQ(guest.world.resource<Board>().tiles, "small");
}

TEST_F(Resources, MistakesAreRefusedByName) {
  EXPECT_REFUSED(protocol.resource<Score>(), "Protocol::resource", "Score", "twice");
  EXPECT_REFUSED(protocol.resource<int>(), "not in the schema");
  EXPECT_REFUSED(protocol.resource<inlay::Time>(), "Time", "each world for itself");
  open();
  protocol.resource<Hand>();
  EXPECT_THAT(join().outcome, testing::HasSubstr("only the joiner has the resource Hand"));
}

}  // namespace
}  // namespace table
