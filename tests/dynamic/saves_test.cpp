#include <inlay/io.hpp>

#include "dynamic/mirrored.hpp"

namespace dynamic_test {
namespace {

using DynamicSaves = Mirrored;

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
