#include <inlay/sql.hpp>

#include "harness/catalog.hpp"

namespace bench {
namespace {

struct Customer {
  std::int32_t number;
  std::int32_t credit;
};
struct Invoice {
  std::int32_t customer;
  std::int32_t total;
};

/// Half of the entities are customers, and each of the others is an invoice to one of them.
void join_on_field(Trial& trial) {
  inlay::Schema schema;
  schema.add<Customer, Invoice>();
  inlay::World world;
  const std::size_t count = trial.entities() / 2;
  for (std::size_t i = 0; i < count; ++i) {
    world.spawn(Customer{static_cast<std::int32_t>(i), static_cast<std::int32_t>(i % 100)});
    world.spawn(Invoice{static_cast<std::int32_t>(i * 7919 % count), 50});
  }
  inlay::Sql sql(world, schema);
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      const inlay::SqlRows rows =
          *sql.run("SELECT sum(total > credit) FROM Invoice JOIN Customer ON customer = number");
      trial.check(rows.rows[0][0].as<std::int64_t>());
    });
    trial.end_sample(trial.entities());
  }
}

const Registration sql_join([](Catalog& catalog) {
  catalog.scenarios.push_back({"sql-join", "a SQL join on a column that is not an entity",
                               "ns per entity", "inlay", 1'000'000});
  catalog.entries.push_back({"sql-join", "inlay", join_on_field});
  catalog.targets.push_back({"sql-join", Goal::grows, 1.5, {}, 10'000});
});

}  // namespace
}  // namespace bench
