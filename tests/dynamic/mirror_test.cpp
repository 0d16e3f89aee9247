#include <random>

#include "dynamic/mirrored.hpp"

namespace dynamic_test {
namespace {

using DynamicMirror = Mirrored;
using outside::Traffic;

TEST_F(DynamicMirror, ItSendsOnlyWhatChanged) {
  const Entities all = *dynamic::spawn_many(world, 640, {position, mana});
  world.set(all[0], Orders{all[5], {{all[6], 1}, {all[7], 2}}});
  world.set_name(all[0], "captain");
  world.disable(all[9]);
  inlay::link<Likes>(world, all[1], all[2], {all[3]});
  inlay::link<Targets>(world, all[1], all[4], {7});
  for (const std::size_t child : {12U, 11U, 13U}) inlay::set_parent(world, all[child], all[10]);
  dynamic::set_resource(world, {book, with("owner", all[8])}).value();
  EXPECT_EQ(sync(),
            (Traffic{.spawns = 640, .values = 1283, .links = 2, .names = 1, .children = 3}));
  EXPECT_EQ(copy.get<Orders>(copy.find("captain")).leader, mirror.copy_of(all[5]));
  EXPECT_NE(mirror.copy_of(all[5]), all[5]);
  EXPECT_EQ(sync(), Traffic{});

  world.each([](const Position&) {});
  world.edit<Position>(all[100]).x = 1;
  dynamic::remove(world, all[200], mana);
  EXPECT_EQ(sync(), Traffic{.values = 2});

  dynamic::edit_resource(world, book).assign(with("owner", all[20])).value();
  inlay::link<Likes>(world, all[1], all[3]);
  EXPECT_EQ(sync(), (Traffic{.values = 1, .links = 1}));

  inlay::set_parent(world, all[13], all[14]);
  world.destroy(all[10]);
  world.destroy(all[4]);
  EXPECT_EQ(sync(), (Traffic{.destroys = 4, .links = 1, .children = 1}));

  // A restore costs the blocks that it copies back.
  const inlay::Snapshot snapshot = world.snapshot();
  world.edit<Position>(all[300]).y = 2;
  world.spawn(Label{});
  EXPECT_EQ(sync(), (Traffic{.spawns = 1, .values = 2}));
  world.restore(snapshot);
  EXPECT_EQ(sync(), (Traffic{.destroys = 1, .values = 64}));
}

TEST_F(DynamicMirror, ItStaysEqualThroughRandomChangesAndRestores) {
  std::mt19937 random(7);
  // A mirror translates a handle when it sends it, so those inside values are of lasting entities.
  const Entities lasting = world.spawn_many(4, Frozen{});
  std::vector<inlay::Snapshot> snapshots = {world.snapshot()};
  for (int step = 0; step < 3000; ++step) {
    const Entities all = everyone();
    const Entity one = all[random() % all.size()];
    const Entity other = all[random() % all.size()];
    const Entity handle = lasting[random() % 4];
    const bool mortal = std::ranges::count(lasting, one) == 0;
    switch (random() % 16) {
      case 0:
      case 1:
        dynamic::spawn(world, {mana, {book, with("owner", handle)}}).value();
        break;
      case 2:
        world.spawn(Position{1, static_cast<float>(step)}, Cargo{});
        break;
      case 3:
        if (mortal) world.destroy(one);
        break;
      case 4:
        world.set(one, Orders{handle, {{handle, step}}});
        break;
      case 5:
        dynamic::set(world, one, {mana, with("points", step)}).value();
        break;
      case 6:
        dynamic::remove(world, one, step % 2 == 0 ? mana : orders);
        break;
      case 7:
        inlay::link<Likes>(world, one, other, {handle});
        break;
      case 8:
        step % 3 == 0 ? void(inlay::unlink<Likes>(world, one))
                      : inlay::link<Targets>(world, one, other, {step});
        break;
      case 9:
      case 10:
        if (mortal && std::ranges::count(subtree(world, one), other) == 0) {
          inlay::set_parent(world, one, other, children(world, other)[random() % 2]);
        }
        break;
      case 11:
        inlay::set_parent(world, one, {});
        break;
      case 12:
        world.set_name(one, step % 4 == 0 ? "" : std::to_string(step));
        break;
      case 13:
        step % 3 == 0 ? void(world.remove_resource<Orders>())
                      : world.set_resource(Orders{handle, {}});
        break;
      case 14:
        if (step % 2 == 0) snapshots.push_back(world.snapshot());
        if (step % 5 == 0) world.restore(snapshots[random() % snapshots.size()]);
        break;
      default:
        sync();
        ASSERT_FALSE(HasFailure()) << "at step " << step;
    }
  }
}

}  // namespace
}  // namespace dynamic_test
