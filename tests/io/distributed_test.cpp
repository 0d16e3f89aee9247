// Shards, global hashes and checkpoints, with worlds in one process standing for ranks.
#include <gmock/gmock.h>

#include <inlay/inlay.hpp>
#include <inlay/io.hpp>
#include <inlay/io/checkpoint.hpp>
#include <inlay/io/shard.hpp>

#include <fstream>
#include <random>
#include <set>

#include "support/expect_error.hpp"

namespace herding {

struct Spot {
  float x = 0, y = 0;
};
struct Bell {
  char tone = 'c';
  double weight = 0;
};
struct Branded {};
struct Herd {
  inlay::Entity leader;
  std::set<inlay::Entity> calves;
};
class Permit {
 public:
  explicit Permit(std::string given) : text(std::move(given)) {}
  std::string text;
};
struct Trails {};
struct Sprite {
  int texture = 0;
};
struct Weather {
  std::string sky;
};
struct Moo {};

}  // namespace herding

template <>
struct inlay::Traits<herding::Trails> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
template <>
struct inlay::Traits<herding::Sprite> {
  static constexpr bool transient = true;
};

namespace herding {
namespace {

namespace fs = std::filesystem;
namespace distributed = inlay::distributed;
using distributed::Shard;
using inlay::Entity, inlay::GlobalId, inlay::World;

inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Spot, Bell, Branded, Herd, Trails, Weather, Moo>();
  schema.add<Permit>("Permit").field("text", &Permit::text);
  return schema;
}

/// A cow, with two calves if her number is even. The committed checkpoint is of cows 1 to 6.
Entity add_cow(World& world, std::uint64_t number) {
  const Entity cow = world.spawn(GlobalId{0, number}, Spot{static_cast<float>(number), 1});
  if (number % 3 == 0) world.set(cow, Bell{'g', 1.5}), world.set(cow, Branded{});
  if (number % 5 == 0) world.disable(cow);
  if (number % 2 != 0) return cow;
  const Entity younger = world.spawn(Permit("calf of " + std::to_string(number)));
  const Entity elder = world.build("elder").with(Herd{cow, {}}).spawn();
  for (const Entity calf : {elder, younger}) inlay::set_parent(world, calf, cow);
  const Entity gone = world.spawn();
  world.destroy(gone);
  world.set(cow, Herd{gone, {younger, elder}});
  return cow;
}

World herd_of(std::uint64_t first, std::uint64_t last) {
  World world;
  world.set_resource(Weather{"grey"});
  for (std::uint64_t number = first; number <= last; ++number) add_cow(world, number);
  return world;
}

Entity find(World& world, std::uint64_t number) {
  return inlay::UniqueIndex<GlobalId>(world).find({0, number});
}

void migrate(World& from, World& to, const inlay::Schema& schema,
             const std::vector<Entity>& roots) {
  std::string bytes;
  Shard(from, schema).pack(roots, bytes).value();
  Shard(from, schema).erase(roots);
  Shard(to, schema).unpack(bytes).value();
}

class Distributed : public testing::Test {
 protected:
  ~Distributed() override { fs::remove_all(folder); }

  void write(std::vector<World>& writers, bool commits = true) const {
    const distributed::CheckpointDraft draft = *distributed::begin_checkpoint(folder);
    std::vector<std::vector<std::uint64_t>> checksums;
    checksums.reserve(writers.size());
    for (World& world : writers)
      checksums.push_back(*write_parts(world, schema, draft, checksums.size()));
    if (commits) commit_checkpoint(writers[0], schema, draft, checksums).value();
  }

  static std::vector<World> two_herds(std::uint64_t last) {
    std::vector<World> worlds;
    worlds.push_back(herd_of(1, 2));
    worlds.push_back(herd_of(3, last));
    return worlds;
  }

  [[nodiscard]] std::uint64_t hash_of(const World& world) const {
    return global_hash(world, schema);
  }

  const inlay::Schema schema = make_schema();
  const fs::path folder =
      fs::temp_directory_path() / ("inlay-checkpoint-" + std::to_string(std::random_device()()));
};

TEST_F(Distributed, ATreeMigratesWholeAndNoObserverHearsOfIt) {
  World from = herd_of(1, 12);
  World to = herd_of(13, 14);
  int heard = 0;
  int released = 0;
  for (World* world : {&from, &to}) {
    world->on_spawn([&](World&, Entity) { ++heard; });
    world->on_destroy([&](World&, Entity) { ++heard; });
    world->on_remove<Spot>([&](World&, Entity) { ++heard; });
    world->on_drop<Sprite>(
        [&](World&, Entity, const Sprite& sprite) { released += sprite.texture; });
  }
  from.set(find(from, 6), Sprite{7});
  migrate(from, to, schema, {find(from, 6), find(from, 5)});

  EXPECT_EQ(heard, 0);
  EXPECT_EQ(released, 7);
  EXPECT_FALSE(find(from, 6));
  EXPECT_EQ(from.size(), 20U);
  EXPECT_TRUE(to.has<inlay::Disabled>(find(to, 5)));
  const Entity cow = find(to, 6);
  EXPECT_EQ(to.get<Bell>(cow).tone, 'g');
  EXPECT_TRUE(to.has<Branded>(cow) && !to.has<Sprite>(cow));
  EXPECT_TRUE(to.kind(cow) == to.kind(find(to, 13)));
  const inlay::EntityList calves = inlay::children(to, cow);
  ASSERT_EQ(calves.size(), 2U);
  EXPECT_EQ(to.name(calves[0]), "elder");
  EXPECT_EQ(to.get<Herd>(calves[0]).leader, cow);
  EXPECT_EQ(to.get<Permit>(calves[1]).text, "calf of 6");
  EXPECT_EQ(to.get<Herd>(cow).calves, (std::set{calves[0], calves[1]}));
  EXPECT_TRUE(to.get<Herd>(cow).leader && !to.alive(to.get<Herd>(cow).leader));
}

TEST_F(Distributed, ASystemDoesNotSeeAMigrantAsAddedOrChanged) {
  std::vector<std::uint64_t> seen;
  inlay::Schedule rules;
  rules.add("watch", [&](inlay::Query<const GlobalId, inlay::Changed<Spot>> moved) {
    moved.each([&](GlobalId id) { seen.push_back(id.low); });
  });
  World from = herd_of(1, 3);
  World to;
  rules.run(from, 1);
  from.edit<Spot>(find(from, 3)).x = 9;
  migrate(from, to, schema, Shard(from, schema).roots());
  seen.clear();
  rules.run(to, 1);
  EXPECT_THAT(seen, testing::ElementsAre(3));
}

TEST_F(Distributed, TheGlobalHashIgnoresHandlesButNothingElse) {
  World backwards = herd_of(1, 0);
  for (std::uint64_t number = 9; number > 0; --number) add_cow(backwards, number);
  std::set hashes{hash_of(herd_of(1, 9))};
  EXPECT_EQ(hash_of(backwards), *hashes.begin());

  World& world = backwards;
  const auto expect_new = [&](const char* what) {
    EXPECT_TRUE(hashes.insert(hash_of(world)).second) << what;
  };
  std::swap(world.edit<Spot>(find(world, 1)), world.edit<Spot>(find(world, 3)));
  expect_new("values that changed owners");
  world.set(find(world, 1), Branded{});
  expect_new("a tag");
  const inlay::EntityList calves = inlay::children(world, find(world, 2));
  inlay::set_parent(world, calves[0], find(world, 2));
  expect_new("the order of children");
  inlay::set_parent(world, calves[0], calves[1]);
  expect_new("the shape of a tree");
  world.edit_resource<Weather>().sky = "blue";
  expect_new("a resource");
  world.send(Moo{});
  EXPECT_TRUE(hashes.contains(hash_of(world)));
}

TEST_F(Distributed, WhatLeadsOutOfATreeIsRefused) {
  World world = herd_of(1, 2);
  const std::vector<Entity> roots = Shard(world, schema).roots();
  std::string bytes = "before";
  world.edit<Herd>(roots[1]).leader = roots[0];
  EXPECT_REFUSED(Shard(world, schema).pack(roots, bytes).value(), "(id 0:2): Herd", "(id 0:1)",
                 "Store a GlobalId");
  EXPECT_EQ(bytes, "before");
  EXPECT_REFUSED(hash_of(world), "global_hash", "Store a GlobalId");
  world.remove<Herd>(roots[1]);
  world.set_resource(Herd{roots[0], {}});
  EXPECT_REFUSED(hash_of(world), "the resource Herd");
  world.remove_resource<Herd>();
  inlay::link(world, roots[0], roots[1], Trails{});
  EXPECT_REFUSED(hash_of(world), "(id 0:1) has a link of Trails");
}

TEST_F(Distributed, APackThatIsCutShortAddsNothing) {
  World from = herd_of(1, 3);
  std::string bytes;
  Shard(from, schema).pack(Shard(from, schema).roots(), bytes).value();
  World to;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(Shard(to, schema).unpack(bytes.substr(0, size))) << size;
    EXPECT_EQ(to.size(), 0U);
  }
}

TEST_F(Distributed, ACheckpointIsSharedOutAmongAnyNumberOfReaders) {
  std::vector<World> writers = two_herds(8);
  for (std::uint64_t number = 9; number <= 70'000; ++number) writers[1].spawn(GlobalId{0, number});
  write(writers);
  std::size_t total = 0;
  for (std::size_t reader = 0; reader < 4; ++reader) {
    World share;
    distributed::load_share(share, schema, folder, {reader, 4}).value();
    EXPECT_EQ(share.resource<Weather>().sky, "grey");
    EXPECT_LT(share.size(), 67'000U);
    total += share.size();
  }
  EXPECT_EQ(total, writers[0].size() + writers[1].size());
  EXPECT_REFUSED(inlay::open_save(folder, {.max_slots = 69'000}).value(), "max_slots");
}

TEST_F(Distributed, EqualCheckpointsOpenAsEqualWorldsWhoeverWroteThem) {
  std::vector<World> writers = two_herds(8);
  write(writers);
  const inlay::OpenedSave first = *inlay::open_save(folder);
  migrate(writers[1], writers[0], schema, {find(writers[1], 8), find(writers[1], 3)});
  write(writers);
  const inlay::OpenedSave second = *inlay::open_save(folder);
  const inlay::SaveOptions text{inlay::SaveFormat::json};
  EXPECT_EQ(*save_bytes(first.world, first.schema, text),
            *save_bytes(second.world, second.schema, text));
}

TEST_F(Distributed, ACheckpointReplacesTheLastOnlyOnceItIsCommitted) {
  std::vector<World> first = two_herds(4);
  std::vector<World> second = two_herds(6);
  World world;
  write(first, false);
  EXPECT_REFUSED(inlay::load(world, schema, folder).value(), "no checkpoint has been completed");
  std::ofstream(folder / "1-notes.inlay") << "someone else's";
  write(first);
  write(second, false);
  inlay::load(world, schema, folder).value();
  EXPECT_EQ(hash_of(world), hash_of(herd_of(1, 4)));
  write(second);
  inlay::load(world, schema, folder).value();
  EXPECT_EQ(hash_of(world), hash_of(herd_of(1, 6)));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 5);

  fs::remove(folder / "4-part-1-0.inlay");
  fs::copy_file(folder / "4-part-0-0.inlay", folder / "4-part-1-0.inlay");
  EXPECT_REFUSED(inlay::load(world, schema, folder).value(), "4-part-1-0.inlay",
                 "of another checkpoint");
  fs::remove(folder / "4-part-1-0.inlay");
  EXPECT_REFUSED(inlay::open_save(folder).value(), "4-part-1-0.inlay");
  EXPECT_EQ(hash_of(world), hash_of(herd_of(1, 6)));
}

TEST_F(Distributed, AnIndexThatHasLostAPartIsRefused) {
  std::vector<World> writers = two_herds(4);
  write(writers);
  inlay::OpenedSave index = *inlay::open_save(folder / "checkpoint.json");
  const inlay::Type& type = **index.schema.find("Checkpoint");
  inlay::dynamic::edit_resource(index.world, type)
      .assign(inlay::Value::Record{{"parts", inlay::Value::List{}}})
      .value();
  inlay::save(index.world, index.schema, folder / "checkpoint.json").value();
  EXPECT_REFUSED(inlay::open_save(folder).value(), "checkpoint.json is damaged");
}

TEST_F(Distributed, ACheckpointRefusesEventsThatWouldBeLost) {
  std::vector<World> writers = two_herds(3);
  inlay::Schedule rules;
  rules.add("listen", [](inlay::EventReader<Moo> moos) { moos.skip(); });
  rules.add("low", [](inlay::EventWriter<Moo> moos) { moos.send({}); }).once();
  rules.run(writers[1], 1);
  EXPECT_REFUSED(write(writers), "main/listen has not read all of events<Moo>");
  rules.run(writers[1], 1);
  write(writers);
}

TEST_F(Distributed, TheCheckpointOfFormatVersionOneOpens) {
  const fs::path committed = TESTS_FOLDER "io/files/herd-1";
  World world;
  inlay::load(world, schema, committed).value();
  EXPECT_EQ(hash_of(world), hash_of(herd_of(1, 6)));
  const inlay::OpenedSave opened = *inlay::open_save(committed);
  EXPECT_EQ(global_hash(opened.world, opened.schema), hash_of(world));
}

}  // namespace
}  // namespace herding
