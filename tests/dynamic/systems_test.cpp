#include "dynamic/types.hpp"

namespace dynamic_test {
namespace {

using DynamicSystems = Fixture;
using inlay::Envelope;

void idle(const SystemContext&) {}

TEST_F(DynamicSystems, AddedAndChangedMeanSinceTheLastRun) {
  const Entities all = *dynamic::spawn_many(world, 3, {mana});
  Entities added;
  Entities changed;
  dynamic::add_system(
      schedule, "watch",
      {.queries = {{QueryTerm::added(mana)}, {QueryTerm::write(mana), QueryTerm::changed(mana)}}},
      [&](const SystemContext& context) {
        added = context.query(0).entities();
        changed.clear();
        context.query(1).each(
            [&](Entity entity, std::span<void* const>) { changed.push_back(entity); });
        EXPECT_EQ(context.query(0).contains(all[0]), added == all);
      });
  schedule.run(world, 1);
  EXPECT_EQ(added, all);
  EXPECT_EQ(changed, all);
  dynamic::edit(world, all[1], mana);
  const Entity late = *dynamic::spawn(world, {mana});
  schedule.run(world, 1);
  EXPECT_EQ(added, Entities{late});
  EXPECT_EQ(changed, (Entities{all[1], late}));
  schedule.run(world, 1);
  EXPECT_EQ(changed, Entities{});
}

TEST_F(DynamicSystems, TheyUseResourcesLinksAndCommands) {
  const Entity ship = world.spawn();
  inlay::link<Likes>(world, ship, ship);
  const Type& time = schema.type<inlay::Time>();
  dynamic::add_system(
      schedule, "work",
      {.reads_resources = {&time, &label}, .writes_resources = {&mana}, .commands = true},
      [&](const SystemContext& context) {
        EXPECT_EQ(context.resource(time).as<inlay::Time>().dt, 2);
        EXPECT_FALSE(context.try_resource(label));
        EXPECT_REFUSED(context.resource(label), "\"work\"", "no Label", "try_resource");
        EXPECT_EQ(dynamic::targets(context.relations(), ship, likes).size(), 1U);
        context.edit_resource(mana).assign(with("points", 1)).value();
        dynamic::set(context.commands(), ship, context.resource(mana)).value();
        EXPECT_FALSE(dynamic::try_get(world, ship, mana));
      });
  EXPECT_REFUSED(schedule.run(world, 2), "edit_resource", "no Mana");
  dynamic::set_resource(world, mana).value();
  schedule.run(world, 2);
  EXPECT_EQ(points(ship), 1);
}

TEST_F(DynamicSystems, WhatWasNotDeclaredIsRefused) {
  dynamic::set_resource(world, mana).value();
  std::optional<NamedQuery> kept;
  dynamic::add_system(
      schedule, "sly", {.queries = {{}}, .reads_resources = {&mana}, .reads_events = {&hit}},
      [&](const SystemContext& context) {
        kept = context.query(0);
        EXPECT_REFUSED(context.query(1), "\"sly\"", "not declared", "queries");
        EXPECT_REFUSED(context.try_resource(label), "Label to reads_resources");
        EXPECT_REFUSED(context.edit_resource(mana), "Mana to writes_resources");
        EXPECT_REFUSED(context.send(hit), "Hit to sends_events");
        EXPECT_REFUSED(context.read(shout, [](ConstRef, const Envelope&) {}), "reads_events");
        EXPECT_REFUSED(context.commands(), "Set commands");
        EXPECT_REFUSED(context.world(), "reads_world");
        EXPECT_REFUSED(context.edit_world(), "writes_world");
      });
  schedule.run(world, 1);
  EXPECT_REFUSED(kept->count(), "was kept");
  schedule.remove("sly");
  EXPECT_REFUSED(kept->contains({}), "was kept");
}

TEST_F(DynamicSystems, AWrongDeclarationAddsNothing) {
  const auto add = [&](const dynamic::SystemAccess& access) {
    dynamic::add_system(schedule, "wrong", access, idle);
  };
  EXPECT_REFUSED(add({.queries = {{}, {QueryTerm::read(likes)}}}), "add_system", "query 1",
                 "relation");
  EXPECT_REFUSED(add({.reads_resources = {nullptr}}), "null");
  EXPECT_REFUSED(add({.writes_resources = {&targets}}), "relation");
  EXPECT_REFUSED(add({.sends_events = {&mana}}), "Mana", "define_event");
  EXPECT_REFUSED(add({.reads_events = {&texture}}), "Texture", "transient");
  EXPECT_REFUSED(dynamic::add_system(schedule, "wrong", {}, {}), "empty");
  EXPECT_FALSE(schedule.has("wrong"));
  add({});
  EXPECT_REFUSED(add({}), "already");
}

TEST_F(DynamicSystems, TheyWaitForTypedSystemsOnlyWhereAccessConflicts) {
  using inlay::Query;
  const auto waits = [](auto typed, const dynamic::SystemAccess& access) {
    inlay::Schedule pair;
    pair.add("typed", typed);
    dynamic::add_system(pair, "dynamic", access, idle);
    return pair.graph().find("->") != std::string::npos;
  };
  const auto mover = [](Query<Position, inlay::With<Frozen>>) {};
  EXPECT_TRUE(waits(mover, {.queries = {{QueryTerm::read(position)}}}));
  EXPECT_FALSE(
      waits(mover, {.queries = {{QueryTerm::write(position), QueryTerm::without(frozen)}}}));
  EXPECT_FALSE(waits(mover, {.queries = {{QueryTerm::write(mana), QueryTerm::with(position)}}}));
  EXPECT_TRUE(waits(
      mover, {.queries = {{QueryTerm::read(position).via_parent(), QueryTerm::without(frozen)}}}));
  EXPECT_TRUE(waits(mover, {.queries = {{QueryTerm::changed(position)}}}));
  EXPECT_FALSE(waits(mover, {.writes_resources = {&position}, .commands = true}));
  EXPECT_TRUE(waits(mover, {.reads_world = true}));
  const auto reader = [](inlay::Res<const Label>, inlay::EventReader<Hit>) {};
  EXPECT_FALSE(waits(reader, {.reads_resources = {&label}, .reads_events = {&hit}}));
  EXPECT_TRUE(waits(reader, {.writes_resources = {&label}}));
  EXPECT_TRUE(waits(reader, {.sends_events = {&hit}}));
}

TEST_F(DynamicSystems, OneMayTakeTheWorldOrRunOnAConstOne) {
  const Type& time = schema.type<inlay::Time>();
  float seen = 0;
  dynamic::add_system(schedule, "draw",
                      {.queries = {{}}, .reads_resources = {&time}, .reads_world = true},
                      [&](const SystemContext& context) {
                        EXPECT_EQ(context.query(0).count(), context.world().size());
                        seen = context.resource(time).as<inlay::Time>().dt;
                      });
  schedule.run(std::as_const(world), 3);
  EXPECT_EQ(seen, 3);
  dynamic::add_system(schedule, "build", {.writes_world = true}, [&](const SystemContext& context) {
    dynamic::spawn(context.edit_world(), {mana}).value();
  }).before("draw");
  EXPECT_REFUSED(schedule.run(std::as_const(world)), "\"build\"", "const World");
  schedule.run(world, 1);
  EXPECT_EQ(world.size(), 1U);
}

TEST_F(DynamicSystems, TypedAndDynamicSystemsShareAQueue) {
  std::vector<int> typed;
  std::vector<inlay::EventId> causes;
  schedule.add("strike", [](inlay::EventWriter<Hit> hits) { hits.send({2}); });
  dynamic::add_system(schedule, "echo", {.reads_events = {&hit, &hit}, .sends_events = {&hit}},
                      [&](const SystemContext& context) {
                        context.read(hit, [&](ConstRef event, const Envelope& envelope) {
                          if (envelope.cause) return;
                          for (int i = 0; i < 20; ++i) context.send(event, envelope.id).value();
                          EXPECT_LE(event.as<Hit>().damage, 2);
                        });
                        EXPECT_FALSE(context.send({hit, "x"}));
                      });
  schedule.add("count", [&](inlay::EventReader<Hit> hits) {
    for (const auto [event, envelope] : hits.with_envelopes()) {
      typed.push_back(event.damage);
      causes.push_back(envelope.cause);
    }
  });
  const inlay::EventId first = *dynamic::send(world, {hit, with("damage", 1)});
  schedule.run(world, 1);
  ASSERT_EQ(typed.size(), 42U);
  EXPECT_EQ(std::ranges::count(typed, 1), 21);
  EXPECT_EQ(std::ranges::count(causes, first), 20);
}

TEST_F(DynamicSystems, DefinedEventsAreReadOnceAndRollBack) {
  const Type& whisper = **dynamic::define_event(schema, "Whisper", {});
  EXPECT_FALSE(dynamic::define_event(schema, "Whisper", {}));
  EXPECT_REFUSED(dynamic::send(world, mana), "send", "define_event");
  EXPECT_THAT(why(dynamic::send(world, {shout, with("words", 1)})), HasSubstr("Shout.words"));

  std::string heard;
  const inlay::System listener =
      dynamic::add_system(schedule, "listen", {.reads_events = {&shout, &whisper}},
                          [&](const SystemContext& context) {
                            context.read(whisper, [&](ConstRef, const Envelope&) { heard += '.'; });
                            context.read(shout, [&](ConstRef event, const Envelope&) {
                              heard += event.to_value()["words"].as<std::string>();
                            });
                          })
          .on_events();
  dynamic::add_system(
      schedule, "speak", {.sends_events = {&shout}},
      [&](const SystemContext& context) { context.send({shout, with("words", "b")}).value(); });
  dynamic::send(world, {shout, with("words", "a")}).value();
  dynamic::send(world, whisper).value();
  schedule.run(world, 1);
  const inlay::Snapshot snapshot = world.snapshot();
  schedule.run(world, 1);
  EXPECT_EQ(heard, ".ab");
  world.restore(snapshot);
  schedule.run(world, 1);
  EXPECT_EQ(heard, ".abb");

  // Events that have been read are dropped, so only a reader that falls behind meets the limit.
  inlay::Schedule strict({.name = "strict", .max_backlog = 3});
  for (int tick = 0; tick < 10; ++tick) {
    schedule.run(world, 1);
    strict.run(world, 1);
  }
  listener.pause();
  for (int tick = 0; tick < 4; ++tick) schedule.run(world, 1);
  EXPECT_REFUSED(strict.run(world, 1), "main/listen", "unread Shout events");
}

}  // namespace
}  // namespace dynamic_test
