#include <inlay/inlay.hpp>

#include <optional>

#include "support/expect_error.hpp"

namespace enforced {

struct Known {
  int value = 0;
};
struct Stray {};
struct Cache {};
struct Follows {};
struct Haunts {};

}  // namespace enforced

template <>
struct inlay::Traits<enforced::Cache> {
  static constexpr bool transient = true;
};
template <>
struct inlay::Traits<enforced::Follows> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
template <>
struct inlay::Traits<enforced::Haunts> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};

namespace enforced {
namespace {

class Enforcing : public testing::Test {
 protected:
  Enforcing() {
    schema.add<Known, Follows>();
    schema.enforce(world);
  }

  inlay::Schema schema;
  inlay::World world;
  inlay::Entity entity = world.spawn(Known{});
};

TEST_F(Enforcing, RefusesAStrayTypeHoweverItComesAndChangesNothing) {
  const char* const advice = "schema.add<enforced::Stray>()";
  EXPECT_REFUSED(world.spawn(Known{}, Stray{}), advice);
  EXPECT_REFUSED(world.set(entity, Stray{}), advice);
  EXPECT_REFUSED(world.build().with(Stray{}).spawn(), advice);
  EXPECT_REFUSED(world.set_resource(Stray{}), advice);
  EXPECT_REFUSED(world.send(Stray{}), advice);
  EXPECT_REFUSED(inlay::link<Haunts>(world, entity, entity), "schema.add<enforced::Haunts>()");
  inlay::World other;
  other.spawn(Stray{});
  EXPECT_REFUSED(world.restore(other.snapshot()), advice);
  inlay::Schedule schedule;
  schedule.add("keep", [](inlay::Local<Stray>) {});
  EXPECT_REFUSED(schedule.run(world, 1), "Local<enforced::Stray>");
  schedule.remove("keep");
  schedule.add("hear", [](inlay::EventReader<inlay::ComponentAdded<Stray>>) {});
  EXPECT_REFUSED(schedule.run(world, 1), advice);

  schedule.remove("hear");
  schedule.add("hear", [](inlay::EventReader<inlay::ComponentAdded<Cache>>) {});
  EXPECT_REFUSED(schedule.run(world, 1), "Cache", "counts no ticks");

  EXPECT_EQ(world.size(), 1U);
  EXPECT_TRUE(schema.check(world));
  schema.add<Stray>();
  world.set(entity, Stray{});
  EXPECT_TRUE(world.has<Stray>(entity));
}

TEST_F(Enforcing, AcceptsAllThatASaveWould) {
  const inlay::Entity child = world.build("child").with(Cache{}).spawn();
  inlay::set_parent(world, entity, child);
  inlay::link<Follows>(world, child, entity);
  world.disable(child);
  world.set_resource(inlay::Random(1));
  const inlay::Type& mana = *schema.define("Mana", {{"points", "i32"}}).value();
  EXPECT_TRUE(inlay::add_component(world, schema, entity, mana.name()));
  const inlay::Index<Known, &Known::value> index(world);
  inlay::Schedule schedule;
  const auto all_sorts = [](inlay::Query<inlay::Changed<Known>>, inlay::Local<int> runs,
                            inlay::EventWriter<Known>, inlay::EventReader<inlay::Spawned>,
                            inlay::EventReader<inlay::ComponentChanged<Known>>) { ++*runs; };
  schedule.add("all sorts", all_sorts).every(2).once();
  schedule.run(world, 1);
  EXPECT_TRUE(schema.check(world));
}

TEST_F(Enforcing, LooksAtWhatTheWorldHasAndOutlivesTheSchema) {
  inlay::World other;
  other.spawn(Stray{});
  EXPECT_REFUSED(schema.enforce(other), "Stray");
  schema = inlay::Schema();
  EXPECT_REFUSED(world.spawn(Stray{}), "Stray");
}

}  // namespace
}  // namespace enforced
