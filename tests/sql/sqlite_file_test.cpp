#include <sqlite3.h>
#include <inlay/sql.hpp>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace {

using OtherProgram = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;

/// As any other program would. The file stays open for as long as the result is kept.
OtherProgram edit(const std::filesystem::path& path, const char* statements) {
  sqlite3* database = nullptr;
  sqlite3_open(path.string().c_str(), &database);
  EXPECT_EQ(sqlite3_exec(database, statements, nullptr, nullptr, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  return {database, &sqlite3_close};
}

TEST(SqliteFiles, HoldAWorldExactly) {
  const Folder folder;
  for (const int ticks : {0, 13, 200}) {
    const inlay::World world = town::make_world(ticks);
    inlay::export_sqlite(world, town::schema(), folder / "town.sqlite").value();
    const inlay::OpenedSave opened = *inlay::open_sqlite(folder / "town.sqlite");
    inlay::export_sqlite(opened.world, opened.schema, folder / "again.sqlite").value();
    for (const char* name : {"town.sqlite", "again.sqlite"}) {
      inlay::World copy;
      inlay::import_sqlite(copy, town::schema(), folder / name).value();
      EXPECT_EQ(town::text_of(copy), town::text_of(world)) << name;
    }
  }
}

TEST(SqliteFiles, AreNotReplacedUnderAnotherProgramsJournal) {
  const Folder folder;
  const auto path = folder / "open.sqlite";
  inlay::World world;
  const Entities all = spawn_numbered(world, 3);
  inlay::export_sqlite(world, town::schema(), path).value();
  sqlite3* other = nullptr;
  sqlite3_open(path.string().c_str(), &other);
  sqlite3_exec(other, "PRAGMA journal_mode = WAL; UPDATE Life SET points = 777", nullptr, nullptr,
               nullptr);
  EXPECT_FAILS(inlay::export_sqlite(world, town::schema(), path), "open.sqlite-wal");
  sqlite3_close(other);
  inlay::import_sqlite(world, town::schema(), path).value();
  EXPECT_EQ(world.get<Health>(all[0]).points, 777);
  EXPECT_TRUE(inlay::export_sqlite(world, town::schema(), path));
}

class SharedSqliteFile : public testing::Test {
 protected:
  SharedSqliteFile() { write().value(); }

  inlay::Result<void> write() { return inlay::export_sqlite(world, town::schema(), path); }
  inlay::Result<void> read() { return inlay::import_sqlite(world, town::schema(), path); }

  Folder folder;
  std::filesystem::path path = folder / "shared.sqlite";
  inlay::World world;
  inlay::Entity hero = world.spawn(Health{1});
};

TEST_F(SharedSqliteFile, IsNotReplacedWhileOpenWithAnEmptyLog) {
  OtherProgram other = edit(path, "PRAGMA journal_mode = WAL; SELECT * FROM Life");
  ASSERT_EQ(file_size(folder / "shared.sqlite-wal"), 0U);
  world.edit<Health>(hero).points = 2;
  EXPECT_FAILS(write(), "shared.sqlite", "open in WAL mode");
  sqlite3_exec(other.get(), "UPDATE Life SET points = points + 10", nullptr, nullptr, nullptr);
  other.reset();
  read().value();
  EXPECT_EQ(world.get<Health>(hero).points, 11);
}

TEST_F(SharedSqliteFile, IsReplacedOnceNobodyUsesItsLog) {
  edit(path, "PRAGMA journal_mode = WAL");
  // A reader leaves an empty log behind.
  read().value();
  world.edit<Health>(hero).points = 2;
  write().value();
  EXPECT_FALSE(exists(folder / "shared.sqlite-wal") || exists(folder / "shared.sqlite-shm"));
  read().value();
  EXPECT_EQ(world.get<Health>(hero).points, 2);
}

TEST_F(SharedSqliteFile, IsNotMadeBesideALogThatMayBeInUse) {
  remove(path);
  folder.write("shared.sqlite-shm", "");
  EXPECT_FAILS(write(), "shared.sqlite-shm");
  remove(folder / "shared.sqlite-shm");
  folder.write("shared.sqlite", "no database");
  EXPECT_FAILS(read(), "not an SQLite file");
  EXPECT_TRUE(write());
}

TEST_F(SharedSqliteFile, SaysThatItIsLocked) {
  OtherProgram other = edit(path, "BEGIN EXCLUSIVE");
  EXPECT_FAILS(read(), "shared.sqlite: another program has locked it");
  EXPECT_FAILS(write(), "has locked it");
  other.reset();
  other = edit(path, "BEGIN IMMEDIATE");
  EXPECT_TRUE(read());
  EXPECT_FAILS(write(), "has locked it");
}

TEST_F(SharedSqliteFile, IsReadWithWhatItsLogHolds) {
  const OtherProgram other =
      edit(path, "PRAGMA journal_mode = WAL; UPDATE entities SET name = hex(zeroblob(200000))");
  read().value();
  EXPECT_EQ(world.name(hero).size(), 400'000U);
}

TEST(SqliteFiles, OfFormatVersionOneStillOpen) {
  inlay::World world;
  inlay::import_sqlite(world, town::schema(), TESTS_FOLDER "io/files/town-1.sqlite").value();
  EXPECT_EQ(town::text_of(world), town::text_of(town::make_world(60)));
}

TEST(SqliteFiles, TakeEditsByOtherToolsAndRefuseBadOnes) {
  const Folder folder;
  const auto path = folder / "edited.sqlite";
  inlay::World world;
  const Entities all = spawn_numbered(world, 3);
  inlay::export_sqlite(world, town::schema(), path).value();
  edit(path,
       "UPDATE Life SET points = points + 10; DELETE FROM entities WHERE id = (SELECT max(id) FROM "
       "entities)");
  EXPECT_FAILS(inlay::import_sqlite(world, town::schema(), path), "edited.sqlite", "Life", "2v1");
  edit(path,
       "DELETE FROM Life WHERE points = 12; UPDATE entities SET name = 'named';"
       "INSERT INTO Likes (source, target, why) SELECT min(id), max(id), 'new' FROM entities");
  inlay::import_sqlite(world, town::schema(), path).value();
  EXPECT_EQ(world.get<Health>(all[1]).points, 11);
  EXPECT_EQ(world.find("named"), all[0]);
  EXPECT_EQ(list(inlay::sources<Likes>(world, all[1])), Entities{all[0]});
  EXPECT_EQ(to_string(world.spawn(Health{})), "2v2");

  edit(path, "UPDATE Life SET points = 'many'");
  EXPECT_FAILS(inlay::import_sqlite(world, town::schema(), path), "edited.sqlite", "points",
               "many");
  edit(path, "DROP TABLE Life; CREATE VIEW Life AS SELECT 1 AS entity, 2 AS points");
  EXPECT_FAILS(inlay::import_sqlite(world, town::schema(), path), "edited.sqlite", "Life");
  EXPECT_FAILS(
      inlay::import_sqlite(world, town::schema(), folder.write("text", std::string(999, 'x'))),
      "text:");
  EXPECT_EQ(world.size(), 3U);
}

}  // namespace
