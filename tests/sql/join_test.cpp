#include <gtest/gtest.h>
#include <inlay/sql.hpp>

#include <cmath>

#include "io/town.hpp"
#include "sql/answers.hpp"

namespace {

using namespace std::string_literals;

/// A column of each affinity.
struct Mixed {
  std::optional<std::int64_t> whole;
  std::optional<double> real;
  std::optional<std::string> text;
};

TEST(SqlJoins, CompareAsOrdinaryTablesDo) {
  const std::int64_t wholes[] = {0, 5, -5, 1'000'000'000'000'000, 9'007'199'254'740'993, INT64_MIN};
  const double reals[] = {-0.0,     5,   0.3,    0.1 + 0.2,        1e15, 0x1p53, -0x1p63,
                          HUGE_VAL, NAN, 5e-324, 999999999999999.9};
  const std::string texts[] = {"5",
                               " 5 ",
                               "5.0",
                               "+5E0",
                               "5x",
                               ".5e1",
                               "5.",
                               "5e",
                               "e5",
                               ".",
                               "+-5",
                               "-5",
                               "0x5",
                               "5 5",
                               "1e400",
                               "\t+9007199254740993\n",
                               "-9223372036854775808",
                               "0",
                               "0.0",
                               "0.3",
                               "0.30000000000000004",
                               "1.0e+15",
                               "9007199254740993",
                               "Inf",
                               "nan",
                               "NaN ",
                               "",
                               " ",
                               "a",
                               "A",
                               "a ",
                               "a\0b"s,
                               "A\0c"s,
                               "\xff",
                               "4.94065645841247e-324"};
  inlay::Schema schema;
  schema.add<Mixed>();
  inlay::World world;
  world.spawn(Mixed{});
  world.spawn(Mixed{});
  for (std::size_t i = 0; i < std::size(texts); ++i) {
    world.spawn(Mixed{wholes[i % std::size(wholes)], reals[i % std::size(reals)], texts[i]});
  }
  const Folder folder;
  inlay::export_sqlite(world, schema, folder / "mixed.sqlite").value();

  std::vector<std::string> conditions{"b.whole = a.whole AND b.text = a.text COLLATE NOCASE",
                                      "b.whole = a.real OR b.text = a.text",
                                      "b.whole = a.whole AND b.text IN (SELECT whole FROM Mixed)",
                                      "b.real = a.real AND (b.text, b.whole) IN (SELECT "
                                      "upper(text) COLLATE NOCASE, whole FROM Mixed)",
                                      "b.entity IS a.entity",
                                      "b.whole = a.whole AND b.whole = '5'"};
  for (const char* inner : {"b.whole", "b.real", "b.text"}) {
    for (const char* outer :
         {"a.whole", "a.real", "a.text", "+a.whole", "+a.real", "+a.text", "a.text COLLATE NOCASE",
          "a.text COLLATE RTRIM", "CAST(a.text AS BLOB)", "CAST(a.text AS REAL)"}) {
      conditions.push_back(inner + " = "s + outer);
      conditions.push_back(outer + " IS "s + inner);
    }
  }
  inlay::Sql sql(world, schema);
  for (const std::string& condition : conditions) {
    const std::string query = "SELECT a.entity, b.entity FROM Mixed a LEFT JOIN Mixed b ON " +
                              condition + " ORDER BY 1, 2";
    EXPECT_EQ(answer_of(*sql.run(query)),
              answer_of_file(folder / "mixed.sqlite", "PRAGMA automatic_index = OFF; " + query))
        << condition;
  }
}

/// Counts how often SQL reads it.
struct Metered {
  static inline std::size_t reads = 0;
  int value = 0;
};
struct Plot {
  Metered x, y, serial, side;
  std::optional<int> vacant;
};

class SqlJoinCost : public testing::Test {
 protected:
  static constexpr int side = 20;
  static constexpr std::size_t plots = std::size_t{side} * side;

  SqlJoinCost() {
    schema.add<Metered>("Metered").as<int>(
        [](const Metered& metered) {
          ++Metered::reads;
          return metered.value;
        },
        [](int value) { return std::optional(Metered{value}); });
    schema.add<Plot>();
    for (int i = 0; i < side * side; ++i)
      world.spawn(Plot{{i % side}, {i / side}, {i}, {i % 2}, {}});
  }

  /// How many cells a query reads for each plot.
  std::size_t reads_of(const std::string& from, std::size_t count,
                       const inlay::SqlOptions& options = {}) {
    Metered::reads = 0;
    EXPECT_EQ(
        answer_of(*inlay::Sql(world, schema).run("SELECT count(*) FROM " + from, {}, options)),
        std::to_string(count))
        << from;
    return Metered::reads / plots;
  }

  inlay::Schema schema;
  inlay::World world;
};

TEST_F(SqlJoinCost, IsAFewReadsForEachRow) {
  const std::pair<const char*, std::size_t> joins[] = {
      {"Plot a JOIN Plot b USING (serial)", plots},
      {"Plot a JOIN Plot b ON b.serial = a.serial + 1", plots - 1},
      {"Plot a JOIN Plot b USING (x, y)", plots},
      {"Plot a JOIN Plot b ON b.serial IS a.serial AND b.side IN (0, 1)", plots},
      {"Plot a JOIN Plot b USING (vacant, side)", 0},
      {"Plot a, Plot c, Plot b WHERE a.serial = b.serial AND b.x = c.x AND b.y = c.y AND a.side = "
       "1 AND c.side = 1",
       plots / 2},
      {"Plot a WHERE (SELECT count(*) FROM Plot b WHERE b.serial = a.serial) = 1", plots},
      {"Plot a WHERE EXISTS (SELECT 1 FROM Plot b WHERE b.side = a.side)", plots}};
  for (const auto& [from, count] : joins) EXPECT_LT(reads_of(from, count), 20U) << from;
  EXPECT_EQ(reads_of("Plot WHERE serial = 7", 1), 1U);
}

TEST_F(SqlJoinCost, IsThatOfScansIfAnIndexWouldPassTheMemoryLimit) {
  const char* const from = "Plot a CROSS JOIN Plot b USING (serial) WHERE a.y = 0";
  EXPECT_GE(reads_of(from, side, {.max_bytes = 8 * plots}), std::size_t{side});
  EXPECT_LT(reads_of(from, side, {.max_bytes = 32 * plots}), 5U);
}

TEST_F(SqlJoinCost, LeavesNoIndexForTheNextStatement) {
  inlay::Sql sql(world, schema);
  const char* const join = "SELECT count(*) FROM Plot a JOIN Plot b ON b.serial = a.x";
  EXPECT_EQ(answer_of(*sql.run(join)), "400");
  const char* const update =
      "UPDATE Plot SET serial = Plot.serial + 1000 FROM Plot b WHERE Plot.serial = b.x "
      "RETURNING (SELECT count(*) FROM Plot c WHERE c.serial = Plot.x + 1000)";
  const inlay::SqlRows found = *sql.run(update);
  EXPECT_EQ(std::ranges::count(found.rows, std::vector<inlay::Value>{1}), side);
  EXPECT_EQ(found.changed, found.rows.size());
  EXPECT_EQ(answer_of(*sql.run(join)), "0");
}

}  // namespace
