// Built optimised, since that is where a compiler may drop a rounding.

#include "spatial/places.hpp"

namespace {

struct Point {
  float x, y;
};

TEST(Space, ConfinesAFloatToTheInsideEvenWhereItRounds) {
  for (int tenths = 1; tenths <= 100; ++tenths) {
    World world;
    const Space<Point> bounded{.size = {tenths * 0.1, tenths * 0.1}};
    world.set_resource(bounded);
    const Point corner = bounded.confine({70, 70});
    world.spawn(corner);
    EXPECT_EQ(within(Neighbours<Point>(world), corner, 0).size(), 1U);
  }
  const Point wrapped = Space<Point>{.size = {100, 100}, .periodic = true}.confine({-1e-9F, 250});
  EXPECT_EQ(wrapped.x, 0);
  EXPECT_EQ(wrapped.y, 50);
}

}  // namespace
