// glm's and Eigen's types, quantised and interpolated.

#include <inlay/eigen.hpp>
#include <inlay/glm.hpp>

#include "net/moving.hpp"

namespace moving {
namespace {

struct GlmBody {
  glm::vec3 at{0};
  glm::quat turn{1, 0, 0, 0};
  glm::mat3 frame{0};
};
struct EigenBody {
  Eigen::Vector2f at{0, 0};
  Eigen::Quaterniond turn{1, 0, 0, 0};
  Eigen::Matrix2f frame;
  Eigen::VectorXf joints;
};

TEST(Math, GlmTypesAreQuantisedAndInterpolated) {
  inlay::Schema schema;
  inlay::add_glm(schema);
  schema.add<GlmBody>();
  inlay::Protocol protocol(schema, "glm");
  protocol.component<GlmBody>()
      .quantise("at.x", -8, 8, 2)
      .quantise("turn", -1, 1, 0.01)
      .quantise("frame[1]", -8, 8, 1)
      .quantise("frame[2][2]", -8, 8, 2)
      .interpolate();
  Scene scene(protocol);
  const glm::quat end = -glm::angleAxis(2.F, glm::vec3(0, 1, 0));
  const GlmBody drawn = scene.halfway(GlmBody{}, GlmBody{glm::vec3(3.25F), end, glm::mat3(3.25F)});
  EXPECT_LT(glm::distance(drawn.at, {2, 1.625, 1.625}), 1e-3);
  EXPECT_LT(glm::distance(drawn.frame * glm::vec3(1), {1.625, 1.5, 2}), 1e-3);
  EXPECT_NEAR(glm::length(drawn.turn), 1, 1e-6);
  EXPECT_NEAR(std::abs(drawn.turn.w), std::cos(0.5), 0.01);
}

TEST(Math, AGlmQuaternionThatIsDescribedByHandTurnsTheShortWay) {
  using glm::quat;
  inlay::Schema schema;
  schema.add<quat>("Turn")
      .field("x", &quat::x)
      .field("y", &quat::y)
      .field("z", &quat::z)
      .field("w", &quat::w);
  inlay::Protocol protocol(schema, "glm");
  protocol.component<quat>().interpolate();
  Scene scene(protocol);
  EXPECT_NEAR(std::abs(scene.halfway(quat(1, 0, 0, 0), quat(-1, 0, 0, 0)).w), 1, 1e-6);
}

TEST(Math, EigenTypesAreQuantisedAndInterpolated) {
  inlay::Schema schema;
  inlay::add_eigen<Eigen::VectorXf>(schema);
  schema.add<EigenBody>();
  inlay::Protocol protocol(schema, "eigen");
  const inlay::Protocol::Entry entry = protocol.component<EigenBody>().interpolate();
  for (const char* path : {"at.x", "frame", "joints"}) entry.quantise(path, -8, 8, 2);
  Scene scene(protocol);
  const auto body = [](float x, double w, double z) {
    return EigenBody{
        {x, x}, {w, 0, 0, z}, Eigen::Matrix2f::Constant(x), Eigen::VectorXf::Constant(5, x)};
  };
  const EigenBody drawn = scene.halfway(body(0, 1, 0), body(3.25F, -std::cos(1), -std::sin(1)));
  EXPECT_NEAR(drawn.at.y(), 1.625, 1e-3);
  for (const float x : {drawn.at.x(), drawn.frame(1, 0), drawn.joints[4]}) EXPECT_NEAR(x, 2, 1e-3);
  EXPECT_NEAR(std::abs(drawn.turn.w()), std::cos(0.5), 1e-4);
  EXPECT_NEAR(std::abs(drawn.turn.z()), std::sin(0.5), 1e-4);
}

}  // namespace
}  // namespace moving
