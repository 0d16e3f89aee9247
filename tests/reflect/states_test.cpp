#include "reflect/states.hpp"

#include "reflect/types.hpp"
#include "support/expect_error.hpp"

namespace {

class EveryState : public testing::Test {
 protected:
  using States = states::States<states::First>;

  EveryState() { schema.add<States>("States"); }

  inlay::Schema schema;
  inlay::World world;
};

TEST_F(EveryState, SurvivesItsTextAndItsValueWholeAndFieldByField) {
  const inlay::Entity from = world.spawn(States{});
  const inlay::Entity to = world.spawn(States{});
  const inlay::Property source = *property(world, schema, from, "States");
  const inlay::Property copy = *property(world, schema, to, "States");
  EXPECT_TRUE(support::holds_for_all(60, [&](support::Tape& tape) {
    const States original = states::draw<states::First>(tape);
    world.set(from, original);
    // Each copy lands on what the tape before left there, or on the default.
    copy.set_text(*source.text()).value();
    REQUIRE(world.get<States>(to) == original);
    world.set(to, States{});
    copy.set(*source.get()).value();
    REQUIRE(world.get<States>(to) == original);
    world.set(to, States{});
    for (const inlay::Property& field : source.children()) {
      copy.find(field.name())->set_text(*field.text()).value();
    }
    REQUIRE(world.get<States>(to) == original);
  }));
}

TEST_F(EveryState, OfNestedOptionalsIsWrappedOnlyWhereItMustBe) {
  States value{};
  value.title.emplace();
  const inlay::Entity entity = world.spawn(value);
  const inlay::Property title = *property(world, schema, entity, "States.title");
  EXPECT_EQ(*title.text(), "[none]");
  EXPECT_EQ(*title.get(), inlay::Value(inlay::Value::List(1)));
  world.edit<States>(entity).title->emplace();
  EXPECT_EQ(*title.text(), "[[none]]");
  ASSERT_TRUE(title.set("duke"));
  EXPECT_EQ(*title.get(), inlay::Value("duke"));
  EXPECT_EQ(*title.text(), "\"duke\"");
}

TEST_F(EveryState, SurvivesACloneIntoAnotherWorldWithItsKeysApart) {
  const Entities known = world.spawn_many(4, Frozen{});
  EXPECT_TRUE(support::holds_for_all(60, [&](support::Tape& tape) {
    States original = states::draw<states::First>(tape, [&](std::uint32_t i) { return known[i]; });
    world.set(known[0], original);
    inlay::World other;
    other.spawn_many(4, Score{});
    const inlay::Entity twin = clone(world, schema, known[0], other);
    States copy = other.get<States>(twin);

    // The one entity that was copied aside, only the counts can be compared.
    const auto outline = [](const States& all, inlay::Entity inside, const inlay::World* home) {
      std::multiset<std::tuple<bool, std::size_t, bool>> rows;
      for (const auto& [key, allies] : all.allies) {
        REQUIRE(home == nullptr || key == inside || (key && !home->alive(key)));
        rows.emplace(key == inside, allies.size(), allies.contains(inside));
      }
      return rows;
    };
    REQUIRE(outline(copy, twin, &other) == outline(original, known[0], nullptr));
    if (original.target == known[0]) original.target = twin;
    copy.allies = original.allies;
    REQUIRE(copy == original);
  }));
}

TEST(CloneKeys, ThatWouldBecomeEqualAreRefused) {
  struct Grudges {
    std::set<inlay::Entity> against;
  };
  inlay::Schema schema;
  schema.add<Grudges>();
  inlay::World world;
  const inlay::Entity original = world.spawn(Grudges{});
  // A restore gives this handle out again, to the copy.
  const inlay::Snapshot before = world.snapshot();
  const inlay::Entity reused = world.spawn(Grudges{});
  world.restore(before);
  world.edit<Grudges>(original).against = {original, reused};
  EXPECT_REFUSED(clone(world, schema, original), "Grudges", "would lose entries");
  EXPECT_EQ(world.size(), 1U);
}

}  // namespace
