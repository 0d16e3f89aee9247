#include <gmock/gmock.h>
#include <inlay/history.hpp>
#include <inlay/schedule.hpp>

#include <cstring>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

std::uint64_t hash_of(const World& world) { return inlay::hash(world, town::schema()); }

TEST(Hasher, IsRefusedInsideASystemsLoopThatWrites) {
  struct Counter {
    int count;
  };
  inlay::Schema schema;
  schema.add<Counter>("Counter");
  World world;
  world.spawn_many(200, Counter{});
  inlay::Hasher hasher(world, schema);
  inlay::Schedule schedule;
  schedule.add("count",
               [&](const World&, inlay::Query<Counter> writer, inlay::Query<const Counter> reader) {
                 EXPECT_REFUSED(writer.each([&](Counter&) { static_cast<void>(hasher.hash()); }),
                                "inside a loop");
                 reader.each([&](const Counter&) { static_cast<void>(hasher.hash()); });
                 writer.each([](Counter& counter) { ++counter.count; });
               });
  schedule.run(world, 1);
  EXPECT_EQ(hasher.hash(), inlay::hash(world, schema));
}

TEST(Hash, IsPinnedAndTheSameWithoutTheGamesTypes) {
  const World world = town::make_world(60);
  EXPECT_EQ(inlay::hash_text(hash_of(world)), "cf87b5d5300e8dfc")
      << "Recordings hold hashes, so this may not change.";
  const inlay::OpenedSave opened =
      *inlay::open_save_bytes(*inlay::save_bytes(world, town::schema()));
  EXPECT_EQ(inlay::hash(opened.world, opened.schema), hash_of(world));
}

TEST(Hash, SeesAllThatShapesTheFutureAndSoDoesDiff) {
  const std::pair<void (*)(World&, Entity), const char*> changes[] = {
      {[](World& w, Entity e) { w.edit<game::Everything>(e).position.x = 0; },
       "entity 0v1: Everything.position.x: -0.0 -> 0"},
      {[](World& w, Entity e) { w.edit<game::Everything>(e).queue.push_back(5); },
       "Everything.queue[3]: absent -> 5"},
      {[](World& w, Entity e) { w.remove<Frozen>(e); }, "Frozen: {} -> absent"},
      {[](World& w, Entity e) { w.set_name(e, "major"); },
       R"(inlay::Name.text: "mayor" -> "major")"},
      {[](World& w, Entity e) { w.disable(e); }, "inlay::Disabled"},
      {[](World& w, Entity e) { inlay::link<Targets>(w, e, e); }, "links<Targets>"},
      {[](World& w, Entity) { w.destroy(w.spawn(Frozen{})); }, "unused -> "},
      {[](World& w, Entity) { ++w.edit_resource<inlay::Time>().tick; },
       "resource inlay::Time.tick: 9 -> 10"},
      {[](World& w, Entity) { w.send(town::Rumour{}); }, "resource events<Rumour>"},
      {[](World& w, Entity) { w.touch<town::Citizen>(w.query<town::Citizen>().entities()[0]); },
       "mark<Citizen"},
  };
  const World plain = town::make_world(9);
  for (const auto& [change, expected] : changes) {
    World world = town::make_world(9);
    inlay::Hasher hasher(world, town::schema());
    EXPECT_EQ(hasher.hash(), hash_of(plain));
    EXPECT_TRUE(inlay::diff(plain, world, town::schema())->empty());
    change(world, world.find("mayor"));
    EXPECT_NE(hash_of(world), hash_of(plain)) << expected;
    EXPECT_EQ(hasher.hash(), hash_of(world)) << expected;
    EXPECT_THAT(to_string(inlay::diff(plain, world, town::schema())->at(0)),
                testing::HasSubstr(expected));
  }
}

TEST(Diff, CanBeNarrowedToATypeOrAnEntity) {
  World worlds[2];
  Entity second;
  for (int i = 0; i < 2; ++i) {
    const Position place{static_cast<float>(i), 0};
    worlds[i].spawn(place, Health{i});
    second = worlds[i].spawn(place, Health{i});
    worlds[i].set_resource(town::Gate{i});
  }
  worlds[1].spawn(Frozen{});
  const auto found = [&](const inlay::DiffOptions& options) {
    std::vector<std::string> places;
    const inlay::Differences all = *inlay::diff(worlds[0], worlds[1], town::schema(), options);
    for (const inlay::Difference& each : all)
      places.push_back(to_string(each.entity) + ' ' + each.path);
    return places;
  };
  using testing::ElementsAre;
  EXPECT_THAT(found({.type = "Position"}), ElementsAre("0v1 Position.x", "1v1 Position.x"));
  EXPECT_THAT(found({.type = "Gate"}), ElementsAre("null Gate.arrivals"));
  EXPECT_THAT(found({.type = "Frozen"}), ElementsAre("64v1 "));
  EXPECT_THAT(found({.entity = second}), ElementsAre("1v1 Life.points", "1v1 Position.x"));
  EXPECT_THAT(found({.type = "Life", .entity = second}), ElementsAre("1v1 Life.points"));
}

TEST(Hash, TellsKindsApart) {
  World worlds[2];
  worlds[0].spawn(Position{}, Frozen{});
  worlds[1].set(worlds[1].spawn(Position{}), Frozen{});
  EXPECT_NE(hash_of(worlds[0]), hash_of(worlds[1]));
  EXPECT_EQ(
      to_string(inlay::diff(worlds[0].snapshot(), worlds[1].snapshot(), town::schema())->at(0)),
      "entity 0v1: 0v1 alive (Frozen, Position) -> 0v1 alive (Position)");
}

TEST(Hash, IgnoresPaddingTransientsAndWatchers) {
  World worlds[2];
  for (int i = 0; i < 2; ++i) {
    World& world = worlds[i];
    if (i == 1) world.reserve<Velocity>(9000);
    const Entity entity =
        i == 0 ? world.spawn(town::Citizen{}) : world.spawn(town::Citizen{}, Mesh{});
    std::memset(reinterpret_cast<char*>(&world.edit<town::Citizen>(entity)) + 1, i, 3);
  }
  inlay::Tracker<town::Citizen> tracker(worlds[1]);
  EXPECT_EQ(tracker.update().added.size(), 1U);
  const inlay::EventTap<town::Rumour> tap(worlds[1]);
  EXPECT_EQ(hash_of(worlds[0]), hash_of(worlds[1]));
  worlds[0].set_resource(Score{});
  EXPECT_REFUSED(hash_of(worlds[0]), "hash", "Score", "not in the schema");
}

TEST(Hash, ByTypeShowsWhichChanged) {
  World world = town::make_world(5);
  inlay::Hasher hasher(world, town::schema());
  auto before = hasher.by_type();
  ++world.edit<Health>(world.find("mayor")).points;
  std::erase_if(before, [after = hasher.by_type()](const auto& entry) {
    return after.at(entry.first) == entry.second;
  });
  EXPECT_THAT(before, testing::ElementsAre(testing::Key("Life")));
}

}  // namespace
