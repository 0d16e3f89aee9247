// When a client draws each change, after a rest and after updates that it missed.
#include "net/serving.hpp"

namespace {

class Smoothing : public town::Serving {
 protected:
  /// Lets the client settle at a whole number of ticks behind.
  void start(std::uint32_t smoothing_ticks) {
    join({.smoothing_ticks = smoothing_ticks});
    run(200);
  }

  /// Runs a tick for each place, and loses the packets of those in `lost`. Returns what is drawn,
  /// twice in each tick.
  std::vector<float> walk(std::initializer_list<float> places,
                          std::initializer_list<float> lost = {}) {
    const inlay::Client& client = players.front().client;
    std::vector<float> drawn;
    for (const float x : places) {
      world.edit<Position>(walker).x = x;
      loses_datagrams = std::ranges::count(lost, x) != 0;
      run(1);
      for (const float fraction : {0.F, 0.5F})
        drawn.push_back(client.smoothed<Position>(client.local(walker), fraction).x);
    }
    return drawn;
  }

  static auto is_near(const std::vector<float>& places, float error = 0.02F) {
    return testing::Pointwise(testing::FloatNear(error), places);
  }

  inlay::Entity walker = world.spawn(Position{});
};

TEST_F(Smoothing, AValueLeavesRestInTheTickInWhichItChanged) {
  start(3);
  EXPECT_THAT(walk({10, 10, 10, 10}), is_near({0, 0, 0, 0, 0, 5, 10, 10}));
  EXPECT_THAT(walk({12, 14, 14, 16, 16, 16}),
              is_near({10, 10, 10, 10, 10, 11, 12, 13, 14, 14, 14, 15}));
}

TEST_F(Smoothing, ALostUpdateIsSpreadOverItsGap) {
  start(3);
  // The client also falls back a little for each packet that it misses.
  EXPECT_THAT(walk({2, 4, 6, 8, 10, 12, 14}, {2, 8}),
              is_near({0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 0.3F));
}

TEST_F(Smoothing, AGapLongerThanTheDelayEndsWithoutAJump) {
  start(3);
  const std::vector<float> drawn = walk({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {1, 2, 3, 4, 5});
  EXPECT_NEAR(drawn[10], 0, 0.3);
  for (std::size_t i = 1; i < drawn.size(); ++i) EXPECT_NEAR(drawn[i] - drawn[i - 1], 0.65, 0.66);
  EXPECT_GT(drawn.back(), 6.5);
}

TEST_F(Smoothing, UpdatesThatTheServerHoldsBackAreSpreadOverTheirGaps) {
  restart({.bytes_per_tick = 40});
  for (int i = 0; i < 30; ++i) world.spawn(Position{-90, 0});
  start(8);
  rules.add("walk", [](inlay::Query<Position> all) { all.each([](Position& at) { ++at.x; }); });
  run(20);
  const town::TestClient& player = players.front();
  const inlay::Entity copy = player.client.local(walker);
  std::set<float> arrived;
  float last = player.client.smoothed<Position>(copy).x;
  for (int tick = 0; tick < 30; ++tick) {
    run(1);
    arrived.insert(player.world.get<Position>(copy).x);
    const float now = player.client.smoothed<Position>(copy).x;
    EXPECT_NEAR(now - std::exchange(last, now), 1, 0.05);
  }
  EXPECT_LT(arrived.size(), 16U);
}

}  // namespace
