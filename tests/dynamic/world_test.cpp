#include <inlay/dynamic/redefine.hpp>

#include "dynamic/types.hpp"

namespace dynamic_test {
namespace {

using DynamicWorld = Fixture;

TEST_F(DynamicWorld, SpawnsGiveTheKindsAndHandlesOfTypedSpawns) {
  World typed;
  for (int round = 0; round < 3; ++round) {
    const Entity one = *dynamic::spawn(world, {frozen, position, texture});
    EXPECT_EQ(one, typed.spawn(Position{}, Frozen{}, Texture{}));
    EXPECT_EQ(world.kind(one), typed.kind(one));
    EXPECT_EQ(dynamic::kind(world, schema, one), (Types{&frozen, &position}));
    EXPECT_EQ(*dynamic::spawn_many(world, 100, {label, cargo}),
              typed.spawn_many(100, Label{}, Cargo{}));
    EXPECT_EQ(*dynamic::spawn(world, {}), typed.spawn());
    EXPECT_EQ(world.spawn(Position{}, Frozen{}), typed.spawn(Position{}, Frozen{}));
    world.destroy(one);
    typed.destroy(one);
    EXPECT_REFUSED(dynamic::kind(world, schema, one), "kind", "dead");
  }
}

TEST_F(DynamicWorld, ValuesStartAsDefaultsValuesOrCopies) {
  const Label text{std::string(40, 'a'), 2};
  const Scale size(3, 4);
  const Entities all = *dynamic::spawn_many(world, 130,
                                            {mana,
                                             cursed,
                                             {position, with("y", 5)},
                                             ConstRef(label, &text),
                                             ConstRef(scale, &size),
                                             {socket, with("port", 80)},
                                             {book, with("spells", Value::List{"ice"})}});
  ASSERT_EQ(all.size(), 130U);
  for (const Entity entity : all) {
    EXPECT_EQ(points(entity), 10);
    EXPECT_TRUE(dynamic::try_get(world, entity, cursed));
    EXPECT_EQ(world.get<Position>(entity).y, 5);
    EXPECT_EQ(world.get<Label>(entity).text, text.text);
    EXPECT_EQ(world.get<Scale>(entity).y, 4);
    EXPECT_EQ(world.get<Socket>(entity).port + *world.get<Socket>(entity).handle, 87);
    EXPECT_EQ(dynamic::get(world, entity, book).to_value()["spells"], Value(Value::List{"ice"}));
  }
}

TEST_F(DynamicWorld, AFillGivesEachEntityItsOwnValuesBeforeObserversRun) {
  // Gaps, so that the values come in short runs as well as in whole blocks.
  const Entities old = *dynamic::spawn_many(world, 100, {cursed, {position, with("y", 5)}, label});
  for (std::size_t i = 0; i < old.size(); i += 3) world.destroy(old[i]);
  std::vector<float> seen;
  const inlay::Observer watch = world.on_add<Position>(
      [&](World& own, Entity entity) { seen.push_back(own.get<Position>(entity).x); });

  const auto fill = [](std::size_t component, std::size_t first, std::size_t count, void* values) {
    ASSERT_NE(component, 0U);
    for (std::size_t i = 0; i < count; ++i) {
      if (component == 1) static_cast<Position*>(values)[i].x = static_cast<float>(first + i);
      if (component == 2) static_cast<Label*>(values)[i].text = std::to_string(first + i);
    }
  };
  const Entities all =
      *dynamic::spawn_many(world, 200, {cursed, {position, with("y", 7)}, label}, fill);
  ASSERT_EQ(seen.size(), 200U);
  for (std::size_t i = 0; i < all.size(); ++i) {
    EXPECT_EQ(seen[i], static_cast<float>(i));
    EXPECT_EQ(world.get<Position>(all[i]).x, static_cast<float>(i));
    EXPECT_EQ(world.get<Position>(all[i]).y, 7);
    EXPECT_EQ(world.get<Label>(all[i]).text, std::to_string(i));
  }
}

TEST_F(DynamicWorld, AFillThatThrowsSpawnsNothing) {
  const auto fill = [](std::size_t, std::size_t first, std::size_t, void* value) {
    static_cast<Label*>(value)->text.assign(40, 'a');
    if (first == 70) throw inlay::Error("row 70 is bad");
  };
  EXPECT_REFUSED(dynamic::spawn_many(world, 100, {label}, fill), "row 70");
  EXPECT_REFUSED(dynamic::spawn_many(world, 100, {label}, {}), "spawn_many", "empty");
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(world.spawn(), World().spawn());
}

TEST_F(DynamicWorld, ARefusedSpawnChangesNothing) {
  const Socket open;
  EXPECT_THAT(why(dynamic::spawn(world, {position, {mana, with("points", "x")}})),
              HasSubstr("Mana.points"));
  EXPECT_THAT(why(dynamic::spawn_many(world, 3, {{mana, 1.5}})), HasSubstr("Mana"));
  EXPECT_REFUSED(dynamic::spawn(world, {mana, position, mana}), "spawn", "Mana twice");
  EXPECT_REFUSED(dynamic::spawn(world, {targets}), "spawn", "relation", "Use link");
  EXPECT_REFUSED(dynamic::spawn(world, {*mana.fields()[0].type}), "spawn", "i32", "only a part");
  EXPECT_REFUSED(dynamic::spawn(world, {scale}), "spawn", "no default constructor");
  EXPECT_REFUSED(dynamic::spawn(world, {ConstRef(socket, &open)}), "spawn", "cannot be copied");
  EXPECT_REFUSED(dynamic::spawn(world, {ConstRef(mana, nullptr)}), "spawn", "null");
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(world.spawn(), World().spawn());
}

TEST_F(DynamicWorld, ManyAreFoundAtOnceAndOnlyEditsAreMarked) {
  const Entities all = {world.spawn(Position{1, 2}), world.spawn(), world.spawn(Position{}), {}};
  world.destroy(all[2]);
  const void* const only = &world.get<Position>(all[0]);
  dynamic::Tracker tracker(world, position);
  EXPECT_EQ(tracker.update().added, Entities{all[0]});

  std::vector<const void*> read(4, this);
  dynamic::try_get_many(world, all, position, read);
  EXPECT_EQ(read, (std::vector<const void*>{only, nullptr, nullptr, nullptr}));
  EXPECT_TRUE(tracker.update().changed.empty());

  std::vector<void*> written(4, this);
  dynamic::try_edit_many(world, all, position, written);
  EXPECT_TRUE(std::ranges::equal(written, read));
  EXPECT_EQ(tracker.update().changed, Entities{all[0]});

  dynamic::try_edit_many(world, all, mana, written);
  EXPECT_EQ(written, std::vector<void*>(4));
  EXPECT_REFUSED(dynamic::try_get_many(world, all, position, {}), "4 entities", "0 addresses");
  EXPECT_REFUSED(dynamic::try_edit_many(world, {}, position, written), "try_edit_many");
}

TEST_F(DynamicWorld, ComponentsAreReadWrittenAndRemoved) {
  const Entity entity = world.spawn(Position{1, 2});
  EXPECT_EQ(dynamic::get(world, entity, position).address(), &world.get<Position>(entity));
  EXPECT_FALSE(dynamic::try_get(world, entity, mana));
  EXPECT_REFUSED(dynamic::get(world, entity, mana), "get<Mana>", "has no Mana", "try_get");
  EXPECT_REFUSED(dynamic::edit(world, entity, mana), "edit<Mana>", "has no Mana");
  EXPECT_REFUSED(dynamic::touch(world, entity, mana), "touch<Mana>", "has no Mana");
  EXPECT_REFUSED(dynamic::try_get(world, entity, likes), "try_get", "relation");

  const inlay::Snapshot before = world.snapshot();
  dynamic::edit(world, entity, position).as<Position>().x = 9;
  dynamic::set(world, entity, {mana, with("points", 3)}).value();
  dynamic::set(world, entity, cargo).value();
  dynamic::set(world, entity, cursed).value();
  EXPECT_EQ(points(entity), 3);
  EXPECT_FALSE(dynamic::set(world, entity, {mana, with("points", true)}));
  EXPECT_EQ(points(entity), 3);
  EXPECT_TRUE(dynamic::remove(world, entity, cargo));
  EXPECT_FALSE(dynamic::remove(world, entity, cargo));
  world.restore(before);
  EXPECT_EQ(world.get<Position>(entity).x, 1);

  world.destroy(entity);
  EXPECT_FALSE(dynamic::try_get(world, entity, position));
  EXPECT_FALSE(dynamic::remove(world, entity, position));
  EXPECT_REFUSED(dynamic::get(world, entity, position), "dead");
  EXPECT_REFUSED(dynamic::set(world, entity, position), "set<Position>", "dead");
}

TEST_F(DynamicWorld, SetReplacesTheWholeValueAtItsAddress) {
  const std::string text(40, 'a');
  const Entity entity = world.spawn(Label{"old", 5}, Position{1, 2}, Socket{}, Cargo{});
  const Label& kept = world.get<Label>(entity);
  dynamic::set(world, entity, {label, with("text", text)}).value();
  EXPECT_EQ(kept.size, 1);
  for (const Type* type : {&label, &position, &cargo}) {
    dynamic::set(world, entity, dynamic::get(world, entity, *type)).value();
  }
  EXPECT_EQ(kept.text, text);
  EXPECT_EQ(world.get<Position>(entity).y, 2);
  dynamic::set(world, entity, {socket, with("port", 1)}).value();
  EXPECT_EQ(world.get<Socket>(entity).port, 1);
}

struct Fragile {
  static inline int copies_left = 0;
  Fragile() = default;
  Fragile& operator=(const Fragile&) = default;
  Fragile(const Fragile& other) : text(other.text) {
    if (copies_left-- == 0) throw std::runtime_error("no copy");
  }
  std::string text = std::string(40, 'f');
};

TEST_F(DynamicWorld, ACopyThatThrowsLeavesTheOldValueOrNone) {
  schema.add<Fragile>("Fragile").field("text", &Fragile::text);
  const Fragile fresh;
  const ConstRef ref(schema.type<Fragile>(), &fresh);
  const Entity entity = world.spawn();
  world.emplace<Fragile>(entity);
  world.emplace_resource<Fragile>();
  for (const int copies : {0, 1}) {
    Fragile::copies_left = copies;
    EXPECT_THROW(dynamic::set(world, entity, ref).value(), std::runtime_error);
    EXPECT_EQ(world.has<Fragile>(entity), copies == 0);
    Fragile::copies_left = copies;
    EXPECT_THROW(dynamic::set_resource(world, ref).value(), std::runtime_error);
    EXPECT_EQ(world.has_resource<Fragile>(), copies == 0);
  }
}

TEST_F(DynamicWorld, ResourcesAreReadWrittenAndRemoved) {
  EXPECT_FALSE(dynamic::try_resource(world, label));
  EXPECT_REFUSED(dynamic::resource(world, label), "resource<", "no ", "try_resource");
  EXPECT_REFUSED(dynamic::edit_resource(world, label), "edit_resource<");
  EXPECT_REFUSED(dynamic::set_resource(world, targets), "set_resource", "relation");
  EXPECT_FALSE(dynamic::set_resource(world, {label, 3}));
  EXPECT_FALSE(world.has_resource<Label>());

  dynamic::set_resource(world, {label, with("size", 2)}).value();
  const Label& kept = world.resource<Label>();
  const inlay::Snapshot before = world.snapshot();
  dynamic::set_resource(world, {label, with("text", "new")}).value();
  EXPECT_EQ(kept.text, "new");
  world.restore(before);
  dynamic::edit_resource(world, label).as<Label>().size = 8;
  EXPECT_EQ(dynamic::resource(world, label).as<Label>().size, 8);
  world.restore(before);
  EXPECT_EQ(world.resource<Label>().size, 2);
  EXPECT_TRUE(dynamic::remove_resource(world, label));
  EXPECT_FALSE(dynamic::remove_resource(world, label));
}

TEST_F(DynamicWorld, ObserversHearTypedAndDynamicCalls) {
  std::string heard;
  const auto note = [&](char letter) {
    return [&heard, letter](World&, Entity) { heard += letter; };
  };
  dynamic::on_add(world, mana, note('a'));
  dynamic::on_remove(world, mana, note('r'));
  inlay::Observer changes = dynamic::on_change(world, mana, note('c'));
  dynamic::on_add(world, position, note('p'));
  world.on_change<Position>(note('t'));

  const Entity entity = *dynamic::spawn(world, {mana});
  dynamic::set(world, entity, mana).value();
  dynamic::edit(world, entity, mana);
  dynamic::touch(world, entity, mana);
  changes.disconnect();
  dynamic::touch(world, entity, mana);
  world.set(entity, Position{});
  dynamic::set(world, entity, position).value();
  world.destroy(entity);
  EXPECT_EQ(heard, "accptr");
  EXPECT_REFUSED(dynamic::on_add(world, likes, note('x')), "on_add", "relation");
  EXPECT_REFUSED(dynamic::on_change(world, mana, {}), "on_change", "empty");
}

TEST_F(DynamicWorld, CommandsCopyAtOnceAndChangeAtApply) {
  const Entity old = *dynamic::spawn(world, {mana});
  const Entity doomed = world.spawn();
  inlay::Commands commands(world);
  Entity born;
  {
    const Label text{std::string(40, 'a'), 2};
    dynamic::spawn(commands, {ConstRef(label, &text), book}, [&](World&, Entity entity) {
      born = entity;
    }).value();
    dynamic::set(commands, old, ConstRef(label, &text)).value();
  }
  dynamic::set(commands, doomed, mana).value();
  dynamic::remove(commands, old, mana);
  EXPECT_FALSE(dynamic::set(commands, old, {mana, "x"}));
  EXPECT_FALSE(dynamic::spawn(commands, {{mana, "x"}}));
  EXPECT_REFUSED(dynamic::spawn(commands, {mana, mana}), "twice");
  EXPECT_REFUSED(dynamic::remove(commands, old, likes), "relation");
  EXPECT_EQ(commands.size(), 4U);
  EXPECT_EQ(points(old), 10);

  world.destroy(doomed);
  commands.apply();
  EXPECT_EQ(world.get<Label>(born).text, world.get<Label>(old).text);
  EXPECT_FALSE(dynamic::try_get(world, old, mana));
}

TEST_F(DynamicWorld, ALockedWorldRefusesEveryChange) {
  const Entity entity = *dynamic::spawn(world, {mana});
  dynamic::set_resource(world, mana).value();
  const NamedQuery writer = query({QueryTerm::write(mana)});
  dynamic::Tracker tracker = dynamic::Tracker::entities(world);
  schedule.add("meddle", [&] {
    const char* const locked = "systems are running";
    EXPECT_EQ(points(entity), 10);
    EXPECT_REFUSED(dynamic::spawn(world, {mana}), locked);
    EXPECT_REFUSED(dynamic::spawn_many(world, 2, {mana}), locked);
    EXPECT_REFUSED(dynamic::edit(world, entity, mana), locked);
    EXPECT_REFUSED(dynamic::touch(world, entity, mana), locked);
    EXPECT_REFUSED(dynamic::set(world, entity, mana), locked);
    EXPECT_REFUSED(dynamic::remove(world, entity, mana), locked);
    EXPECT_REFUSED(dynamic::edit_resource(world, mana), locked);
    EXPECT_REFUSED(dynamic::set_resource(world, mana), locked);
    EXPECT_REFUSED(dynamic::remove_resource(world, mana), locked);
    EXPECT_REFUSED(dynamic::link(world, entity, entity, likes), locked);
    EXPECT_REFUSED(dynamic::unlink(world, entity, entity, likes), locked);
    EXPECT_REFUSED(dynamic::unlink(world, entity, likes), locked);
    EXPECT_REFUSED(dynamic::send(world, shout), locked);
    EXPECT_REFUSED(dynamic::on_add(world, mana, [](World&, Entity) {}), locked);
    EXPECT_REFUSED(writer.try_edit(entity, 0), locked);
    EXPECT_REFUSED(writer.each_block([](const QueryBlock&) {}), locked);
    EXPECT_REFUSED(tracker.update(), locked);
  });
  schedule.run(world, 1);
}

TEST_F(DynamicWorld, ATypeOfAnotherLayoutIsRefusedAndNotMisread) {
  inlay::Schema other;
  const Type& wider = **other.define("Mana", {{"points", "f64"}});
  const Entity entity = *dynamic::spawn(world, {mana});
  const NamedQuery stale = query({QueryTerm::read(wider)});
  EXPECT_REFUSED(dynamic::try_get(world, entity, wider), "two layouts");
  EXPECT_REFUSED(dynamic::set(world, entity, wider), "two layouts");
  EXPECT_REFUSED(stale.count(), "two layouts");
  EXPECT_REFUSED(stale.try_get(entity, 0), "two layouts");
  EXPECT_REFUSED(stale.each_block([](const QueryBlock&) {}), "two layouts");
}

TEST_F(DynamicWorld, WhatWasMadeFromARedefinedTypeThrows) {
  const Entity entity = *dynamic::spawn(world, {{mana, with("points", 3)}});
  const NamedQuery stale = query({QueryTerm::read(mana)});
  dynamic::Tracker tracker(world, mana);
  static_cast<void>(tracker.update());
  ASSERT_EQ(stale.count(), 1U);

  const Type& wider = **dynamic::redefine(world, schema, "Mana", {{"points", "f64"}});
  EXPECT_EQ(dynamic::get(world, entity, wider).to_value(), with("points", 3.0));
  EXPECT_EQ(tracker.update().changed, Entities{entity});
  EXPECT_REFUSED(dynamic::get(world, entity, mana), "Mana");
  EXPECT_REFUSED(dynamic::spawn(world, {mana}), "Mana");
  EXPECT_REFUSED(stale.each_block([](const QueryBlock&) {}), "Mana");
  EXPECT_REFUSED(stale.try_get(entity, 0), "Mana");
  EXPECT_THAT(why(dynamic::redefine(world, schema, "Shout", {})), HasSubstr("is an event"));
}

struct Stranger {
  int number = 0;
};

TEST_F(DynamicWorld, ContentsListWhatTheWorldHolds) {
  const Entity entity = *dynamic::spawn(world, {position, mana, label});
  world.remove<Label>(entity);
  world.set(entity, Stranger{});
  world.set_name(entity, "named");
  inlay::set_parent(world, world.spawn(), entity);
  inlay::link<Likes>(world, entity, entity);
  dynamic::set_resource(world, book).value();
  world.send(Hit{});
  dynamic::send(world, shout).value();
  schedule.run(world, 1);

  const dynamic::Contents held = dynamic::contents(world, schema);
  EXPECT_EQ(held.components, (Types{&mana, &position}));
  EXPECT_EQ(held.resources, (Types{&book, &schema.type<inlay::Time>()}));
  EXPECT_EQ(held.relations, Types{&likes});
  EXPECT_THAT(held.unknown, testing::ElementsAre(HasSubstr("Stranger")));
}

}  // namespace
}  // namespace dynamic_test
