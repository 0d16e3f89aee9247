#include <inlay/io.hpp>

#include "dynamic/mirrored.hpp"

namespace dynamic_test {
namespace {

using DynamicSaves = Mirrored;

enum class Mood : std::uint8_t { angry, calm = 9 };
struct Mind {
  Mood mood = Mood::calm;
};

TEST_F(DynamicSaves, AnEnumThatIsMadeAtRunTimeGoesByItsNames) {
  dynamic::define_enum(schema, "Mood", {{"angry", -3}, {"calm", 0}}).value();
  const inlay::Type& mind = **schema.define("Mind", {{"mood", "Mood", "angry"}});
  const Entity thinker = *dynamic::spawn(world, {mind});
  EXPECT_EQ(dynamic::get(world, thinker, mind).to_value()["mood"], Value("angry"));
  EXPECT_THAT(why(dynamic::set(world, thinker, {mind, with("mood", 1)})), HasSubstr("Mood"));

  inlay::Schema ported;
  ported.add<Mind>();
  World loaded;
  load_bytes(loaded, ported, *save_bytes(world, schema)).value();
  EXPECT_EQ(loaded.get<Mind>(thinker).mood, Mood::angry);
}

TEST_F(DynamicSaves, AnEnumThatIsMadeAtRunTimeIsChecked) {
  const auto refusal = [&](const char* name, std::vector<inlay::Enumerator> names) {
    return why(dynamic::define_enum(schema, name, std::move(names)));
  };
  EXPECT_THAT(refusal("Mana", {{"a", 0}}), HasSubstr("another type"));
  EXPECT_THAT(refusal("Mood", {}), HasSubstr("1 to 4096"));
  EXPECT_THAT(refusal("Mood", {{"a b", 0}}), HasSubstr("a b"));
  EXPECT_THAT(refusal("Mood", {{"a", 0}, {"a", 1}}), HasSubstr("a is given twice"));
  EXPECT_THAT(refusal("Mood", {{"a", 1}, {"b", 1}}), HasSubstr("a and b have the same value"));

  const inlay::Type& wide =
      **dynamic::define_enum(schema, "Wide", {{"a", 1}, {"b", 1LL << 40}}, true);
  EXPECT_EQ(dynamic::Object::make(wide, "a|b")->ref().to_value(), Value((1LL << 40) + 1));
  EXPECT_THAT(why(dynamic::redefine(world, schema, "Wide", {})), HasSubstr("has fields"));
}

TEST_F(DynamicSaves, AMirrorStartsOverAfterALoad) {
  World other;
  const Entities loaded = *dynamic::spawn_many(other, 3, {position, book});
  inlay::link<Likes>(other, loaded[0], loaded[1], {loaded[2]});
  inlay::set_parent(other, loaded[2], loaded[0]);
  other.set_resource(Orders{loaded[1], {}});

  const Entities old = *dynamic::spawn_many(world, 5000, {position});
  for (std::size_t i = 4; i + 1 < old.size(); ++i) world.destroy(old[i]);
  world.set_name(old[0], "old");
  world.set_resource(Orders{old[1], {}});
  dynamic::set_resource(world, mana).value();
  sync();
  load_bytes(world, schema, *save_bytes(other, schema)).value();
  const outside::Traffic sent = sync();
  EXPECT_EQ(sent.destroys, 5U);
  EXPECT_EQ(sent.spawns, 3U);
  EXPECT_EQ(sync(), outside::Traffic{});
  // The trackers leave nothing in a save.
  EXPECT_EQ(*save_bytes(world, schema), *save_bytes(other, schema));
}

TEST_F(DynamicSaves, UnreadDefinedEventsAreSaved) {
  std::string heard;
  const inlay::System listener = dynamic::add_system(
      schedule, "listen", {.reads_events = {&shout}}, [&](const SystemContext& context) {
        context.read(shout, [&](ConstRef event, const inlay::Envelope&) {
          heard += event.to_value()["words"].as<std::string>();
        });
      });
  listener.pause();
  for (const char* words : {"a", "b"}) {
    dynamic::send(world, {shout, with("words", words)}).value();
    schedule.run(world, 1);
  }
  listener.resume();
  for (const auto format : {inlay::SaveFormat::binary, inlay::SaveFormat::json}) {
    World loaded;
    load_bytes(loaded, schema, *save_bytes(world, schema, {.format = format})).value();
    schedule.run(loaded, 1);
    schedule.run(loaded, 1);
  }
  EXPECT_EQ(heard, "abab");
}

TEST_F(DynamicSaves, ASaveIsReadWithoutItsCxxTypes) {
  const Entities all = world.spawn_many(2, Position{1, 2});
  inlay::link<Targets>(world, all[0], all[1], {5});
  inlay::OpenedSave opened = *inlay::open_save_bytes(*save_bytes(world, schema));
  const Type& relation = **opened.schema.find("Targets");
  const Type& place = **opened.schema.find("Position");
  EXPECT_EQ(Entities(dynamic::sources(opened.world, all[1], relation)), Entities{all[0]});
  EXPECT_EQ(dynamic::find_link(opened.world, all[0], all[1], relation).to_value(),
            with("priority", 5));
  EXPECT_EQ(dynamic::get(opened.world, all[0], place).to_value()["y"], Value(2.0));
  EXPECT_EQ(NamedQuery::make(opened.world, {QueryTerm::read(place).via(relation)})->count(), 1U);
  EXPECT_REFUSED(dynamic::unlink(opened.world, all[0], relation), "only be read");
}

}  // namespace
}  // namespace dynamic_test
