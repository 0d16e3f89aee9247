// Positions that are, or hold, glm's and Eigen's vectors.

#include <Eigen/Core>
#include <glm/glm.hpp>

#include "spatial/places.hpp"

namespace {

struct GlmPlace {
  glm::vec2 value;
};
struct EigenPlace {
  Eigen::Vector3f value;
};

/// In a periodic space of side 10, the two are 2 apart across the edge, and `image` is the second
/// as seen from the first.
template <class Position>
void expect_close_across_the_edge(const Position& one, const Position& other, auto is_image) {
  World world;
  Space<Position> space{.reach = 2, .periodic = true};
  space.size.fill(10);
  world.set_resource(space);
  const Entities both{world.spawn(one), world.spawn(other)};
  const Neighbours<Position> search(world);
  EXPECT_THAT(within(search, one, 1.9), ElementsAre(both[0]));
  int images = 0;
  search.within(one, 2, [&](const Position& found) { images += is_image(found) ? 1 : 0; });
  EXPECT_EQ(images, 1);
  EXPECT_EQ(Grid<Position>(world).first(other), both[1]);
}

TEST(SpatialMath, SearchesGlmVectors) {
  expect_close_across_the_edge(glm::dvec3(1, 1, 1), glm::dvec3(1, 1, 9),
                               [](glm::dvec3 at) { return at == glm::dvec3(1, 1, -1); });
  expect_close_across_the_edge(glm::ivec2(1, 1), glm::ivec2(1, 9),
                               [](glm::ivec2 at) { return at == glm::ivec2(1, -1); });
  expect_close_across_the_edge(GlmPlace{{1, 1}}, GlmPlace{{9, 1}},
                               [](GlmPlace at) { return at.value == glm::vec2(-1, 1); });
}

TEST(SpatialMath, SearchesEigenVectors) {
  expect_close_across_the_edge(Eigen::Vector2d(1, 1), Eigen::Vector2d(9, 1),
                               [](const auto& at) { return at == Eigen::Vector2d(-1, 1); });
  expect_close_across_the_edge(EigenPlace{{1, 1, 1}}, EigenPlace{{1, 1, 9}},
                               [](const auto& at) { return at.value.z() == -1; });
}

}  // namespace
