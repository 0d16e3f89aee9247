#include <gmock/gmock.h>
#include <inlay/history.hpp>

#include "io/town.hpp"
#include "support/child.hpp"
#include "support/expect_error.hpp"

namespace {

class Replaying : public testing::Test {
 protected:
  /// Plays until a tick, with inputs of every kind, and notes each state's hash.
  void play_to(std::uint64_t end) {
    for (std::uint64_t tick = 0; (tick = world.resource<inlay::Time>().tick) < end;) {
      inlay::Inputs inputs;
      inputs.set_resource(town::Gate{tick % 8 == 0 ? 2 : 1});
      if (tick % 5 == 0)
        inputs.send_from(3, town::Rumour{{}, "from outside"})
            .set(world.find("mayor"), Position{1, static_cast<float>(tick)});
      hashes[tick] = hash();
      recorder.record(inputs).value();
      inputs.apply(world);
      step(world);
    }
    hashes[end] = hash();
  }

  inlay::Playback replay(const std::filesystem::path& file) {
    return *inlay::Playback::start(world, town::schema(), *inlay::Recording::open(file), step);
  }

  [[nodiscard]] std::uint64_t hash() const { return inlay::hash(world, town::schema()); }

  Folder folder;
  std::filesystem::path path = folder / "town.replay";
  inlay::World world = town::make_world(3);
  inlay::Schedule rules = town::make_rules();
  inlay::Step step = [this](inlay::World& running) { rules.run(running, 0.5F); };
  inlay::Recorder recorder =
      *inlay::Recorder::start(world, town::schema(), path, {.keyframe_every = 40, .note = "town"});
  std::map<std::uint64_t, std::uint64_t> hashes;
};

TEST_F(Replaying, PausesStepsAndSeeksBothWays) {
  play_to(100);
  recorder.finish().value();
  EXPECT_FAILS(recorder.record(), "finished");
  inlay::Playback playback = replay(path);
  EXPECT_THAT(playback.recording().keyframes(), testing::ElementsAre(3, 40, 80, 100));
  EXPECT_TRUE(playback.recording().finished());
  EXPECT_EQ(playback.recording().note(), "town");
  playback.pause();
  playback.update().value();
  EXPECT_EQ(playback.tick(), 3U);
  for (playback.resume(); !playback.ended();) playback.update().value();
  for (const std::uint64_t tick : {100U, 79U, 70U, 4U, 41U, 99U}) {
    playback.seek(tick).value();
    EXPECT_EQ(hash(), hashes[tick]) << tick;
    playback.step_back().value();
    EXPECT_EQ(hash(), hashes[tick - 1]) << tick;
  }
  const inlay::OpenedSave keyframe = *playback.recording().open_keyframe(40);
  EXPECT_EQ(inlay::hash(keyframe.world, keyframe.schema), hashes[40]);
  EXPECT_FAILS(playback.recording().open_keyframe(50), "tick 50", "40 or 80");
}

TEST_F(Replaying, ReportsTheFirstTickThatDiverges) {
  play_to(30);
  rules.add("cheat", [](inlay::Res<town::Chronicle> chronicle, inlay::Res<const inlay::Time> time) {
    if (time->tick == 16) ++chronicle->digest;
  });
  inlay::Playback playback = replay(path);
  EXPECT_FAILS(playback.seek(30), "town.replay, tick 17", "diverges");
  EXPECT_EQ(playback.diverged_at(), 17U);
  EXPECT_EQ(playback.tick(), 17U);
}

TEST_F(Replaying, FollowsEditsAndRewinds) {
  play_to(10);
  const inlay::Snapshot earlier = world.snapshot();
  play_to(45);
  world.restore(earlier);
  world.spawn(Frozen{});
  play_to(20);
  world.edit<Health>(world.find("mayor")).points = 99;
  inlay::note_edit(world);
  play_to(30);
  recorder.finish().value();
  inlay::Playback playback = replay(path);
  EXPECT_THAT(playback.recording().keyframes(), testing::ElementsAre(3, 10, 20, 30));
  while (!playback.ended()) {
    playback.step().value();
    EXPECT_EQ(hash(), hashes[playback.tick()]);
  }
}

TEST_F(Replaying, PlaysAFileCutAnywhereUpToItsLastWholeTickAndRefusesADamagedOne) {
  const std::size_t start = file_size(path);
  play_to(12);
  recorder.finish().value();
  const std::string bytes = bytes_of(path);
  std::uint64_t reached = 0;
  for (std::size_t size = start; size < bytes.size(); size += size < start + 60 ? 1 : 67) {
    inlay::Playback playback =
        replay(folder.write("cut", bytes.substr(0, size) + std::string(size % 2 * 9, '\0')));
    EXPECT_FALSE(playback.recording().finished());
    playback.seek(1000).value();
    EXPECT_GE(playback.tick(), std::exchange(reached, playback.tick()));
    EXPECT_EQ(hash(), hashes[reached]);

    std::string altered = bytes;
    altered[std::min(size, bytes.size() - 9)] ^= 64;
    EXPECT_FAILS(inlay::Recording::open_bytes(altered), "damaged at byte");
  }
  EXPECT_EQ(reached, 12U);
  EXPECT_FAILS(inlay::Recording::open_bytes(bytes.substr(0, start - 1)), "cut short");
  EXPECT_FAILS(inlay::Recording::open_bytes(replaced(bytes, "\r\n\1", "\r\n\2")),
               "format version 2", "newer");
  EXPECT_FAILS(inlay::load(world, town::schema(), path), "is a recording");
}

TEST_F(Replaying, KeepsTransientComponentsUnlessItPassesAJump) {
  play_to(90);
  inlay::note_edit(world);
  play_to(95);
  const inlay::Entity mayor = world.find("mayor");
  world.set(mayor, Mesh{1});
  inlay::Playback playback = replay(path);
  EXPECT_FALSE(world.has<Mesh>(mayor));
  const auto keeps = [&](std::uint64_t tick) {
    world.set(mayor, Mesh{1});
    playback.seek(tick).value();
    return world.has<Mesh>(mayor);
  };
  for (const std::uint64_t tick : {85U, 5U, 70U, 66U}) EXPECT_TRUE(keeps(tick)) << tick;
  EXPECT_FALSE(keeps(90));
  EXPECT_TRUE(keeps(92));
  EXPECT_FALSE(keeps(66));
  EXPECT_TRUE(keeps(89));
  playback.step().value();
  EXPECT_FALSE(world.has<Mesh>(mayor));
}

TEST_F(Replaying, CannotBeReplacedWhileItIsRecorded) {
  const auto start_another = [&] { return inlay::Recorder::start(world, town::schema(), path); };
  play_to(6);
  EXPECT_FAILS(start_another(), "town.replay", "a recorder is writing it");
  EXPECT_FAILS(inlay::save(world, town::schema(), folder / "./town.replay"), "a recorder");
  EXPECT_TRUE(support::Child([&] { return !start_another(); }).succeeds());
  play_to(9);
  recorder.finish().value();

  inlay::Playback playback = replay(path);
#ifdef _WIN32
  EXPECT_FAILS(start_another(), "town.replay", "while it is in use");
#else
  EXPECT_TRUE(start_another());
#endif
  playback.seek(9).value();
  EXPECT_EQ(hash(), hashes[9]);
  playback.step_back().value();
  EXPECT_EQ(hash(), hashes[8]);
}

TEST_F(Replaying, NoticesThatItsFileIsDeletedOrOverwritten) {
  play_to(6);
  {
    inlay::Playback playback = replay(path);
    folder.write("town.replay", std::string(file_size(path), 'x'));
    EXPECT_FAILS(playback.step(), "town.replay, tick 3", "overwritten");
    EXPECT_FAILS(playback.recording().open_keyframe(3), "overwritten");
  }
  remove(path);
  if (exists(path)) GTEST_SKIP() << "Wine keeps a deleted file, unchanged, until it is closed";
  EXPECT_FAILS(recorder.record(), "town.replay", "deleted");
}

TEST_F(Replaying, LimitsEachKeyframeAndNotTheFile) {
  const inlay::LoadOptions limits{.max_bytes = 400'000};
  const std::string words(100'000, 'w');
  for (int i = 0; i < 6; ++i) {
    const auto inputs = inlay::Inputs().set_resource(town::Rumour{{}, words + std::to_string(i)});
    recorder.record(inputs).value();
    inputs.apply(world);
    step(world);
  }
  ASSERT_GT(file_size(path), limits.max_bytes);
  const std::uint64_t last = hash();
  inlay::Playback playback =
      *inlay::Playback::start(world, town::schema(), *inlay::Recording::open(path, limits), step);
  playback.seek(9).value();
  EXPECT_EQ(hash(), last);
  EXPECT_FAILS(inlay::Recording::open(path, {.max_bytes = 90'000}), "town.replay", "max_bytes");
}

TEST_F(Replaying, NamesAnInputThatTheSchemaLacks) {
  EXPECT_FAILS(recorder.record(inlay::Inputs().send(Score{})), "town.replay", "Score",
               "not in the schema");
}

TEST_F(Replaying, NamesAComponentThatTheSchemaLacksAndKeepsTheTicksBeforeIt) {
  struct Stranger {
    int number;
  };
  play_to(3);
  world.spawn(Stranger{1});
  EXPECT_FAILS(recorder.record(), "Stranger");
  EXPECT_FAILS(recorder.finish(), "Stranger");
  EXPECT_EQ(inlay::Recording::open(path)->last_tick(), 3U);
}

TEST_F(Replaying, AFileOfFormatVersionOneStillMatches) {
  play_to(50);
  inlay::Playback playback = replay(TESTS_FOLDER "history/files/town-1.replay");
  while (!playback.ended()) playback.step().value();
  EXPECT_EQ(hash(), hashes[50]);
}

}  // namespace
