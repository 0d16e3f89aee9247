// The cells of optionals and bitsets, and the advice for a wrong one.

#include <gtest/gtest.h>
#include <inlay/sql.hpp>

#include <bitset>
#include <chrono>

#include "io/town.hpp"
#include "sql/answers.hpp"
#include "support/expect_error.hpp"

namespace {

struct Spot {
  int x = 0;
  int y = 0;
};
struct Errand {
  std::optional<Spot> goal = Spot{1, 2};
  std::optional<std::vector<int>> stops;
  std::optional<std::optional<int>> limit;
  std::optional<inlay::Entity> escort;
};
struct Keyring {
  std::bitset<8> keys{0b110};
  std::optional<std::bitset<4>> spare;
  Spot v;
  std::chrono::milliseconds wait{};
  std::chrono::duration<float, std::ratio<1, 60>> frames{};
};

class SqlCells : public testing::Test {
 protected:
  SqlCells() { schema.add<Errand, Keyring>(); }

  inlay::Result<inlay::SqlRows> run(const std::string& statement) {
    return inlay::Sql(world, schema).run(statement);
  }
  std::string ask(const std::string& statement) { return answer_of(run(statement).value()); }

  static constexpr const char* errands = "SELECT goal, stops, \"limit\", escort FROM Errand";
  static constexpr const char* empty_then_held =
      R"(NULL,NULL,NULL,NULL;{"x": 0, "y": 0},[],[null],[null])";

  inlay::Schema schema;
  inlay::World world;
  inlay::Entity empty = world.spawn(Errand{{}, {}, {}, {}});
  inlay::Entity held = world.spawn(Errand{
      Spot{}, std::vector<int>{}, std::make_optional(std::optional<int>()), inlay::Entity{}});
  inlay::Entity keeper = world.spawn(Keyring{});
};

TEST_F(SqlCells, AnEmptyOptionalOfAnyTypeIsNull) {
  EXPECT_EQ(ask(errands), empty_then_held);
  EXPECT_EQ(ask("SELECT count(*) FROM Errand WHERE goal IS NOT NULL"), "1");
  const std::string before = town::text_of(world, schema);
  ask("UPDATE Errand SET goal = goal, stops = stops, \"limit\" = \"limit\", escort = escort");
  EXPECT_EQ(town::text_of(world, schema), before);
  EXPECT_EQ(ask("UPDATE Errand SET goal = NULL, stops = 'null' RETURNING goal, stops"),
            "NULL,NULL;NULL,NULL");
  EXPECT_FALSE(world.get<Errand>(held).goal || world.get<Errand>(held).stops);
}

TEST_F(SqlCells, InsertingNullEmptiesAnOptionalAndLeavingItOutGivesItsDefault) {
  EXPECT_EQ(
      ask("INSERT INTO Errand (entity, goal) SELECT entity, NULL FROM Keyring RETURNING goal"),
      "NULL");
  EXPECT_EQ(ask("REPLACE INTO Errand (entity) SELECT entity FROM Keyring RETURNING "
                "json_extract(goal, '$.y')"),
            "2");
}

TEST_F(SqlCells, AFileHasNullForAnEmptyOptionalAndMayHaveTheOlderText) {
  const Folder folder;
  const std::filesystem::path path = folder / "errands.sqlite";
  inlay::export_sqlite(world, schema, path).value();
  EXPECT_EQ(answer_of_file(path, errands), empty_then_held);
  for (const char* edit : {"",
                           "UPDATE Errand SET goal = 'null', stops = 'null', \"limit\" = 'null', "
                           "escort = 'null' WHERE goal IS NULL"}) {
    EXPECT_EQ(answer_of_file(path, edit), "");
    inlay::World loaded;
    inlay::import_sqlite(loaded, schema, path).value();
    EXPECT_EQ(town::text_of(loaded, schema), town::text_of(world, schema)) << edit;
  }
}

TEST_F(SqlCells, ABitsetRefusesANumber) {
  for (const std::string change : {"keys = 10", "keys = keys | 8", "keys = 1.0", "spare = 1"}) {
    EXPECT_FAILS(run("UPDATE Keyring SET " + change), "Keyring.", "binary digits", "substr");
  }
  EXPECT_EQ(ask("SELECT substr(keys, -1 - 2, 1) = '1', substr(keys, -1 - 3, 1) = '1' FROM Keyring"),
            "1,0");
  ask("UPDATE Keyring SET keys = substr(keys, 1, length(keys) - 1 - 3) || '1' || substr(keys, "
      "length(keys) + 1 - 3), spare = '10'");
  EXPECT_EQ(world.get<Keyring>(keeper).keys, 0b1110);
  EXPECT_EQ(world.get<Keyring>(keeper).spare, std::bitset<4>(2));
}

TEST_F(SqlCells, AStructThatIsNamedAsAColumnSuggestsItsFirstField) {
  EXPECT_FAILS(run("SELECT V FROM keyring"), "Did you mean \"v_x\"?");
  EXPECT_FAILS(run("SELECT wai FROM Keyring"), "Did you mean \"wait\"?");
}

TEST_F(SqlCells, ABadDurationNamesItsUnit) {
  EXPECT_FAILS(run("UPDATE Keyring SET wait = '2s'"), "a whole number of milliseconds");
  EXPECT_FAILS(run("UPDATE Keyring SET frames = '2s'"), "a number of units of 1/60 s");
}

TEST_F(SqlCells, ImportingAnotherKindOfSaveAdvisesLoad) {
  const Folder folder;
  for (const char* name : {"a.inlay", "a.json"}) {
    inlay::save(world, schema, folder / name).value();
    EXPECT_FAILS(inlay::import_sqlite(world, schema, folder / name), "call load");
  }
}

}  // namespace
