// A server whose game is paused, in the time of a network in memory.
#include "net/serving.hpp"

namespace {

using inlay::Entity;
using testing::ElementsAre;
using town::TestClient;

class Pauses : public town::Serving {
 protected:
  void stay_paused(int ticks) {
    for (; ticks > 0; --ticks) {
      network.advance(seconds_per_tick);
      server.receive_while_paused();
      server.send();
      for (TestClient& player : players) player.update();
    }
  }
};

TEST_F(Pauses, AClientStaysConnectedSeesEditsAndIsAnsweredAfterwards) {
  allow_creating();
  TestClient& player = join();
  run(5);
  for (int i = 0; i < 200; ++i) player.client.request(inlay::Create{"rat"});
  const Entity edited = world.spawn(Health{7});
  stay_paused(120 * 30);
  EXPECT_EQ(log, "client 1 joined\n");
  EXPECT_EQ(player.world.get<Health>(player.client.local(edited)).points, 7);
  EXPECT_TRUE(player.replies.empty());

  run(30);
  EXPECT_EQ(player.outcome, "no problem");
  EXPECT_EQ(std::ranges::count(player.replies, true, &inlay::Reply::granted), 200);
  EXPECT_EQ(world.size(), 201U);
}

TEST_F(Pauses, TheWorldHearsOfJoinsAndLeavesAfterwards) {
  inlay::EventTap<inlay::PeerJoined> joins(world);
  inlay::EventTap<inlay::PeerLeft> leaves(world);
  join();
  join();
  stay_paused(5);
  players.pop_front();
  stay_paused(5);
  EXPECT_THAT(server.clients(), ElementsAre(2));
  EXPECT_TRUE(joins.take().empty());
  run(1);
  EXPECT_EQ(joins.take().size(), 2U);
  EXPECT_THAT(leaves.take(), ElementsAre(testing::Field(&inlay::PeerLeft::peer, 1)));
}

TEST_F(Pauses, InputsAreDiscardedAndPredictionDoesNotRunAway) {
  const Entity own = world.spawn(Position{}, town::Gate{0});
  TestClient& player = join();
  player.client.set_prediction([](inlay::World& same, Entity entity) {
    same.edit<Position>(entity).x += static_cast<float>(same.get<town::Gate>(entity).arrivals);
  });
  run(5);
  server.give_control(1, own);
  run(5);
  for (int tick = 0; tick < 100; ++tick) player.client.control(town::Gate{1}), stay_paused(1);
  EXPECT_EQ(player.world.get<Position>(player.client.controlled()).x, 0);
  EXPECT_TRUE(server.receive().empty());
}

TEST_F(Pauses, ARequestIsCarriedOutOnceAcrossReconnections) {
  allow_creating();
  TestClient& player = join();
  run(5);
  for (int i = 0; i < 64; ++i) player.client.request(inlay::Create{"rat"});
  for (int outage = 0; outage < 3; ++outage) {
    stay_paused(180);
    network.cut_off(0);
    stay_paused(180);
    network.cut_off(0, false);
  }
  stay_paused(180);
  EXPECT_THAT(log, testing::HasSubstr("is back"));
  run(10);
  EXPECT_EQ(player.replies.size(), 64U);
  EXPECT_EQ(world.size(), 64U);
}

TEST_F(Pauses, AWaitingRequestDoesNotReachAnEntityThatTookItsTargetsHandle) {
  server.allow<inlay::Kill>([](auto&&...) { return inlay::grant(); });
  rules.add("kill", inlay::answer_kills());
  TestClient& player = join();
  run(5);
  const inlay::Snapshot before = world.snapshot();
  const Entity target = world.spawn(Health{1});
  run(5);
  player.client.request(inlay::Kill{player.client.local(target)});
  stay_paused(5);
  world.restore(before);
  ASSERT_EQ(world.spawn(Health{2}), target);
  stay_paused(5);
  run(5);
  EXPECT_TRUE(world.alive(target));
  ASSERT_EQ(player.replies.size(), 1U);
  EXPECT_FALSE(player.replies[0].granted);
}

TEST_F(Pauses, AClientThatIgnoresTheLimitOnRequestsIsDropped) {
  std::vector<std::string> reliable;
  const auto listen_in = [&](std::string_view bytes, inlay::Delivery delivery) {
    if (delivery == inlay::Delivery::reliable) reliable.emplace_back(bytes);
    return true;
  };
  auto transport = std::make_unique<town::Tap>(network.connect(), listen_in);
  inlay::Transport& line = *transport;
  TestClient& player = players.emplace_back(std::move(transport), protocol);
  run(5);
  player.client.request(inlay::Create{"rat"});
  stay_paused(2);
  const std::string request = reliable.back();
  for (int tick = 0; tick < 130; ++tick) {
    EXPECT_EQ(server.clients().size(), tick < 128 ? 1U : 0U) << tick;
    line.send(1, request, inlay::Delivery::reliable);
    stay_paused(1);
  }
  players.clear();
}

}  // namespace
