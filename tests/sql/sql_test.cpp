#include <gmock/gmock.h>
#include <inlay/sql.hpp>

#include "io/town.hpp"
#include "sql/answers.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;

class Querying : public testing::Test {
 protected:
  std::string ask(const std::string& statement, const std::vector<inlay::Value>& parameters = {}) {
    return answer_of(*sql.run(statement, parameters));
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

TEST_F(Querying, SeesTheLiveWorldAndItsCatalog) {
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
  EXPECT_EQ(sql.run("INSERT OR IGNORE INTO Likes (source, target) SELECT source, target FROM Likes")
                ->changed,
            0U);
  ask("UPDATE Likes SET target = ? WHERE why = 'fur'", {ann});
  ask("DELETE FROM Likes WHERE source = ?1 AND target <> ?2", {ann, cat});
  ask("UPDATE Likes SET why = 'purr' WHERE source = ?", {ann});
  EXPECT_EQ(inlay::find_link<Likes>(world, bob, ann)->why, "fur");
  EXPECT_EQ(inlay::find_link<Likes>(world, ann, cat)->why, "purr");
  EXPECT_EQ(ask("SELECT count(*) FROM Likes"), "2");
}

TEST_F(Querying, ReturnsTheHandlesOfNewEntities) {
  world.on_spawn([nested = false](inlay::World& same, Entity) mutable {
    if (std::exchange(nested, true)) return;
    same.spawn();
    nested = false;
  });
  const inlay::SqlRows made = *sql.run(
      "INSERT INTO entities (name, parent) VALUES ('a', ?1), (7, ?1) RETURNING *, handle(id) AS h",
      {ann});
  EXPECT_THAT(made.columns,
              testing::ElementsAre("id", "name", "parent", "next_sibling", "disabled", "h"));
  EXPECT_EQ(answer_of(made), ask("SELECT *, handle(id) FROM entities WHERE parent = ?", {ann}));
  EXPECT_EQ(made.rows.at(1).at(5), to_string(made.spawned.at(1)));
  EXPECT_EQ(made.changed, 2U);

  const inlay::SqlRows first = *sql.run(
      "INSERT INTO entities (name) VALUES ('b'), ('c') RETURNING name", {}, {.max_rows = 1});
  EXPECT_TRUE(first.truncated);
  EXPECT_EQ(answer_of(first), "b");
  EXPECT_TRUE(world.find("c"));
}

TEST_F(Querying, ReturnsRowsAsTheyAreStored) {
  EXPECT_EQ(ask("INSERT OR IGNORE INTO Position (entity, y) SELECT handle(id), '1.5' FROM entities "
                "RETURNING entity = ?, x, y",
                {bob}),
            "1,0,1.5");
  EXPECT_EQ(
      ask("UPDATE Life SET points = points + ? WHERE points > :low RETURNING Life.points, ?, :low, "
          "(SELECT name FROM entities WHERE id = entity); -- done",
          {1, 15, "x"}),
      "21,x,15,Bob");
  EXPECT_EQ(
      ask("INSERT INTO Likes (source, target) VALUES (?1, ?2), (?1, ?3) RETURNING source_place",
          {ann, bob, cat}),
      "0;1");
  EXPECT_EQ(
      ask("UPDATE Likes SET target = source WHERE target = ? RETURNING source = target", {bob}),
      "1");
  EXPECT_EQ(ask("INSERT INTO resources (name) VALUES ('Gate') RETURNING value ->> 'arrivals'"),
            "1");
  EXPECT_EQ(ask("INSERT INTO entity_components SELECT ?, id FROM components WHERE name = 'Life' "
                "RETURNING handle(entity)",
                {cat}),
            to_string(cat));
  EXPECT_EQ(ask("DELETE FROM entities WHERE name IS NOT NULL RETURNING name"), "Ann;Bob");
  EXPECT_EQ(ask("DELETE FROM Frozen RETURNING *"), "");

  world.on_change<Health>([](inlay::World& same, Entity entity) { same.destroy(entity); });
  EXPECT_EQ(ask("UPDATE Life SET points = 0 RETURNING points"), "");
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Querying, FindsReturningOnlyWhereItIsAKeyword) {
  EXPECT_EQ(ask("UPDATE entities /* returning 1 */ SET name = 'it''s returning ;' || :returning -- "
                "returning\n"
                "WHERE id = ?2returning(name) AS [returning] /* to the end",
                {"!", ann}),
            "it's returning ;!");
  EXPECT_EQ(ask("WITH a(i) AS (SELECT (?)), b AS (SELECT ? AS j) UPDATE Life SET points = ? WHERE "
                "points = 10 "
                "RETURNING (SELECT i FROM a), (SELECT j FROM b), points, ?",
                {1, 2, 3, 4}),
            "1,2,3,4");
  expect_no_change("SELECT 1 RETURNING 2", "syntax error");
  expect_no_change("DELETE FROM Life RETURNING 1; DELETE FROM Frozen", "more than one");
}

TEST_F(Querying, ChangesNothingIfReturningFails) {
  expect_no_change("DELETE FROM Life RETURNING pionts", "points");
  expect_no_change("DELETE FROM Life RETURNING count(*)", "aggregate");
  expect_no_change("DELETE FROM Life RETURNING 1 UNION SELECT 2", "syntax error");
  expect_no_change("DELETE FROM Life RETURNING (SELECT y FROM Position WHERE x MATCH 0)", "MATCH");
  expect_no_change("UPDATE entities SET name = '{' RETURNING json(name)", "JSON");
  expect_no_change("INSERT INTO entities DEFAULT VALUES RETURNING json('{' || id)", "JSON");
}

TEST_F(Querying, KeepsTheLastSpawnedHandleAsTheLastRowid) {
  const Entity born = sql.run("INSERT INTO entities (name) VALUES ('new')")->spawned.at(0);
  expect_no_change("INSERT INTO Frozen SELECT id FROM entities", "already has");
  ask("INSERT INTO entity_components SELECT last_insert_rowid(), id FROM components WHERE name IN "
      "('Life', 'Frozen')");
  EXPECT_TRUE(world.has<Health>(born) && world.has<Frozen>(born));
  EXPECT_EQ(ask("SELECT name FROM entities WHERE rowid = last_insert_rowid()"), "new");
}

TEST_F(Querying, ShowsHandlesInJsonAsIntegersOnRequestAndReadsBoth) {
  using game::Tree;
  world.set(ann, Tree{{Tree{{}, bob}, Tree{}}, cat});
  const std::string owners = "SELECT json_extract(value, '$.owner') FROM Tree, json_each(branches)";
  EXPECT_EQ(answer_of(*sql.run(owners, {}, {.integer_handles = true})),
            std::to_string(bob.bits()) + ";NULL");
  EXPECT_EQ(ask(owners), to_string(bob) + ";NULL");

  sql.run("UPDATE Tree SET branches = json_set(branches, '$[1].owner', owner)").value();
  EXPECT_EQ(world.get<Tree>(ann).branches[0].owner, bob);
  EXPECT_EQ(world.get<Tree>(ann).branches[1].owner, cat);
  expect_no_change("UPDATE Tree SET branches = json_set(branches, '$[1].owner', 5)", "owner");
}

TEST_F(Querying, StopsOnRequestAndChangesNothing) {
  static_assert(inlay::SqlOptions{}.should_stop == nullptr, "programs have constexpr options");
  int asked = 0;
  const std::function<bool()> fifth_time = [&] { return ++asked == 5; };
  EXPECT_FAILS(sql.run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                       "INSERT INTO entities (name) SELECT i FROM n",
                       {}, {.should_stop = &fifth_time}),
               "stopped on request");
  EXPECT_EQ(asked, 5);
  EXPECT_EQ(world.size(), 3U);
  EXPECT_EQ(sql.run("SELECT count(*) FROM entities")->rows[0][0], 3);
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

struct Quota {
  std::optional<int> limit = 5;
};

struct Scaled {
  explicit Scaled(int amount) : points(amount) {}
  int points;
  float scale = 1.5F;
};

TEST(SqlInsert, GivesNoFieldAValueThatWasNeitherAskedForNorItsDefault) {
  inlay::Schema types;
  types.add<Quota>();
  types.add<Scaled>("Scaled").field("points", &Scaled::points).field("scale", &Scaled::scale);
  inlay::World few;
  const inlay::Entity given = few.spawn();
  const inlay::Entity left_out = few.spawn();
  inlay::Sql on_few(few, types);
  on_few.run("INSERT INTO Quota VALUES (?, NULL)", {given}).value();
  on_few.run("INSERT INTO Quota (entity) VALUES (?)", {left_out}).value();
  EXPECT_FALSE(few.get<Quota>(given).limit);
  EXPECT_EQ(few.get<Quota>(left_out).limit, 5);

  EXPECT_REFUSED(on_few.run("INSERT INTO Scaled (entity, points) VALUES (?, 3)", {given}).value(),
                 "Scaled.scale", "no default constructor");
  on_few.run("INSERT INTO Scaled VALUES (?, 3, 2)", {given}).value();
  EXPECT_EQ(few.get<Scaled>(given).scale, 2);
}

}  // namespace
