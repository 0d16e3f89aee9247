#include <cstdio>
#include <inlay/sql.hpp>

struct Health {
  int points;
};
struct Poisoned {};

int main() {
  inlay::Schema schema;
  schema.add<Health, Poisoned>();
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

  inlay::export_sqlite(world, schema, "world.sqlite").value();
  inlay::import_sqlite(world, schema, "world.sqlite").value();
}

// Output:
// squire has 3
