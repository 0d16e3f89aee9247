#include <cmath>
#include <cstdio>
#include <inlay/sql.hpp>

struct Health {
  int points;
};
struct Poisoned {};
struct Pace {
  double speed;
};

int main() {
  inlay::Schema schema;
  schema.add<Health, Poisoned, Pace>();
  inlay::World world;
  world.build("knight").with(Health{30}).spawn();
  world.build("squire").with(Health{8}).with<Poisoned>().spawn();

  inlay::Sql sql(world, schema);
  sql.run("UPDATE Health SET points = points - ? WHERE entity IN Poisoned", {5}).value();
  const inlay::Result<inlay::SqlRows> weak =
      sql.run("SELECT name, points FROM Health JOIN entities ON id = entity WHERE points < ?", {10},
              {.max_seconds = 0.1});
  for (const auto& row : weak->rows) {
    std::printf("%s has %d\n", row[0].as<std::string>().c_str(), row[1].as<int>());
  }

  const inlay::Result<inlay::SqlRows> born =
      sql.run("INSERT INTO entities (name) VALUES ('page') RETURNING handle(id)");
  std::printf("the page is %s\n", born->rows[0][0].as<std::string>().c_str());

  for (const double speed : {10.0, 20.0, std::nan("")}) world.spawn(Pace{speed});
  const inlay::Result<inlay::SqlRows> mean =
      sql.run("SELECT avg(speed) FROM Pace", {}, {.nan_as_null = true});
  std::printf("the mean speed is %g\n", mean->rows[0][0].as<double>());

  inlay::export_sqlite(world, schema, "world.sqlite").value();
  inlay::import_sqlite(world, schema, "world.sqlite").value();
}

// Output:
// squire has 3
// the page is 128v1
// the mean speed is 15
