#include "history/locals.hpp"

#include <gmock/gmock.h>

#include <map>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace saved_locals {

struct Surge {
  long size = 0;
  bool is_new = true;
};

struct Swell {
  explicit Swell(std::string its_name) : name(std::move(its_name)) {}
  std::string name;
};
struct Ripple {
  std::string name;
};

namespace {

using inlay::Local;
using testing::HasSubstr;

/// The save of a world in which one system has run once.
template <class F>
inlay::Result<std::string> save_after(F system, const inlay::Schema& schema,
                                      const std::string& name = "a") {
  inlay::World world;
  inlay::Schedule rules;
  rules.add(name, system);
  rules.run(world, 1);
  return inlay::save_bytes(world, schema);
}

template <class F>
void resume(const std::string& bytes, F system, const inlay::Schema& schema) {
  inlay::World world;
  inlay::load_bytes(world, schema, bytes).value();
  inlay::Schedule rules;
  rules.add("a", system);
  rules.run(world, 1);
}

TEST(SavedLocals, LetAFreshWorldCarryOnFromAnyTickInEitherFormat) {
  for (const auto format : {inlay::SaveFormat::binary, inlay::SaveFormat::json}) {
    for (int ticks = 0; ticks < 5; ++ticks) {
      Game first;
      Game second;
      first.run(ticks);
      const std::string bytes = *inlay::save_bytes(first.world, first.schema, {.format = format});
      inlay::load_bytes(second.world, second.schema, bytes).value();
      EXPECT_EQ(second.hash(), first.hash());
      EXPECT_EQ(second.run(3), first.run(3));
    }
  }
}

TEST(SavedLocals, CountInHashesAndDiffs) {
  const inlay::Schema schema;
  inlay::World worlds[2];
  for (inlay::World& world : worlds) {
    inlay::Schedule rules;
    rules.add("a", [&](Local<bool> is_first) { *is_first = &world == worlds; });
    rules.run(world, 1);
  }
  EXPECT_NE(inlay::hash(worlds[0], schema), inlay::hash(worlds[1], schema));
  const auto differences = *inlay::diff(worlds[0], worlds[1], schema);
  ASSERT_EQ(differences.size(), 1U);
  EXPECT_THAT(to_string(differences[0]), HasSubstr("inlay::Local::main::a::0::bool"));
}

TEST(SavedLocals, SurviveAToolThatLacksTheirTypes) {
  Game first;
  Game second;
  first.run(2);
  const auto opened = *inlay::open_save_bytes(*inlay::save_bytes(first.world, first.schema));
  EXPECT_EQ(inlay::hash(opened.world, opened.schema), first.hash());
  inlay::load_bytes(second.world, second.schema, *inlay::save_bytes(opened.world, opened.schema))
      .value();
  EXPECT_EQ(second.run(), first.run());
}

TEST(SavedLocals, Replay) {
  const Folder folder;
  Game first;
  auto recorder = *inlay::Recorder::start(first.world, first.schema, folder / "a.replay",
                                          {.keyframe_every = 3});
  std::vector<std::uint64_t> hashes;
  for (int tick = 0; tick < 8; ++tick, first.run()) {
    hashes.push_back(first.hash());
    recorder.record().value();
  }
  recorder.finish().value();
  Game second;
  auto playback = *inlay::Playback::start(second.world, second.schema,
                                          *inlay::Recording::open(folder / "a.replay"),
                                          [&](inlay::World&) { second.run(); });
  for (const std::size_t tick : {7U, 0U, 4U, 2U}) {
    playback.seek(tick).value();
    EXPECT_EQ(second.hash(), hashes[tick]) << tick;
  }
}

TEST(SavedLocals, AreRefusedWithAdviceIfTheyCannotBeSaved) {
  inlay::Schema schema;
  const auto wave = [](Local<Wave>) {};
  EXPECT_THAT(save_after(wave, schema).error().what(),
              HasSubstr("\"main/a\" keeps a Local<saved_locals::Wave>, whose type is not in the "
                        "schema. Write schema.add<saved_locals::Wave>(\"Wave\")"));
  schema.add<Wave>("Wave");
  EXPECT_THAT(save_after(wave, schema, std::string(200, 'a')).error().what(), HasSubstr("Shorten"));

  using Counts = std::map<int, int>;
  const auto count = [](Local<Counts> counts) { (*counts)[3] = 4; };
  EXPECT_FALSE(save_after(count, schema));
  schema.add<Counts>("Counts");
  resume(
      *save_after(count, schema), [](Local<Counts> counts) { EXPECT_EQ((*counts)[3], 4); }, schema);
}

TEST(SavedLocals, FollowTheUpgradesOfTheirType) {
  const std::string bytes = *save_after([](Local<Wave> wave) { wave->size = 9; }, make_schema());
  inlay::Schema later;
  later.add<Surge>();
  Surge seen;
  const auto look = [&](Local<Surge> surge) { seen = *surge; };
  EXPECT_REFUSED(resume(bytes, look, later), "drop(\"inlay::Local::main::a::0::Wave\")");
  inlay::Upgrades(later).rename("Wave", "Surge");
  resume(bytes, look, later);
  EXPECT_EQ(seen.size, 9);
  EXPECT_TRUE(seen.is_new);

  inlay::Upgrades(later).migrate(1, [](inlay::Migration& old) {
    old.each("Surge", [](inlay::Value& wave) { wave["size"] = 18; });
  });
  resume(bytes, look, later);
  EXPECT_EQ(seen.size, 18);
  inlay::Schema without;
  inlay::Upgrades(without).drop("Wave");
  resume(bytes, [] {}, without);
}

TEST(SavedLocals, BecomeNoResourceWhenTheirTypeLosesItsDefaultConstructor) {
  inlay::Schema earlier;
  earlier.add<Ripple>("Water");
  const std::string bytes = *save_after([](Local<Ripple> own) { own->name = "mine"; }, earlier);
  inlay::Schema later;
  later.add<Swell>("Water").field("name", &Swell::name);
  inlay::World world;
  inlay::load_bytes(world, later, bytes).value();
  EXPECT_FALSE(world.has_resource<Swell>());
  resume(
      *inlay::save_bytes(world, later), [](Local<Ripple> own) { EXPECT_EQ(own->name, "mine"); },
      earlier);
}

TEST(SavedLocals, ChangeTheirTypeOnlyByARenameOrADrop) {
  const std::string bytes = *save_after([](Local<int> count) { *count = 9; }, inlay::Schema());
  float seen = -1;
  const auto look = [&](Local<float> count) { seen = *count; };
  EXPECT_REFUSED(resume(bytes, look, inlay::Schema()), "Local<float>", "Local<int>");
  inlay::Schema renaming;
  inlay::Upgrades(renaming).rename("inlay::Local::main::a::0::i32",
                                   "inlay::Local::main::a::0::f32");
  resume(bytes, look, renaming);
  EXPECT_EQ(seen, 9);
  inlay::Schema dropping;
  inlay::Upgrades(dropping).drop("inlay::Local::main::a::0::i32");
  resume(bytes, look, dropping);
  EXPECT_EQ(seen, 0);
}

}  // namespace
}  // namespace saved_locals
