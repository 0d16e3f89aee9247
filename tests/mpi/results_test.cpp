#include <gtest/gtest.h>

#include "mpi/colony.hpp"
#include "mpi/ranks.hpp"
#include "support/expect_error.hpp"

namespace {

struct Reading {
  double value = 0;
  std::int64_t count = 0;
};

/// Calls `test(domain, query)` on three ranks that share these readings.
template <class Test>
void with_readings(const std::vector<Reading>& readings, Test test) {
  ranks::on(3, [&](MPI_Comm some) {
    inlay::Schema schema;
    inlay::World world;
    inlay::mpi::Domain domain(world, schema, some);
    for (auto [n, end] = domain.slice(readings.size()); n < end; ++n) world.spawn(readings[n]);
    test(domain, world.query<const Reading>());
  });
}

double value_of(const Reading& reading) { return reading.value; }
std::int64_t count_of(inlay::Entity, const Reading& reading) { return reading.count; }

TEST(GlobalResults, AreExact) {
  with_readings({{1e100, INT64_MAX}, {0.5, 7}, {-1e100, -5}, {0.25, -3}},
                [](auto& domain, auto all) {
                  EXPECT_EQ(domain.count(all), 4);
                  EXPECT_EQ(domain.sum(all, value_of), 0.75);
                  EXPECT_EQ(domain.sum(all, count_of), INT64_MAX - 1);
                  EXPECT_EQ(domain.minimum(all, value_of), -1e100);
                  EXPECT_EQ(domain.maximum(all, value_of), 1e100);
                  EXPECT_EQ(domain.minimum(all, count_of), -5);
                  EXPECT_EQ(domain.maximum(all, count_of), INT64_MAX);
                  EXPECT_REFUSED(domain.sum(INT64_MAX), "64 bits");
                });
}

TEST(GlobalResults, DoNotDependOnWhichRankHasAZeroOrANan) {
  with_readings({{0.0}, {-0.0}}, [](auto& domain, auto all) {
    EXPECT_TRUE(std::signbit(domain.minimum(all, value_of).value_or(1)));
    EXPECT_FALSE(std::signbit(domain.maximum(all, value_of).value_or(-1)));
  });
  with_readings({{1}, {-std::nan("")}, {2}}, [](auto& domain, auto all) {
    EXPECT_TRUE(std::isnan(domain.minimum(all, value_of).value_or(0)));
    EXPECT_TRUE(std::isnan(domain.maximum(all, value_of).value_or(0)));
    EXPECT_TRUE(std::isnan(domain.sum(all, value_of)));
  });
  with_readings({}, [](auto& domain, auto all) {
    EXPECT_EQ(domain.minimum(all, value_of), std::nullopt);
    EXPECT_EQ(domain.sum(all, value_of), 0);
  });
}

TEST(Resources, AreBroadcastFromOneRank) {
  ranks::on(3, [](MPI_Comm some) {
    const inlay::Schema schema = colony::make_schema();
    inlay::World world;
    inlay::mpi::Domain domain(world, schema, some);
    domain.deliver<colony::Letter>();
    if (domain.rank() != 0)
      world.set_resource(colony::Sack{{"from", std::to_string(domain.rank())}});
    EXPECT_REFUSED(domain.exchange(), "rank 1: ", "this rank has the resource Sack");
    domain.broadcast<colony::Sack>(2);
    domain.exchange();
    EXPECT_EQ(world.resource<colony::Sack>().notes, (std::vector<std::string>{"from", "2"}));
    if (domain.rank() == 2) world.edit_resource<colony::Sack>().notes.clear();
    EXPECT_REFUSED(domain.exchange(), "rank 2: the resource Sack differs");
    EXPECT_REFUSED(domain.broadcast<colony::Sack>(domain.rank()), "different ranks");
    EXPECT_REFUSED(domain.broadcast<colony::Totals>(), "rank 0: ", "Totals");
  });
}

}  // namespace
