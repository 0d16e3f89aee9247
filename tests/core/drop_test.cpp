// on_drop, and the cause that on_reset is given.

#include <gtest/gtest.h>

#include <utility>

#include "core/components.hpp"
#include "core/internal/changes.hpp"

struct Texture {
  std::unique_ptr<int> id;
};
template <>
struct inlay::Traits<Texture> {
  static constexpr bool transient = true;
};

namespace {

using inlay::Entity;
using inlay::ResetCause;
using inlay::World;

class Dropping : public testing::Test {
 protected:
  Dropping() {
    world.on_drop<Texture>(
        [this](World&, Entity, const Texture& value) { log.push_back(*value.id); });
    world.on_drop<Mesh>([this](World&, Entity, const Mesh& mesh) { log.push_back(mesh.points); });
  }

  void load() { inlay::detail::adopt(world, std::make_unique<World>()); }

  World world;
  std::vector<int> log;
};

TEST_F(Dropping, RunsOnceForEachValueHoweverItGoes) {
  const Entity removed = world.spawn(Mesh{1});
  const Entity destroyed = world.spawn(Mesh{2});
  world.spawn(Mesh{5});
  const inlay::Snapshot before = world.snapshot();
  world.remove<Mesh>(removed);
  world.destroy(destroyed);
  world.spawn(Health{}, Mesh{4}, Texture{std::make_unique<int>(3)});
  world.restore(before);
  EXPECT_EQ(log, (std::vector{1, 2, 3, 4}));
  load();
  world.spawn(Mesh{6});
  world.clear();
  EXPECT_EQ(log, (std::vector{1, 2, 3, 4, 5, 6}));
}

TEST_F(Dropping, LeavesOnRemoveOutOfARestoreAndComesBeforeOnReset) {
  world.on_remove<Mesh>([&](World&, Entity) { log.push_back(-1); });
  world.on_reset([&](World&) { log.push_back(0); });
  const inlay::Snapshot empty = world.snapshot();
  world.spawn(Mesh{1});
  world.restore(empty);
  EXPECT_EQ(log, (std::vector{1, 0}));
}

TEST_F(Dropping, MayFillTheSlotsOfValuesThatItHasYetToSee) {
  const inlay::Snapshot empty = world.snapshot();
  const Entities old = {world.spawn(Mesh{1}), world.spawn(Mesh{2}), world.spawn(Mesh{3})};
  Entities seen;
  inlay::Observer token = world.on_drop<Mesh>([&](World& same, Entity entity, const Mesh& mesh) {
    if (mesh.points > 3) return;
    seen.push_back(entity);
    same.destroy(same.spawn_many(3, Mesh{10 * mesh.points})[1]);
  });
  world.restore(empty);
  EXPECT_EQ(seen, old);
  EXPECT_EQ(log, (std::vector{1, 10, 2, 20, 3, 30}));
}

TEST_F(Dropping, GoesOnAfterAnObserverThrows) {
  world.on_drop<Mesh>([](World&, Entity, const Mesh&) { throw Explosion(); });
  world.on_reset([&](World&) { log.push_back(0); });
  world.spawn(Mesh{1});
  world.spawn(Mesh{2});
  EXPECT_THROW(load(), Explosion);
  EXPECT_EQ(log, (std::vector{1, 2, 0}));
}

TEST_F(Dropping, DoesNotRunForARestoreThatFails) {
  int fuse = 100;
  const Entity bomb = world.spawn(Bomb(fuse));
  const inlay::Snapshot before = world.snapshot();
  world.destroy(bomb);
  const Entity owner = world.spawn(Texture{std::make_unique<int>(7)});
  fuse = 0;
  EXPECT_THROW(world.restore(before), Explosion);
  EXPECT_TRUE(log.empty());
  EXPECT_EQ(*world.get<Texture>(owner).id, 7);
}

TEST_F(Dropping, OnResetTellsALoadFromARestore) {
  std::vector<ResetCause> causes;
  world.on_reset([&](World&, ResetCause cause) { causes.push_back(cause); });
  world.restore(world.snapshot());
  load();
  EXPECT_EQ(causes, (std::vector{ResetCause::restore, ResetCause::load}));
}

}  // namespace
