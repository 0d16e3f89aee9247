#include <gmock/gmock.h>
#include <inlay/sql.hpp>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;

class Querying : public testing::Test {
 protected:
  /// Cells are joined by commas, and rows by semicolons.
  std::string ask(const std::string& statement, const std::vector<inlay::Value>& parameters = {}) {
    std::string text;
    const inlay::SqlRows result = *sql.run(statement, parameters);
    for (const auto& row : result.rows) {
      for (const inlay::Value& cell : row) {
        text += cell.get_if<std::string>() != nullptr ? cell.as<std::string>()
                : cell.is_null()                      ? "NULL"
                                                      : to_string(cell);
        text += &cell != &row.back() ? "," : &row != &result.rows.back() ? ";" : "";
      }
    }
    return text;
  }

  void expect_no_change(const std::string& statement, const std::string& cause) {
    const std::string before = town::text_of(world);
    EXPECT_FAILS(sql.run(statement), cause);
    EXPECT_EQ(town::text_of(world), before);
  }

  inlay::World world;
  Entity ann = world.build("Ann").with(Health{10}).with(Position{0.1F, 2}).spawn();
  Entity bob = world.build("Bob").with(Health{20}).with<Frozen>().spawn();
  Entity cat = world.spawn(Position{5, 6});
  inlay::Sql sql{world, town::schema()};
};

TEST_F(Querying, SeesTheLiveWorldAndItsCatalogue) {
  EXPECT_EQ(ask("SELECT name, points, x FROM entities e JOIN life l ON l.entity = e.id LEFT JOIN "
                "Position USING (entity)"),
            "Ann,10,0.1;Bob,20,NULL");
  world.edit<Health>(bob).points = 21;
  world.disable(bob);
  EXPECT_EQ(
      ask("SELECT points, disabled FROM Life JOIN entities ON id = entity WHERE name = ?", {"Bob"}),
      "21,1");
  EXPECT_EQ(ask("SELECT handle(entity) FROM Position WHERE x = 0.1"), to_string(ann));
  EXPECT_EQ(ask("SELECT y FROM Position WHERE entity = entity(?)", {to_string(cat)}), "6");
  EXPECT_EQ(ask("SELECT c.name, description, \"table\" FROM entity_components JOIN components c ON "
                "id = component "
                "WHERE entity = ? ORDER BY 1",
                {bob}),
            "Frozen,,Frozen;Life,Dead at zero.,Life");
  EXPECT_EQ(ask("SELECT count(*) FROM entity_components WHERE component = (SELECT id FROM "
                "components WHERE name = 'Position')"),
            "2");
  EXPECT_EQ(ask("SELECT name FROM pragma_table_info('Position')"), "entity;x;y");
  world.destroy(ann);
  world.spawn(Health{1}, Position{});
  EXPECT_EQ(ask("SELECT count(*) FROM Life WHERE entity = ?", {ann}), "0");
}

TEST_F(Querying, JoinsOnEntityByLookingUp) {
  world.spawn_many(500, Health{}, Position{});
  const std::string plan =
      ask("EXPLAIN QUERY PLAN SELECT * FROM Life JOIN Position USING (entity) JOIN entities ON id "
          "= Life.entity");
  EXPECT_THAT(plan, testing::MatchesRegex(".*INDEX 0:.*INDEX 1:.*INDEX 1:.*"));
}

TEST_F(Querying, GivesEveryKindOfFieldACellThatCanBeWrittenBack) {
  world.set(ann, town::awkward(bob));
  EXPECT_EQ(ask("SELECT open, high, mass, ore, position_y, json_extract(held, '$.name'), pairs, "
                "owner = ? FROM Everything",
                {bob}),
            "1,18446744073709551615,nan:fff8000000000123,slag,0.1,torch,8,1");
  std::string columns =
      ask("SELECT group_concat(name) FROM pragma_table_info('Everything') WHERE cid > 0");
  ask("INSERT INTO Everything SELECT ?, " + columns + " FROM Everything", {cat});
  EXPECT_EQ(*inlay::property(world, town::schema(), cat, "Everything")->text(),
            *inlay::property(world, town::schema(), ann, "Everything")->text());
  expect_no_change("UPDATE Everything SET pairs = 3", "not a valid Even");
  expect_no_change("UPDATE Everything SET queue = '[1, true]'", "Everything.queue[1]");
  expect_no_change("UPDATE Everything SET ore = 'golf'", "gold");
}

TEST_F(Querying, WritesAsTheWorldsOwnCallsWould) {
  std::string heard;
  world.on_add<Health>([&](inlay::World& same, Entity entity) {
    heard += "add " + std::to_string(same.get<Health>(entity).points);
  });
  world.on_change<Health>([&](inlay::World&, Entity) { heard += "change "; });
  const inlay::Snapshot before = world.snapshot();
  EXPECT_EQ(sql.run("UPDATE Life SET points = points + (SELECT sum(points) FROM Life)")->changed,
            2U);
  ask("INSERT INTO Life VALUES (?, 7)", {cat});
  EXPECT_EQ(ask("SELECT points FROM Life"), "40;50;7");
  EXPECT_EQ(heard, "change change add 7");
  ask("INSERT OR IGNORE INTO Life VALUES (?, 8)", {cat});
  ask("INSERT OR REPLACE INTO Life VALUES (?, 9)", {ann});
  ask("DELETE FROM Life WHERE points = 50");
  EXPECT_EQ(ask("SELECT points FROM Life"), "9;7");

  const std::string name = "'); DROP TABLE Life; --";
  const Entity born =
      sql.run("INSERT INTO entities (name, parent) VALUES (?, ?)", {name, ann})->spawned.at(0);
  ask("INSERT INTO Position (entity, y) VALUES (last_insert_rowid(), 3)");
  ask("INSERT INTO entity_components SELECT ?, id FROM components WHERE name = 'Frozen'", {born});
  EXPECT_EQ(world.name(born), name);
  EXPECT_EQ(world.get<Position>(born), (Position{0, 3}));
  EXPECT_TRUE(world.has<Frozen>(born));
  ask("DELETE FROM entities WHERE name = 'Ann'");
  EXPECT_FALSE(world.alive(born));

  ask("INSERT INTO resources VALUES ('Gate', '{\"arrivals\": 2}')");
  ask("UPDATE resources SET value = json_set(value, '$.arrivals', 5) WHERE name = 'Gate'");
  EXPECT_EQ(world.resource<town::Gate>().arrivals, 5);
  world.restore(before);
  EXPECT_EQ(ask("SELECT points FROM Life"), "10;20");
}

TEST_F(Querying, WritesAllOrNothing) {
  expect_no_change("UPDATE Life SET points = points * 200000000", "Life.points");
  expect_no_change("UPDATE OR FAIL Life SET points = iif(points = 10, 1, NULL)", "Life.points");
  expect_no_change("UPDATE Life SET entity = 5", "cannot be set");
  expect_no_change("INSERT INTO Frozen SELECT id FROM entities", "already has Frozen");
  expect_no_change("INSERT INTO Life VALUES (entity('900v1'), 1)", "900v1");
  expect_no_change("UPDATE entities SET name = 'x', parent = (SELECT min(id) FROM entities)",
                   "own ancestor");
  expect_no_change("DELETE FROM components", "only be read");
  expect_no_change("DELETE FROM Life; DELETE FROM Position", "more than one statement");

  // Each move alone would make a cycle.
  inlay::set_parent(world, bob, ann);
  ask("UPDATE entities SET parent = iif(id = ?1, ?2, NULL) WHERE id IN (?1, ?2)", {ann, bob});
  EXPECT_EQ(inlay::parent(world, ann), bob);
}

TEST_F(Querying, HasRelationsAsTables) {
  ask("INSERT INTO Likes (source, target, why) SELECT ?, id, 'all' FROM entities", {ann});
  inlay::link(world, bob, cat, Likes{"fur"});
  EXPECT_EQ(ask("SELECT name, why FROM Likes JOIN entities ON id = source WHERE target = ?", {cat}),
            "Ann,all;Bob,fur");
  expect_no_change("INSERT INTO Likes (source, target) SELECT source, target FROM Likes",
                   "already has");
  expect_no_change("INSERT INTO Targets (source, target) SELECT source, target FROM Likes",
                   "already has");
  ask("UPDATE Likes SET target = ? WHERE why = 'fur'", {ann});
  ask("DELETE FROM Likes WHERE source = ?1 AND target <> ?2", {ann, cat});
  ask("UPDATE Likes SET why = 'purr' WHERE source = ?", {ann});
  EXPECT_EQ(inlay::find_link<Likes>(world, bob, ann)->why, "fur");
  EXPECT_EQ(inlay::find_link<Likes>(world, ann, cat)->why, "purr");
  EXPECT_EQ(ask("SELECT count(*) FROM Likes"), "2");
}

TEST_F(Querying, KeepsToItsLimitsAndReachesNoFile) {
  const std::string endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";
  EXPECT_FAILS(sql.run(endless + "SELECT max(i) FROM n", {}, {.max_seconds = 0.01}), "time limit");
  EXPECT_FAILS(sql.run(endless + "SELECT i FROM n", {}, {.max_bytes = 10'000}), "max_bytes");
  EXPECT_FAILS(
      sql.run(endless + "INSERT INTO entities (name) SELECT i FROM n", {}, {.max_bytes = 10'000}),
      "max_bytes");
  EXPECT_FAILS(
      sql.run(endless + "SELECT randomblob(100000) FROM n ORDER BY -i", {}, {.max_bytes = 1 << 20}),
      "its work", "max_bytes");
  EXPECT_FAILS(sql.run("SELECT length(randomblob(1000000))", {}, {.max_seconds = 1e-9}),
               "time limit");
  EXPECT_TRUE(sql.run(endless + "SELECT i FROM n", {}, {.max_rows = 3})->truncated);
  EXPECT_EQ(world.size(), 3U);

  const Folder folder;
  const std::string file = "'" + (folder / "out.db").string() + "'";
  for (const std::string& statement :
       {"ATTACH " + file + " AS a", "VACUUM INTO " + file, "SELECT load_extension(" + file + ")",
        std::string("DROP TABLE Life"), std::string("BEGIN"),
        std::string("PRAGMA writable_schema = 1")}) {
    EXPECT_FALSE(sql.run(statement)) << statement;
  }
  EXPECT_FALSE(exists(folder / "out.db"));
  EXPECT_FAILS(inlay::Sql(std::as_const(world), town::schema()).run("DELETE FROM Life"),
               "only be read");
  EXPECT_FAILS(sql.run("SELECT * FROM Lief"), "Lief", "Life");
  EXPECT_FAILS(sql.run("SELECT \"pionts\" FROM Life"), "pionts", "points");
  EXPECT_FAILS(sql.run("SELECT ?"), "1 parameters");
}

TEST(SqlNames, StayApartFromEachOtherAndFromKeywords) {
  inlay::Schema schema;
  inlay::World world;
  inlay::Sql sql(world, schema);
  EXPECT_TRUE(sql.run("SELECT * FROM entities")->rows.empty());
  for (const char* name : {"Order", "order", "Entities", "sqlite_master"}) {
    schema.define(name, {{"entity", "i32"}, {"select", "i32"}, {"SELECT", "optional<f32>"}})
        .value();
    inlay::add_component(world, schema, world.spawn(), name).value();
  }
  for (const inlay::SqlRows tables = *sql.run("SELECT \"table\" FROM components");
       const auto& row : tables.rows) {
    const inlay::SqlRows rows =
        *sql.run("SELECT * FROM " + inlay::Sql::quote_name(row[0].as<std::string>()));
    EXPECT_THAT(rows.columns, testing::ElementsAre("entity", "entity_2", "select", "SELECT_2"));
    EXPECT_EQ(rows.rows.size(), 1U);
  }
}

}  // namespace
