#include <gmock/gmock.h>

#include "common/cast.hpp"
#include "games/causes.hpp"
#include "space/game.hpp"

namespace space {
namespace {

using testing::ElementsAre;

class Flying : public testing::Test {
 protected:
  /// Empty space, with no new asteroids.
  Flying() {
    for (const Entity entity : world.query<>().entities()) world.destroy(entity);
    rules.system("replenish").pause();
    const auto name_of = [this](Entity entity) { return names.at(entity); };
    causes.hear<Fired>(world, [=](const Fired& shot) { return name_of(shot.shooter) + " fired"; });
    causes.hear<TakeDamage>(world,
                            [=](const TakeDamage& hit) { return name_of(hit.target) + " hit"; });
    causes.hear<Wrecked>(world,
                         [=](const Wrecked& end) { return name_of(end.victim) + " wrecked"; });
  }

  void run(int ticks) {
    for (; ticks > 0; --ticks) rules.run(world, tick_seconds);
  }

  Entity create_ship(inlay::PeerId peer) {
    inlay::Inputs().send_from(peer, inlay::Create{"ship"}).apply(world);
    run(1);
    const Entity ship = ship_of(world, peer);
    names[ship] = world.name(ship);
    return ship;
  }

  inlay::World world = new_game(1);
  inlay::Schedule rules = make_rules();
  /// They outlast their entities.
  std::map<Entity, std::string> names;
  demo::CauseLog causes;
};

TEST_F(Flying, EachShipIsNamedAfterItsPilot) {
  const Entity first = create_ship(1);
  const Entity second = create_ship(2);
  EXPECT_EQ(world.find("player 1"), first);
  world.destroy(second);
  EXPECT_EQ(world.name(create_ship(2)), "player 2");
}

TEST_F(Flying, AWreckLeadsBackToItsShot) {
  const Entity ship = create_ship(1);
  world.set(ship, Body{});
  world.set(ship, Helm{.fire = true});
  names[demo::spawn(world, "asteroid", Body{200, 0})] = "asteroid";
  run(40);
  EXPECT_THAT(causes.chain_from("asteroid wrecked"),
              ElementsAre("asteroid wrecked", "asteroid hit", "player 1 fired"));

  world.set(ship, Helm{});
  names[demo::spawn(world, "war station", Body{0, 300})] = "station";
  run(300);
  EXPECT_THAT(causes.chain_from("player 1 wrecked"),
              ElementsAre("player 1 wrecked", "player 1 hit", "station fired"));
}

}  // namespace
}  // namespace space
