// Quantising and interpolating the numbers within described types.

#include <cmath>

#include "net/moving.hpp"

namespace moving {
namespace {

struct XY {
  float x = 0, y = 0;
};
/// Its numbers can be reached only through XY, which has them ten times as large.
class Point {
 public:
  Point() = default;
  Point(float x, float y) : tenths_{x / 10, y / 10} {}
  [[nodiscard]] XY get() const { return {10 * tenths_.x, 10 * tenths_.y}; }

 private:
  XY tenths_;
};
/// It refuses any length but one.
struct Direction {
  XY unit{1, 0};
};
struct Quat {
  float x = 0, y = 0, z = 0, w = 1;
};
/// It is read as a Quat.
struct Rotor {
  std::array<float, 4> numbers{0, 0, 0, 1};
};
struct Colour {
  float x = 0, y = 0, z = 0, w = 0;
};
struct Pose {
  Quat turn;
  Rotor rotor;
  Colour colour;
};
struct Limb {
  float angle = 0;
  std::vector<Limb> limbs;
};
struct Stop {
  Point at;
  inlay::Entity guard;
  std::string name;
};
struct Route {
  int lap = 0;
  Point at = {};
  Direction facing = {};
  std::optional<Point> target = {};
  std::vector<Stop> stops = {};
  std::array<float, 20> heights = {};
  std::variant<int, XY> goal = {};
  std::map<int, float> loads = {};
  Limb arm = {};
};
struct Cell {
  int column = 0;
  std::set<float> marks;
};

const inlay::Schema& number_schema() {
  static const inlay::Schema types = [] {
    inlay::Schema made;
    made.add<Point>("Point").as<XY>([](const Point& point) { return point.get(); },
                                    [](XY read) { return Point(read.x, read.y); });
    made.add<Direction>().as<XY>([](const Direction& direction) { return direction.unit; },
                                 [](XY read) {
                                   const bool is_unit =
                                       std::abs(std::hypot(read.x, read.y) - 1) < 1e-4F;
                                   return is_unit ? std::optional(Direction{read}) : std::nullopt;
                                 });
    made.add<Rotor>().as<Quat>([](const Rotor& rotor) { return std::bit_cast<Quat>(rotor); },
                               [](Quat read) { return std::bit_cast<Rotor>(read); });
    made.add<Pose, Route, Cell>();
    return made;
  }();
  return types;
}

Quat about_z(float angle, float length = 1) {
  return {0, 0, length * std::sin(angle / 2), length * std::cos(angle / 2)};
}

class Numbers : public testing::Test {
 protected:
  inlay::Protocol protocol{number_schema(), "numbers"};
};

TEST_F(Numbers, AreInterpolatedAtAnyDepth) {
  protocol.component<Route>().wrap("arm.angle", 360);
  protocol.component<Point>().interpolate();
  Scene scene(protocol);
  const auto route_at = [](int lap) {
    const auto x = static_cast<float>(10 * lap);
    Route route{lap, {x, -x}, {}, Point(x, 0), {{{x, 0}, {}, "stop"}}, {}, XY{x, 0}, {{7, x}}};
    route.heights.back() = x;
    route.arm = {lap == 1 ? 350.F : 10.F, {{0, {{x, {}}}}}};
    return route;
  };
  const Route drawn = scene.halfway(route_at(1), route_at(2), route_at(3));
  EXPECT_EQ(drawn.lap, 3);
  EXPECT_NEAR(std::remainder(drawn.arm.angle, 360), 0, 1e-3);
  for (const float x : {drawn.at.get().x, -drawn.at.get().y, drawn.target->get().x,
                        drawn.stops[0].at.get().x, drawn.heights.back(), std::get<XY>(drawn.goal).x,
                        drawn.loads.at(7), drawn.arm.limbs[0].limbs[0].angle}) {
    EXPECT_NEAR(x, 15, 1e-3);
  }
  EXPECT_NEAR(scene.halfway(Point(0, 0), Point(0, 4)).get().y, 2, 1e-3);
}

TEST_F(Numbers, AWrappedOneStaysInTheRangeOfItsValues) {
  protocol.component<Pose>().wrap("colour.x", 360);
  Scene scene(protocol);
  for (const float low : {0.F, -180.F, -360.F}) {
    for (const auto& [from, turn] : {std::pair(350.F, 40.F), {30.F, -40.F}, {0.F, -170.F}}) {
      scene.halfway(Pose{{}, {}, {low + from}},
                    Pose{{}, {}, {low + std::fmod(from + turn + 360, 360.F)}});
      for (const float fraction : {0.F, 1e-8F, 0.125F, 0.25F, 0.5F, 0.75F, 0.875F}) {
        const float angle = scene.drawn<Pose>(fraction).colour.x;
        EXPECT_TRUE(angle >= low && angle < low + 360) << angle;
        EXPECT_NEAR(std::remainder(angle - (low + from + fraction * turn), 360), 0, 1e-2);
      }
    }
  }
}

TEST_F(Numbers, APartThatOneSideLacksIsNotInterpolated) {
  protocol.component<Route>().interpolate();
  Scene scene(protocol);
  const Route bare{.stops = {{}, {}}, .loads = {{1, 0}, {2, 0}}};
  const Route full{.target = Point(10, 0),
                   .stops = {{{10, 0}, {}, ""}},
                   .goal = XY{10, 0},
                   .loads = {{2, 10}, {3, 10}}};
  Route drawn = scene.halfway(bare, full);
  EXPECT_EQ(drawn.target->get().x, 10);
  EXPECT_EQ(drawn.stops.at(0).at.get().x, 10);
  EXPECT_EQ(std::get<XY>(drawn.goal).x, 10);
  EXPECT_EQ(drawn.loads.at(3), 10);
  EXPECT_NEAR(drawn.loads.at(2), 5, 1e-3);

  drawn = scene.halfway(full, full, bare);
  EXPECT_FALSE(drawn.target);
  EXPECT_EQ(drawn.stops.at(0).at.get().x, 0);
  EXPECT_EQ(drawn.goal.index(), 0U);
}

TEST_F(Numbers, AComponentThatComesBackDoesNotStartFromWhereItWas) {
  protocol.component<Point>().interpolate();
  protocol.component<Cell>();
  Scene scene(protocol);
  scene.send(Cell{});
  scene.send(Point(0, 0));
  scene.remove<Point>();
  scene.send(Point(50, 0));
  EXPECT_EQ(scene.drawn<Point>(0.5F).get().x, 50);
}

TEST_F(Numbers, AQuaternionTurnsTheShortWayAtASteadyRateAndUnitLength) {
  protocol.component<Pose>().interpolate();
  Scene scene(protocol);
  const auto pose = [](Quat turn) {
    return Pose{turn, std::bit_cast<Rotor>(turn), std::bit_cast<Colour>(turn)};
  };
  const Quat end = about_z(2, -1);
  scene.halfway(pose(about_z(0)), pose(end));
  const Pose drawn = scene.drawn<Pose>(0.25F);
  for (const Quat turn : {drawn.turn, std::bit_cast<Quat>(drawn.rotor)}) {
    EXPECT_NEAR(turn.z, about_z(0.5F, -1).z, 1e-4);
    EXPECT_NEAR(turn.w, about_z(0.5F, -1).w, 1e-4);
  }
  // Four numbers are not a rotation, and nor is a quaternion of quite another length.
  EXPECT_NEAR(drawn.colour.w, 0.75 + 0.25 * end.w, 1e-4);
  EXPECT_NEAR(scene.halfway(pose({0, 0, 0, 0}), pose({8, 0, 0, 0})).turn.x, 4, 1e-4);
}

TEST_F(Numbers, AQuantisedQuaternionIsDrawnAtUnitLengthWhileItMovesAndAtRest) {
  protocol.component<Pose>().quantise("turn", -1, 1, 0.125).interpolate();
  Scene scene(protocol);
  for (int tick = 0; tick < 20; ++tick) {
    const Quat copy = scene.send(Pose{about_z(static_cast<float>(std::min(tick, 5))), {}, {}}).turn;
    EXPECT_EQ(copy.z, std::round(8 * copy.z) / 8);
    const Quat drawn = scene.drawn<Pose>(0.5F).turn;
    EXPECT_NEAR(std::hypot(drawn.z, drawn.w), 1, 1e-6);
  }
}

TEST_F(Numbers, AreQuantisedByTheirOwnPathOrThatOfAPartWhichHoldsThem) {
  const inlay::Protocol::Entry entry = protocol.component<Route>();
  for (const char* path : {"at.x", "TARGET", "stops[].at.y", "heights", "goal", "arm"})
    entry.quantise(path, -100, 100, 10);
  protocol.component<Point>().quantise("", -100, 100, 10);
  Scene scene(protocol);
  Route route{1,  {12, 12},  {}, Point(12, 18),   {{{12, 18}, {}, "stop"}, {}},
              {}, XY{12, 0}, {}, {12, {{18, {}}}}};
  route.heights.back() = 18;
  Route copy = scene.send(route);
  for (const float rounded :
       {copy.at.get().x, copy.target->get().x, std::get<XY>(copy.goal).x, copy.arm.angle})
    EXPECT_EQ(rounded, 10);
  for (const float rounded : {copy.target->get().y, copy.stops[0].at.get().y, copy.heights.back(),
                              copy.arm.limbs[0].angle})
    EXPECT_EQ(rounded, 20);
  EXPECT_FLOAT_EQ(copy.at.get().y, 12);
  EXPECT_FLOAT_EQ(copy.stops[0].at.get().x, 12);
  EXPECT_EQ(copy.stops[0].name, "stop");

  copy = scene.send(Route{.at = {505, 0}, .goal = 4});
  EXPECT_FLOAT_EQ(copy.at.get().x, 505);
  EXPECT_FALSE(copy.target);
  EXPECT_TRUE(copy.stops.empty());
  EXPECT_EQ(std::get<int>(copy.goal), 4);
  EXPECT_EQ(scene.send(Point(12, 18)).get().y, 20);
}

TEST_F(Numbers, QuantisingTakesNoneAcrossAnEndOfTheRange) {
  protocol.component<Pose>().quantise("colour.x", 0, 100, 0.6).quantise("colour.y", -0.3, 0.3, 0.1);
  Scene scene(protocol);
  const auto sent = [&](float x, float y) { return scene.send(Pose{{}, {}, {x, y}}).colour; };
  for (const float x : {100.F, 99.95F, 100.5F, -0.1F}) EXPECT_EQ(sent(x, 0).x, x);
  EXPECT_FLOAT_EQ(sent(99.8F, 0).x, 99.6F);
  // The float nearest to 0.3 is above it.
  for (const float y : {0.29F, -0.29F}) EXPECT_LE(std::abs(double{sent(0, y).y}), 0.3);
}

TEST_F(Numbers, HandlesBesideQuantisedOnesAreStillMapped) {
  protocol.component<Route>().quantise("stops", -100, 100, 10);
  inlay::MemoryNetwork network;
  inlay::World world;
  inlay::World copy;
  copy.spawn_many(2, Route{});
  const inlay::Entity first = world.spawn(Route{});
  const inlay::Entity second = world.spawn(Route{});
  world.edit<Route>(first).stops = {{{}, second, "a"}, {{}, first, "b"}};
  inlay::Server server(world, protocol, network.listen());
  inlay::Client client(copy, protocol, network.connect());
  for (int tick = 0; tick < 10; ++tick) {
    server.receive().apply(world);
    server.send();
    client.update().value();
  }
  const std::vector<Stop>& stops = copy.get<Route>(client.local(first)).stops;
  EXPECT_EQ(stops.at(0).guard, client.local(second));
  EXPECT_EQ(stops.at(1).guard, client.local(first));
}

TEST_F(Numbers, ATypeThatRefusesRoundedOrBlendedOnesGetsExactOnes) {
  protocol.component<Route>().quantise("facing", -1, 1, 0.25).interpolate();
  Scene scene(protocol);
  EXPECT_EQ(scene.send(Route{.facing = {{0.6F, 0.8F}}}).facing.unit.x, 0.6F);
  EXPECT_EQ(scene.send(Route{.facing = {{0.001F, 1}}}).facing.unit.x, 0);
  const Route drawn =
      scene.halfway(Route{.facing = {{0, -1}}}, Route{.at = {10, 0}, .facing = {{1, 0}}});
  EXPECT_EQ(drawn.facing.unit.y, -1);
  EXPECT_NEAR(drawn.at.get().x, 5, 1e-3);
}

TEST_F(Numbers, WhatCannotBeDoneIsRefusedWithThePlaceAndTheCause) {
  const inlay::Protocol::Entry cell = protocol.component<Cell>();
  EXPECT_REFUSED(cell.interpolate(), "interpolate: Cell", "no floating-point", "column is i32",
                 "marks is set");
  const inlay::Protocol::Entry route = protocol.component<Route>();
  EXPECT_REFUSED(route.quantise("at.xx", 0, 1, 0.1), "Route has no real number", "\"at.x\"");
  EXPECT_REFUSED(route.quantise("stops.at", 0, 1, 0.1), "Did you mean \"stops[].at\"?");
  EXPECT_REFUSED(route.wrap("arm.limbs.angle", 1), "Did you mean \"arm.limbs[].angle\"?");
  EXPECT_REFUSED(route.quantise("a", 0, 1, 0.1), "no real number");
  EXPECT_REFUSED(route.wrap("lap", 1), "wrap", "lap is i32");
  EXPECT_REFUSED(route.quantise("", 0, 1, 0.1), "loads[] of Route", "map");
}

TEST_F(Numbers, PeersThatQuantiseADescribedTypeDifferentlyAreRefusedByName) {
  inlay::Protocol other(number_schema(), "numbers");
  protocol.component<Point>().quantise("x", 0, 1, 0.1);
  other.component<Point>().quantise("y", 0, 1, 0.1);
  inlay::MemoryNetwork network;
  inlay::World world;
  inlay::Server server(world, protocol, network.listen());
  inlay::Client client(world, other, network.connect());
  client.update().value();
  server.receive().apply(world);
  EXPECT_REFUSED(client.update().value(), "the component Point differs");
}

}  // namespace
}  // namespace moving
