// What a save does to the file that is already there, and to other saves of it.
#include <gmock/gmock.h>

#include <csignal>

#include "io/town.hpp"
#include "support/expect_error.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

namespace fs = std::filesystem;

class Replacing : public testing::Test {
 protected:
  /// Saves a world that is told from others by its number of entities.
  static inlay::Result<void> save(std::size_t entities, const fs::path& to) {
    inlay::World world;
    world.spawn_many(entities, Health{});
    return inlay::save(world, town::schema(), to);
  }

  static std::size_t entities_in(const fs::path& file) {
    return inlay::open_save(file)->world.size();
  }

  /// Saves one entity in the background, and writes nothing until `release` is set.
  std::future<inlay::Result<void>> save_slowly(const fs::path& to) {
    inlay::World world;
    world.spawn(Health{});
    return inlay::save_in_background(world, town::schema(), to,
                                     {.progress = [go = released](double) { go.wait(); }});
  }

  Folder folder;
  fs::path path = folder / "slot.inlay";
  std::promise<void> release;
  std::shared_future<void> released = release.get_future().share();
};

TEST_F(Replacing, KeepsTheSaveThatWasAskedForLastUnderAnySpelling) {
#ifdef _WIN32
  const char* const alias = "SLOT.inlay";
#else
  const char* const alias = "here/link";
  fs::create_symlink("slot.inlay", folder / "link");
  fs::create_directory_symlink(".", folder / "here");
#endif
  std::vector<std::future<inlay::Result<void>>> earlier;
  for (const char* name : {"slot.inlay", "./slot.inlay", alias, "other"}) {
    earlier.push_back(save_slowly(folder / name));
  }
  inlay::World world;
  world.spawn_many(2, Health{});
  EXPECT_TRUE(inlay::save_in_background(world, town::schema(), fs::proximate(path)).get());
  release.set_value();
  for (auto& each : earlier) EXPECT_TRUE(each.get());
  EXPECT_EQ(entities_in(path), 2U);
  EXPECT_EQ(entities_in(folder / "other"), 1U);
  EXPECT_FALSE(exists(folder / "slot.inlay.saving"));
}

TEST_F(Replacing, LetsAnEarlierSaveLandOnlyIfTheLaterOneFailed) {
  auto overtaken = save_slowly(path);
  auto needed = save_slowly(folder / "other");
  EXPECT_TRUE(save(2, path));
  inlay::World unsaveable;
  unsaveable.spawn(Velocity{});
  EXPECT_FALSE(inlay::save(unsaveable, town::schema(), folder / "other"));
  release.set_value();
  EXPECT_TRUE(overtaken.get() && needed.get());
  EXPECT_EQ(entities_in(path), 2U);
  EXPECT_EQ(entities_in(folder / "other"), 1U);
}

TEST_F(Replacing, InTheBackgroundUsesTheWorkingDirectoryOfTheCall) {
  const fs::path before = fs::current_path();
  fs::current_path(folder / "");
  auto saving = save_slowly("slot.inlay");
  fs::current_path(before);
  release.set_value();
  saving.get().value();
  EXPECT_EQ(entities_in(path), 1U);
}

TEST_F(Replacing, RefusesAReadOnlyFile) {
  save(1, path).value();
  fs::permissions(path, fs::perms::owner_read);
  EXPECT_FAILS(save(2, path), "slot.inlay", "read-only");
  EXPECT_EQ(entities_in(path), 1U);
}

TEST_F(Replacing, LeavesTheOldSaveToItsOtherHardLinks) {
  save(1, path).value();
  fs::create_hard_link(path, folder / "backup");
  save(2, path).value();
  EXPECT_EQ(entities_in(path), 2U);
  EXPECT_EQ(entities_in(folder / "backup"), 1U);
}

TEST_F(Replacing, NamesAFolderThatIsMissing) {
  EXPECT_FAILS(save(1, folder / "no" / "slot"), "slot: cannot write");
}

TEST_F(Replacing, EmptiesADraftThatACrashLeftBehind) {
  folder.write("slot.inlay.saving", std::string(100'000, 'x'));
  save(2, path).value();
  EXPECT_EQ(entities_in(path), 2U);
  EXPECT_FALSE(exists(folder / "slot.inlay.saving"));
}

TEST_F(Replacing, FromSeveralThreadsAtOnceLeavesOneWholeSave) {
  std::vector<std::future<inlay::Result<void>>> savers;
  for (std::size_t i = 1; i <= 8; ++i) {
    savers.push_back(std::async(std::launch::async, [this, i] {
      inlay::World world;
      world.spawn_many(i * 1000, Health{});
      return inlay::save(world, town::make_schema(), path);
    }));
  }
  for (auto& each : savers) EXPECT_NO_THROW(each.get().value());
  EXPECT_EQ(entities_in(path) % 1000, 0U);
}

TEST_F(Replacing, TakesANameInAnyScript) {
  const fs::path name = folder / "" / fs::path(u8"\u30bb\u30fc\u30d6 \u00e9.inlay");
  save(1, name).value();
  save(2, name).value();
  EXPECT_EQ(entities_in(name), 2U);
}

#ifdef _WIN32

TEST_F(Replacing, RefusesAFileThatIsOpen) {
  save(1, path).value();
  const std::ifstream reader(path);
  EXPECT_FAILS(save(2, path), "slot.inlay", "while it is in use");
  EXPECT_EQ(entities_in(path), 1U);
  EXPECT_FALSE(exists(folder / "slot.inlay.saving"));
}

#else

TEST_F(Replacing, WritesThroughLinksThatLeadNowhereYet) {
  fs::create_directory(folder / "cloud");
  fs::create_symlink("cloud/latest", path);
  fs::create_symlink("real.inlay", folder / "cloud/latest");
  save(3, path).value();
  EXPECT_TRUE(is_symlink(path) && is_symlink(folder / "cloud/latest"));
  EXPECT_EQ(entities_in(folder / "cloud/real.inlay"), 3U);

  fs::create_symlink("loop", folder / "loop");
  fs::create_symlink("no/folder", folder / "lost");
  for (const char* name : {"loop", "lost"}) {
    EXPECT_FAILS(save(1, folder / name), name, "cannot write");
    EXPECT_TRUE(is_symlink(folder / name));
  }
}

TEST_F(Replacing, KeepsTheModeAndTakesNoneFromALeftoverDraft) {
  fs::permissions(folder.write("slot.inlay.saving", "left by a crash"), fs::perms::all);
  save(1, path).value();
  EXPECT_EQ(status(path).permissions(), status(folder.write("new", "")).permissions());
  for (const int mode : {0600, 0666, 02750}) {
    fs::permissions(path, static_cast<fs::perms>(mode));
    save(2, path).value();
    EXPECT_EQ(status(path).permissions(), static_cast<fs::perms>(mode));
  }
}

TEST_F(Replacing, KeepsTheOwnerAndTheGroupOrRefuses) {
  save(1, path).value();
  if (chown(path.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "only the superuser can set this up";
  fs::permissions(path, static_cast<fs::perms>(0666));
  save(2, path).value();

  fs::permissions(folder / "", fs::perms::all);
  const pid_t stranger = fork();
  if (stranger == 0) {
    _exit(setuid(4321) == 0 && problem(save(3, path)).find("its owner") != std::string::npos ? 0
                                                                                             : 1);
  }
  int status = -1;
  waitpid(stranger, &status, 0);
  EXPECT_EQ(status, 0);
  struct stat file{};
  ASSERT_EQ(stat(path.c_str(), &file), 0);
  EXPECT_EQ(std::pair(file.st_uid, file.st_gid), std::pair(1234U, 5678U));
  EXPECT_EQ(entities_in(path), 2U);
}

TEST_F(Replacing, WritesIntoAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  save(4, path).value();
  std::string bytes(1 << 16, '\0');
  bytes.resize(static_cast<std::size_t>(read(reader, bytes.data(), bytes.size())));
  close(reader);
  EXPECT_TRUE(is_fifo(path));
  EXPECT_EQ(inlay::open_save_bytes(bytes)->world.size(), 4U);
}

/// Saves in a child process whose files may not pass 1,000 bytes, and returns its wait status.
int save_on_a_small_disk(const inlay::World& world, const std::filesystem::path& path,
                         bool is_killed) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGXFSZ, is_killed ? +[](int) { std::raise(SIGKILL); } : SIG_IGN);
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(problem(inlay::save(world, town::schema(), path))
                  .starts_with(path.string() + ": cannot write")
              ? 0
              : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

TEST_F(Replacing, OnAFullDiskOrWhenKilledKeepsThePreviousSave) {
  path = folder / "slot.json";
  inlay::save(town::make_world(1), town::schema(), path).value();
  const std::string previous = bytes_of(path);
  const inlay::World world = town::make_world(5);
  EXPECT_EQ(save_on_a_small_disk(world, path, false), 0);
  EXPECT_EQ(bytes_of(path), previous);
  EXPECT_EQ(save_on_a_small_disk(world, path, true), SIGKILL);
  EXPECT_EQ(bytes_of(path), previous);

  inlay::save(world, town::schema(), path).value();
  EXPECT_EQ(bytes_of(path),
            *inlay::save_bytes(world, town::schema(), {.format = inlay::SaveFormat::json}));
  EXPECT_FALSE(exists(folder / "slot.json.saving"));
}

#endif

}  // namespace
