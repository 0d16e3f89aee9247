#include "dynamic/types.hpp"

namespace dynamic_test {
namespace {

using DynamicTrackers = Fixture;
using dynamic::ResourceChange;
using dynamic::Tracker;
using Lists = std::array<Entities, 3>;

/// Added, changed and removed.
Lists lists_of(Tracker& tracker) {
  const inlay::Changes& changes = tracker.update();
  return {changes.added, changes.changed, changes.removed};
}

TEST_F(DynamicTrackers, TheyFollowComponentsLinksNamesAndParents) {
  const Entities all = *dynamic::spawn_many(world, 3, {mana});
  Tracker manas(world, mana);
  Tracker links(world, likes);
  Tracker names = Tracker::names(world);
  Tracker children = Tracker::hierarchy(world);
  inlay::link<Likes>(world, all[0], all[1]);
  world.set_name(all[0], "first");
  inlay::set_parent(world, all[0], all[1]);
  EXPECT_EQ(lists_of(manas), (Lists{all, {}, {}}));
  for (auto* tracker : {&links, &names, &children}) {
    EXPECT_EQ(lists_of(*tracker), (Lists{Entities{all[0]}, {}, {}}));
  }

  dynamic::set(world, all[0], mana).value();
  inlay::link<Likes>(world, all[0], all[2]);
  world.set_name(all[0], "second");
  inlay::set_parent(world, all[0], all[2]);
  for (auto* tracker : {&manas, &links, &names, &children}) {
    EXPECT_EQ(lists_of(*tracker), (Lists{Entities{}, {all[0]}, {}}));
    EXPECT_EQ(lists_of(*tracker), Lists{});
  }

  world.destroy(all[0]);
  for (auto* tracker : {&manas, &links, &names, &children}) {
    EXPECT_EQ(lists_of(*tracker), (Lists{Entities{}, {}, {all[0]}}));
  }
}

TEST_F(DynamicTrackers, EntitiesAreFollowedAcrossARestore) {
  const inlay::Snapshot empty = world.snapshot();
  const Entities old = world.spawn_many(2, Position{});
  Tracker tracker = Tracker::entities(world);
  EXPECT_EQ(lists_of(tracker), (Lists{old, {}, {}}));
  const inlay::Snapshot snapshot = world.snapshot();

  world.destroy(old[0]);
  world.destroy(world.spawn(Frozen{}));
  Entities fresh = {world.spawn(Position{})};
  for (const Entity entity : world.spawn_many(5000, Label{})) fresh.push_back(entity);
  EXPECT_EQ(lists_of(tracker), (Lists{fresh, {}, {old[0]}}));
  world.restore(snapshot);
  world.shrink_to_fit();
  EXPECT_EQ(lists_of(tracker), (Lists{Entities{old[0]}, {}, fresh}));
  world.restore(empty);
  EXPECT_EQ(lists_of(tracker), (Lists{Entities{}, {}, old}));
}

TEST_F(DynamicTrackers, AResourceIsFollowedAcrossARestore) {
  for (const Type* type : {&mana, &book}) {
    dynamic::ResourceTracker tracker(world, *type);
    const inlay::Snapshot without = world.snapshot();
    EXPECT_EQ(tracker.update(), ResourceChange::none);
    dynamic::set_resource(world, *type).value();
    EXPECT_EQ(tracker.update(), ResourceChange::added);
    const inlay::Snapshot before = world.snapshot();
    EXPECT_EQ(tracker.update(), ResourceChange::none);
    dynamic::edit_resource(world, *type)
        .assign(type == &mana ? with("points", 1) : with("spells", Value::List{"ice"}))
        .value();
    EXPECT_EQ(tracker.update(), ResourceChange::changed);
    world.restore(before);
    EXPECT_EQ(tracker.update(), ResourceChange::changed);
    world.restore(without);
    EXPECT_EQ(tracker.update(), ResourceChange::removed);
  }
}

TEST_F(DynamicTrackers, MisuseThrows) {
  world.spawn(Position{});
  Tracker tracker = Tracker::entities(world);
  dynamic::ResourceTracker resource(world, mana);
  EXPECT_REFUSED(Tracker(world, *mana.fields()[0].type), "Tracker", "only a part");
  EXPECT_REFUSED(dynamic::ResourceTracker(world, likes), "relation");
  world.each([&](const Position&) { EXPECT_REFUSED(tracker.update(), "inside a loop"); });
  Tracker moved = std::move(tracker);
  EXPECT_REFUSED(tracker.update(), "moved from");  // NOLINT(bugprone-use-after-move)
  world = World();
  EXPECT_REFUSED(moved.update(), "gone");
  EXPECT_REFUSED(resource.update(), "gone");
}

}  // namespace
}  // namespace dynamic_test
