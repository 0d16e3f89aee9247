// Saves of a few entities out of a world so large that they skip most of its blocks.
#include <gmock/gmock.h>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

/// A ship with two children and links among them, spread over a crowd. The committed file is of it.
struct Fleet {
  explicit Fleet(std::size_t size) : crowd(world.spawn_many(size, Frozen{})) {
    world.destroy(crowd[size / 4]);
    outsider = world.spawn(Frozen{});
    world.set_name(ship, "ship");
    for (const Entity child : {fore, crowd[70], aft}) inlay::set_parent(world, child, ship);
    inlay::link(world, aft, outsider, Likes{"far"});
    inlay::link(world, aft, fore, Likes{"near"});
    world.set(fore, game::Tree{{{{}, outsider}}, ship});
  }

  [[nodiscard]] std::string save(inlay::SaveOptions options) const {
    options.only = {ship, fore, aft};
    return *inlay::save_bytes(world, town::schema(), options);
  }

  /// `to` gives the handles that the part has in `copy`.
  void expect_in(World& copy, const inlay::MergedEntities& to) const {
    EXPECT_EQ(copy.size(), 3U);
    EXPECT_EQ(copy.find("ship"), to.at(ship));
    EXPECT_THAT(list(inlay::children(copy, to.at(ship))),
                testing::ElementsAre(to.at(fore), to.at(aft)));
    EXPECT_THAT(list(inlay::targets<Likes>(copy, to.at(aft))), testing::ElementsAre(to.at(fore)));
    const game::Tree tree = copy.get<game::Tree>(to.at(fore));
    EXPECT_EQ(tree.owner, to.at(ship));
    copy.spawn_many(crowd.size(), Frozen{});
    EXPECT_FALSE(copy.alive(tree.branches[0].owner));
  }

  void expect_whole(const std::string& bytes) const {
    World loaded;
    inlay::load_bytes(loaded, town::schema(), bytes).value();
    expect_in(loaded, {{ship, ship}, {fore, fore}, {aft, aft}});
    EXPECT_FALSE(loaded.alive(crowd[1000]));
    World merged;
    expect_in(merged, *inlay::merge_bytes(merged, town::schema(), bytes));
  }

  World world;
  Entities crowd;
  Entity ship = crowd[crowd.size() / 2];
  Entity fore = crowd[crowd.size() - 200];
  Entity aft = crowd[130];
  Entity outsider;
};

const inlay::SaveOptions part_formats[] = {{.compress = false},
                                           {.format = inlay::SaveFormat::json}};

TEST(PartialSaves, KeepHandlesFamiliesAndLinks) {
  const Fleet fleet(20'000);
  for (const inlay::SaveOptions& options : part_formats) fleet.expect_whole(fleet.save(options));
}

TEST(PartialSaves, OfBinaryFormatVersionTwoStillOpen) {
  Fleet(20'000).expect_whole(bytes_of(TESTS_FOLDER "io/files/part-2.inlay"));
}

TEST(PartialSaves, TakeNoMoreRoomOutOfALargerWorld) {
  const Fleet small(20'000);
  const Fleet large(1'200'000);
  for (const inlay::SaveOptions& options : part_formats) {
    const std::string bytes = large.save(options);
    EXPECT_LT(bytes.size(), small.save(options).size() + 200);
    World merged;
    EXPECT_TRUE(inlay::merge_bytes(merged, town::schema(), bytes, {.max_slots = 4096}));
    EXPECT_FAILS(inlay::open_save_bytes(bytes, {.max_slots = 4096}), "max_slots");
    EXPECT_EQ(inlay::open_save_bytes(bytes)->world.find("ship"), large.ship);
  }
}

TEST(PartialSaves, MergeAsTheWorldThatTheyLoadAs) {
  World world = town::make_world(20);
  for (int i = 0; i < 4; ++i) {
    world.spawn_many(4000, Frozen{});
    world.set_resource(town::Gate{30});
    town::run(world, 6);
  }
  const Entities citizens = world.query<const town::Citizen, const inlay::Disabled*>().entities();
  inlay::Random random{1};
  for (inlay::SaveOptions options : part_formats) {
    options.only = {world.find("mayor")};
    for (const Entity citizen : citizens) {
      if (random.chance(0.7)) options.only->push_back(citizen);
    }
    const std::string bytes = *inlay::save_bytes(world, town::schema(), options);
    const inlay::OpenedSave opened = *inlay::open_save_bytes(bytes);
    // A whole binary save skips no block.
    const std::string whole = *inlay::save_bytes(opened.world, opened.schema);
    World merged[2];
    EXPECT_EQ(*inlay::merge_bytes(merged[0], town::schema(), bytes, {.max_slots = 4096}),
              *inlay::merge_bytes(merged[1], town::schema(), whole));
    EXPECT_EQ(town::text_of(merged[0]), town::text_of(merged[1]));
  }
}

TEST(PartialSaves, MergeIntoALaterVersionOfTheGame) {
  const Fleet fleet(20'000);
  inlay::Schema later = game::make_schema();
  Entities seen;
  inlay::Upgrades(later).migrate(1,
                                 [&](inlay::Migration& save) { seen = save.entities("Frozen"); });
  World merged;
  fleet.expect_in(merged, *inlay::merge_bytes(merged, later, fleet.save({})));
  EXPECT_THAT(seen, testing::ElementsAre(fleet.aft, fleet.ship, fleet.fore));
}

TEST(PartialSaves, NameEntitiesInErrorsAsTheSaveDoes) {
  const Fleet fleet(20'000);
  const std::string text = replaced(fleet.save({.format = inlay::SaveFormat::json}),
                                    R"("$id": "10000v1")", R"("$id": "10000v2")");
  World merged;
  EXPECT_FAILS(inlay::merge_bytes(merged, town::schema(), text), "parent of 130v1", "not alive");
}

}  // namespace
