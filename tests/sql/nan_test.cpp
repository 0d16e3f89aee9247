#include <gtest/gtest.h>
#include <inlay/sql.hpp>

#include <bit>
#include <cmath>

#include "io/town.hpp"
#include "sql/answers.hpp"
#include "support/expect_error.hpp"

namespace {

struct Reading {
  double level = 1;
  std::optional<float> spare;
  std::string note;
};
struct Pipe {
  float flow = 0;
};

}  // namespace

template <>
struct inlay::Traits<Pipe> : inlay::ToMany<inlay::OnTargetDeath::unlink> {};

namespace {

class NanAsNull : public testing::Test {
 protected:
  static constexpr std::uint64_t odd_nan = 0xfff8000000000123;

  NanAsNull() { schema.add<Reading, Pipe>(); }

  std::string ask(const std::string& statement, const std::vector<inlay::Value>& parameters = {}) {
    return answer_of(*inlay::Sql(world, schema).run(statement, parameters, {.nan_as_null = true}));
  }

  inlay::Schema schema;
  inlay::World world;
  inlay::Entity low = world.spawn(Reading{2, {}, "low"});
  inlay::Entity high = world.spawn(Reading{4, 8.F, "high"});
  inlay::Entity missing = world.spawn(Reading{std::bit_cast<double>(odd_nan), NAN, "nan"});
};

TEST_F(NanAsNull, IsSkippedByAggregatesAndFilters) {
  const char* const query =
      "SELECT avg(level), max(spare), sum(level > 9), count(note) FROM Reading";
  EXPECT_EQ(ask(query), "3,8,0,3");
  EXPECT_EQ(answer_of(*inlay::Sql(world, schema).run(query)), "2,nan,1,3");
  EXPECT_EQ(ask("SELECT note FROM Reading WHERE level IS ?", {double{NAN}}), "nan");
}

TEST_F(NanAsNull, SurvivesAnUpdateBitForBit) {
  for (const char* update :
       {"UPDATE Reading SET note = 'a'", "UPDATE Reading SET note = n FROM (SELECT 'b' AS n)",
        "UPDATE Reading SET level = level * 2, spare = spare"}) {
    ask(update);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(world.get<Reading>(missing).level), odd_nan) << update;
    EXPECT_TRUE(std::isnan(world.get<Reading>(missing).spare.value_or(0))) << update;
    EXPECT_FALSE(world.get<Reading>(low).spare) << update;
  }
}

TEST_F(NanAsNull, IsWhatNullIsWrittenAs) {
  EXPECT_EQ(
      ask("UPDATE Reading SET level = NULL, spare = NULL WHERE note = 'high' RETURNING level"),
      "NULL");
  EXPECT_TRUE(std::isnan(world.get<Reading>(high).level));
  EXPECT_FALSE(world.get<Reading>(high).spare);
  const auto inserted = [&](const std::string& rest) {
    ask("INSERT OR REPLACE INTO main.Reading " + rest, {low});
    return world.get<Reading>(low).level;
  };
  EXPECT_TRUE(std::isnan(inserted("VALUES (?, NULL, NULL, NULL)")));
  EXPECT_EQ(inserted("(entity, note) VALUES (?, 'level')"), 1);
  EXPECT_TRUE(std::isnan(inserted("AS r (\"LEVEL\", entity) VALUES (NULL, ?)")));
  EXPECT_FAILS(inlay::Sql(world, schema).run("UPDATE Reading SET level = NULL"), "Reading.level");
}

TEST_F(NanAsNull, IsExportedWithoutLoss) {
  inlay::link(world, low, high, Pipe{NAN});
  inlay::link(world, low, missing, Pipe{-NAN});
  const Folder folder;
  inlay::export_sqlite(world, schema, folder / "a.sqlite", {.nan_as_null = true}).value();
  EXPECT_EQ(answer_of_file(
                folder / "a.sqlite",
                "SELECT avg(level), count(spare), (SELECT count(flow) FROM Pipe) FROM Reading"),
            "3.0,1,0");
  inlay::World copy;
  inlay::import_sqlite(copy, schema, folder / "a.sqlite").value();
  EXPECT_EQ(town::text_of(copy, schema), town::text_of(world, schema));

  answer_of_file(folder / "a.sqlite", "UPDATE Reading SET level = 6 WHERE level IS NULL");
  inlay::import_sqlite(copy, schema, folder / "a.sqlite").value();
  EXPECT_EQ(copy.get<Reading>(missing).level, 6);
}

}  // namespace
