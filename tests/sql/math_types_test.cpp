// glm's and Eigen's types as fields.

// The unusual order, which no save may show. Versions of glm differ in which is the default.
#define GLM_FORCE_QUAT_DATA_WXYZ

#include <inlay/eigen.hpp>
#include <inlay/glm.hpp>

#include "sql/round_trip.hpp"

namespace math {

struct Transform {
  glm::vec3 position{0};
  glm::quat turn{1, 0, 0, 0};
  glm::mat3x2 skew{1};
  glm::bvec2 flipped{false};
  glm::u8vec4 color{255};
};

class MathTypes : public testing::Test {
 protected:
  std::string text(std::string_view path) const { return text_at(world, schema, entity, path); }
  void set(std::string_view path, std::string_view value) {
    property(world, schema, entity, path).value().set_text(value).value();
  }

  inlay::Schema schema;
  inlay::World world;
  inlay::Entity entity = world.spawn();
};

TEST_F(MathTypes, GlmsAreAdvisedAndThenHaveNamedParts) {
  schema.add<Transform>();
  world.set(entity, Transform{});
  EXPECT_REFUSED(text("Transform.position"), "Transform.position", "glm::vec<3, float",
                 "inlay::add_glm(schema)");
  inlay::add_glm(schema);
  EXPECT_REFUSED(schema.check().value(), "1 mistake", "inlay::add_glm<glm::vec<4, unsigned char");
  inlay::add_glm<glm::vec<4, unsigned char>>(schema);

  set("Transform.turn", "1; 2; 3; 4");
  set("Transform.skew[2][1]", "5");
  inlay::Sql(world, schema)
      .run("UPDATE Transform SET position_y = skew_c2_y + turn_w, flipped_y = 1")
      .value();
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    const Transform& loaded = copy.get<Transform>(entity);
    EXPECT_TRUE(loaded.turn == glm::quat(4, 1, 2, 3) && loaded.skew[2][1] == 5);
    EXPECT_TRUE(loaded.position == glm::vec3(0, 9, 0) && loaded.flipped.y && loaded.color.a == 255);
  });

  inlay::Blueprints things(schema);
  things.add(inlay::Blueprint("thing").set("Transform.skew.c1.x", 7)).value();
  EXPECT_EQ(things.try_get<Transform>("thing")->skew[1].x, 7);
  schema.define("Beacon", {{"at", "dvec2"}}).value();
  add_component(world, schema, entity, "Beacon").value();
  EXPECT_EQ(text("Beacon"), "{at: {x: 0, y: 0}}");
}

TEST_F(MathTypes, PartsAreChosenByPositionInASavesOwnTypesToo) {
  inlay::add_glm<glm::vec<4, unsigned char>>(schema);
  schema.add<Transform>();
  world.set(entity, Transform{});
  const Folder folder;
  inlay::save(world, schema, folder / "a.inlay").value();
  const inlay::OpenedSave opened = inlay::open_save(folder / "a.inlay").value();
  for (const inlay::Schema* types : {&std::as_const(schema), &opened.schema}) {
    const auto add = [&](const char* path) {
      return inlay::Blueprints(*types).add(inlay::Blueprint("thing").set(path, 5));
    };
    EXPECT_TRUE(add("Transform.position[2]") && add("Transform.skew[2][1]"));
    EXPECT_FAILS(add("Transform.position[3]"), "3 elements");
    EXPECT_FAILS(add("Transform[0]"), "has no field");
  }
  EXPECT_EQ(text_at(opened.world, opened.schema, entity, "Transform.skew[1][1]"), "1");
}

struct PlaneEquation {
  float a, b, c, d;
};

TEST_F(MathTypes, AQuaternionIsKnownByItsNameOrDeclared) {
  using glm::quat;
  schema.add<quat>("Turn")
      .field("r", &quat::w)
      .field("i", &quat::x)
      .field("j", &quat::y)
      .field("k", &quat::z);
  inlay::add_glm(schema);
  EXPECT_EQ(schema.type<quat>().fields()[0].name, "r");
  EXPECT_TRUE(schema.type<quat>().is_quaternion() && schema.type<glm::dquat>().is_quaternion());
  EXPECT_FALSE(schema.type<glm::vec4>().is_quaternion());
  const auto plane = schema.add<PlaneEquation>();
  EXPECT_FALSE(schema.type<PlaneEquation>().is_quaternion());
  plane.quaternion();
  EXPECT_TRUE(schema.type<PlaneEquation>().is_quaternion());
}

using ByRow = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>;
using Six = Eigen::Matrix<double, 6, 1>;
using Points = Eigen::Matrix<float, Eigen::Dynamic, 2, Eigen::RowMajor>;

struct Robot {
  Eigen::Vector4d at;
  Eigen::Quaternionf turn;
  ByRow gain;
  Six twist;
  Points path;
  Eigen::VectorXd weights;
  std::vector<Eigen::Vector3f> marks;
};

TEST_F(MathTypes, EigensStartAsZeroAndHideTheirStorageOrder) {
  inlay::add_eigen<ByRow, Six, Points, Eigen::VectorXd>(schema);
  schema.add<Robot>();
  add_component(world, schema, entity, "Robot").value();
  world.edit<Robot>(entity).marks.assign(2, Eigen::Vector3f(8, 8, 8));
  set("Robot.marks", "[{x: 1}, {z: 2}]");
  EXPECT_EQ(text("Robot.marks"), "[{x: 1, y: 0, z: 0}, {x: 0, y: 0, z: 2}]");

  set("Robot", "{turn: {w: 1}, gain: [1, 2, 3, 4, 5, 6], weights: [1, 2]}");
  set("Robot.twist[5]", "6");
  set("Robot.path", "{rows: 3, cols: 2, values: [1, 2, 3, 4, 5, 6]}");
  EXPECT_REFUSED(set("Robot.path", "{rows: 2, cols: 3}"), "Robot.path", "MatrixXx2f");
  EXPECT_EQ(
      answer_of(*inlay::Sql(world, schema).run("SELECT gain_m01, path_rows, at_w = 0 FROM Robot")),
      "3,3,1");
  expect_round_trips(world, schema, entity, [&](inlay::World& copy) {
    const Robot& robot = copy.get<Robot>(entity);
    EXPECT_TRUE(robot.turn.w() == 1 && robot.gain(0, 1) == 3 && robot.twist(5) == 6);
    EXPECT_TRUE(robot.path(1, 0) == 2 && robot.path(0, 1) == 4 && robot.weights(1) == 2);
  });
}

}  // namespace math
