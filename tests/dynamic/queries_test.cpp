#include <random>

#include "dynamic/types.hpp"

namespace dynamic_test {
namespace {

using inlay::ChildOf;
using inlay::Via;

struct DynamicQueries : Fixture {
  /// Entities of several kinds, with random components, links and parents.
  void populate() {
    std::mt19937 random(1);
    Entities all;
    for (int i = 0; i < 400; ++i) {
      const Entity entity =
          all.emplace_back(i % 3 != 0 ? world.spawn(Position{}) : world.spawn(Label{}));
      if (random() % 3 == 0) world.set(entity, Cargo{});
      if (random() % 3 == 0) world.set(entity, Frozen{});
      if (random() % 4 == 0) world.set(entity, Label{});
      if (random() % 9 == 0) world.disable(entity);
      if (random() % 2 == 0) inlay::link<Targets>(world, entity, all[random() % all.size()]);
      if (i > 0 && random() % 2 == 0)
        inlay::set_parent(world, entity, all[random() % (all.size() - 1)]);
    }
  }

  template <class T>
  static const void* address_of(const T& value) {
    if constexpr (std::is_pointer_v<T>) {
      return value;
    } else {
      return &value;
    }
  }

  /// Every way to use the query gives the typed one's matches and addresses. The terms that have
  /// values come first.
  template <class... Terms>
  void expect_as_typed(const std::vector<QueryTerm>& terms) {
    using Rows = std::vector<std::pair<Entity, std::vector<const void*>>>;
    const auto typed = world.query<Terms...>();
    Rows expected;
    typed.each([&](Entity entity, const auto&... values) {
      expected.push_back({entity, {address_of(values)...}});
      expected.back().second.resize(terms.size());
    });
    ASSERT_FALSE(expected.empty());

    const NamedQuery named = query(terms);
    EXPECT_EQ(named.entities(), typed.entities());
    EXPECT_EQ(named.count(), typed.count());
    for (const Entity entity : world.query<const inlay::Disabled*>().entities()) {
      EXPECT_EQ(named.contains(entity), typed.contains(entity));
    }
    Rows by_entity;
    named.each([&](Entity entity, std::span<void* const> values) {
      by_entity.push_back({entity, {values.begin(), values.end()}});
    });
    EXPECT_EQ(by_entity, expected);
    Rows by_block;
    named.each_block([&](const QueryBlock& block) {
      for (std::size_t slot = 0; slot < 64; ++slot) {
        if (!block.entity(slot)) continue;
        auto& row = by_block.emplace_back(block.entity(slot), terms.size()).second;
        for (std::size_t term = 0; term < terms.size(); ++term) {
          EXPECT_EQ(block.present(term) & ~block.mask(), 0U);
          if ((block.present(term) >> slot & 1) == 0) continue;
          row[term] = static_cast<const char*>(block.values(term)) + slot * block.stride(term);
        }
      }
    });
    EXPECT_EQ(by_block, expected);
  }
};

TEST_F(DynamicQueries, EveryKindOfTermMatchesAsItsTypedTwin) {
  using Term = QueryTerm;
  using inlay::With;
  using inlay::Without;
  populate();
  const Type& disabled = schema.type<inlay::Disabled>();
  expect_as_typed<>({});
  expect_as_typed<Position, const Label*>({Term::write(position), Term::read(label).optional()});
  expect_as_typed<const Position, Cargo*>({Term::read(position), Term::write(cargo).optional()});
  expect_as_typed<Cargo, With<Frozen>, Without<Label>>(
      {Term::write(cargo), Term::with(frozen), Term::without(label)});
  expect_as_typed<const Position, With<inlay::Disabled>>(
      {Term::read(position), Term::with(disabled)});
  expect_as_typed<With<Targets>, Without<ChildOf>>({Term::with(targets), Term::without_parent()});
  expect_as_typed<Without<Targets>, With<ChildOf>>({Term::without(targets), Term::with_parent()});
  expect_as_typed<const Position, Via<Targets, Position>>(
      {Term::read(position), Term::write(position).via(targets)});
  expect_as_typed<const Cargo*, inlay::AnyOf<Cargo, Without<Label>>, inlay::AnyOf<Frozen, Targets>>(
      {Term::read(cargo).optional(), Term::any_of({Term::with(cargo), Term::without(label)}),
       Term::any_of({Term::with(frozen), Term::with(targets)})});
  expect_as_typed<inlay::AnyOf<Frozen, inlay::Disabled>>(
      {Term::any_of({Term::with(frozen), Term::with(disabled)})});
  expect_as_typed<Via<ChildOf, const Cargo*>>({Term::read(cargo).optional().via_parent()});
  expect_as_typed<Via<Targets, Via<ChildOf, const Label>>>(
      {Term::read(label).via(targets).via_parent()});
  expect_as_typed<Via<Targets, Without<Frozen>>, Via<ChildOf, With<Targets>>>(
      {Term::without(frozen).via(targets), Term::with(targets).via_parent()});
}

TEST_F(DynamicQueries, AnAnyOfMayBeTextAndTakesOnlyFilters) {
  populate();
  EXPECT_EQ(NamedQuery::make(world, schema, {"Position", "Cargo | !Label"})->entities(),
            (world.query<Position, inlay::AnyOf<Cargo, inlay::Without<Label>>>().entities()));
  EXPECT_REFUSED(NamedQuery::make(world, schema, {"Cargo|Lable"}).value(), "Label");
  EXPECT_REFUSED(query({QueryTerm::any_of({})}), "any_of takes");
  EXPECT_REFUSED(query({QueryTerm::any_of({QueryTerm::read(cargo)})}), "any_of takes");
  EXPECT_REFUSED(query({QueryTerm::any_of({QueryTerm::changed(cargo)})}), "system");
}

TEST_F(DynamicQueries, ASystemSeesAChangeToAnyOfSeveralTypes) {
  const Entities all = world.spawn_many(3, Position{}, Cargo{});
  Entities seen;
  inlay::dynamic::add_system(
      schedule, "watch",
      {.queries = {{QueryTerm::any_of({QueryTerm::changed(position), QueryTerm::changed(cargo)})}}},
      [&](const inlay::dynamic::SystemContext& system) { seen = system.query(0).entities(); });
  schedule.run(world, 1);
  EXPECT_EQ(seen, all);
  world.edit<Position>(all[0]);
  world.edit<Cargo>(all[2]);
  schedule.run(world, 1);
  EXPECT_EQ(seen, (Entities{all[0], all[2]}));
}

TEST_F(DynamicQueries, ATargetTermGivesTheHandleAndATagOnlyItsPresence) {
  const Entities all = world.spawn_many(3, Position{});
  inlay::link<Targets>(world, all[0], all[2]);
  world.set(all[1], Frozen{});
  const NamedQuery aimed = query({QueryTerm::target().via(targets)});
  EXPECT_EQ(aimed.entities(), Entities{all[0]});
  EXPECT_EQ(*static_cast<const Entity*>(aimed.try_get(all[0], 0)), all[2]);
  EXPECT_EQ(query({QueryTerm::target().via_parent().optional()}).count(), 3U);

  query({QueryTerm::read(frozen).optional()}).each_block([](const QueryBlock& block) {
    EXPECT_EQ(block.mask(), 7U);
    EXPECT_EQ(block.present(0), 2U);
    EXPECT_EQ(block.stride(0), 0U);
  });
}

TEST_F(DynamicQueries, OnlyWhatIsHandedOutMutableCountsAsChanged) {
  const Entities all = *dynamic::spawn_many(world, 4, {mana, cargo, position});
  world.set(all[1], Frozen{});
  inlay::link<Targets>(world, all[1], all[3]);
  dynamic::Tracker manas(world, mana);
  dynamic::Tracker cargoes(world, cargo);
  dynamic::Tracker positions(world, position);
  for (auto* tracker : {&manas, &cargoes, &positions}) static_cast<void>(tracker->update());

  const auto nothing = [](const QueryBlock&) {};
  query({QueryTerm::write(mana), QueryTerm::read(position), QueryTerm::with(frozen)})
      .each_block(nothing);
  query({QueryTerm::write(cargo).via(targets)}).each_block(nothing);
  EXPECT_EQ(manas.update().changed, Entities{all[1]});
  EXPECT_EQ(cargoes.update().changed, Entities{all[3]});
  EXPECT_EQ(positions.update().changed, Entities{});

  const NamedQuery lookup = query({QueryTerm::write(mana), QueryTerm::without(frozen)});
  EXPECT_EQ(lookup.try_edit(all[1], 0), nullptr);
  EXPECT_NE(lookup.try_get(all[0], 0), nullptr);
  *static_cast<std::int32_t*>(lookup.try_edit(all[2], 0)) = 4;
  EXPECT_EQ(manas.update().changed, Entities{all[2]});
  EXPECT_EQ(points(all[2]), 4);
}

TEST_F(DynamicQueries, ALoopMayChangeTheWorld) {
  const Entities all = *dynamic::spawn_many(world, 192, {mana});
  Entities seen;
  query({QueryTerm::write(mana), QueryTerm::read(label).optional()})
      .each_block([&](const QueryBlock& block) {
        if (seen.empty()) {
          for (std::size_t i = 64; i < 191; ++i) world.destroy(all[i]);
          world.set(all[191], Label{});
          dynamic::spawn_many(world, 10'000, {mana}).value();
        } else {
          EXPECT_EQ(block.present(1), block.mask());
        }
        seen.push_back(block.entity(63));
      });
  EXPECT_EQ(seen, (Entities{all[63], all[191]}));

  inlay::link<Targets>(world, all[0], all[2]);
  inlay::link<Targets>(world, all[1], all[3]);
  int visits = 0;
  query({QueryTerm::read(mana).via(targets)}).each([&](Entity, std::span<void* const>) {
    ++visits;
    dynamic::remove(world, all[3], mana);
  });
  EXPECT_EQ(visits, 1);
}

TEST_F(DynamicQueries, TermsThatMakeNoSenseAreRefused) {
  using Term = QueryTerm;
  const auto refusal = [&](const std::vector<Term>& terms) {
    return why(NamedQuery::make(world, terms));
  };
  EXPECT_THAT(refusal({Term::read(mana), Term::without(mana)}), HasSubstr("Mana only once"));
  EXPECT_THAT(refusal({Term::read(targets)}), HasSubstr("is a relation"));
  EXPECT_THAT(refusal({Term::read(*mana.fields()[0].type)}), HasSubstr("only a part"));
  EXPECT_THAT(refusal({Term::with(mana).optional()}), HasSubstr("optional"));
  EXPECT_THAT(refusal({Term::read(mana).via(likes)}), HasSubstr("ToOne"));
  EXPECT_THAT(refusal({Term::read(mana).via(position)}), HasSubstr("ToOne"));
  EXPECT_THAT(refusal({Term::target()}), HasSubstr("needs a link"));
  EXPECT_THAT(refusal({Term::changed(mana)}), HasSubstr("Tracker"));
  EXPECT_THAT(refusal({Term::added(mana).via_parent()}), HasSubstr("through a link"));
  EXPECT_THAT(why(NamedQuery::make(std::as_const(world), {Term::write(mana).via_parent()})),
              HasSubstr("const World"));
}

TEST_F(DynamicQueries, AWrongTermOrADeadWorldThrows) {
  const Entity entity = *dynamic::spawn(world, {mana, frozen});
  const NamedQuery reader = query({QueryTerm::read(mana), QueryTerm::with(frozen)});
  EXPECT_REFUSED(reader.try_edit(entity, 0), "try_edit", "not written");
  EXPECT_REFUSED(reader.try_get(entity, 1), "try_get", "only filters");
  EXPECT_REFUSED(reader.try_get(entity, 2), "try_get", "does not exist");
  reader.each_block([](const QueryBlock& block) {
    EXPECT_REFUSED(block.edit_values(0), "edit_values", "not written");
    EXPECT_REFUSED(block.values(2), "values", "does not exist");
    EXPECT_FALSE(block.entity(1) || block.entity(64));
  });
  world = World();
  EXPECT_FALSE(reader.contains(entity));
  EXPECT_REFUSED(reader.each_block([](const QueryBlock&) {}), "destroyed");
}

}  // namespace
}  // namespace dynamic_test
