// Outages and pauses, in the time of a network in memory.
#include "net/serving.hpp"

namespace {

class Outages : public town::Serving {
 protected:
  enum class Fault { cut, client_pause, server_pause };

  void pass(double seconds, std::optional<Fault> fault = {}) {
    network.cut_off(0, fault == Fault::cut);
    for (auto ticks = static_cast<int>(seconds / seconds_per_tick); ticks > 0; --ticks) {
      network.advance(seconds_per_tick);
      if (fault != Fault::server_pause) {
        server.receive().apply(world);
        server.send();
      }
      if (fault != Fault::client_pause) players.front().update();
    }
  }

  /// With default options.
  void expect_to_survive(double rate, double seconds) {
    for (const Fault fault : {Fault::cut, Fault::client_pause, Fault::server_pause}) {
      SCOPED_TRACE(testing::Message() << rate << " Hz, " << seconds << " s, " << int(fault));
      world.clear();
      restart({});
      seconds_per_tick = 1 / rate;
      town::TestClient& player = join();
      inlay::EventTap<town::Rumour> heard(player.world);
      pass(5 / rate);
      player.client.request(inlay::Kill{});
      for (int half = 0; half < 2; ++half) {
        world.send(town::Rumour{world.spawn(Health{half}), "meanwhile"});
        pass(seconds / 2, fault);
      }
      // A line that lost a reliable message lasts until its timeout.
      pass(std::max(5.5 - seconds, 0.0) + 40 / rate);
      EXPECT_EQ(player.outcome, "no problem");
      EXPECT_THAT(server.clients(), testing::ElementsAre(1));
      EXPECT_EQ(player.replies.size(), 1U);
      const std::vector<town::Rumour>& rumours = heard.take();
      ASSERT_EQ(rumours.size(), 2U);
      EXPECT_EQ(player.world.get<Health>(rumours[1].about).points, 1);
    }
  }
};

TEST_F(Outages, AnyShorterThanTheWindowIsSurvivedAtAnyTickRate) {
  expect_to_survive(10, 89);
  expect_to_survive(60, 6);
  expect_to_survive(144, 3);
  expect_to_survive(144, 14.9);
  expect_to_survive(500, 4.5);
}

TEST_F(Outages, EndsThatTakeTurnsToPollHaveNoneUntilOneOfThemStops) {
  const town::TestClient& player = join();
  for (int turn = 0; turn < 30; ++turn) {
    server.receive().apply(world);
    server.send();
    network.advance(0.2);
    players.front().update();
    network.advance(0.2);
  }
  EXPECT_TRUE(player.client.connected());
  EXPECT_EQ(log, "client 1 joined\n");
  pass(5.5, Fault::client_pause);
  EXPECT_THAT(log, testing::HasSubstr("it timed out"));
}

TEST_F(Outages, OneThatBeginsBetweenTheHelloAndTheWelcomeLeavesOneClient) {
  restart({.max_clients = 1});
  const town::TestClient& player = join();
  network.set_conditions({.delay = 0.1});
  while (server.clients().empty()) run(1);
  pass(8, Fault::client_pause);
  pass(1);
  EXPECT_EQ(player.client.peer(), 1U);
  EXPECT_TRUE(player.client.connected());
}

TEST_F(Outages, ALongerOneEndsTheSessionAtBothEnds) {
  restart({.timeout_ticks = 30, .reconnect_ticks = 60});
  const town::TestClient& player = join({.reconnect_tries = 1});
  pass(0.2);
  pass(2.9, Fault::cut);
  EXPECT_EQ(server.clients().size(), 1U);
  pass(0.3, Fault::cut);
  EXPECT_TRUE(server.clients().empty());
  pass(7.2, Fault::cut);
  EXPECT_THAT(player.outcome, testing::HasSubstr("cannot be reached"));
}

TEST_F(Outages, AClientWithTooManyEventsWaitingIsDroppedByTheNameOfThatLimit) {
  restart({.max_event_bytes = 5000});
  const town::TestClient& player = join();
  pass(0.2);
  for (int tick = 0; tick < 10; ++tick) {
    world.send(town::Rumour{{}, std::string(1000, 'w')});
    pass(0.04, Fault::client_pause);
  }
  pass(0.2);
  EXPECT_THAT(player.outcome, testing::HasSubstr("limit of 5000 bytes (max_event_bytes)"));
}

}  // namespace
