#include <numeric>

#include "core/components.hpp"
#include "core/thread_buffer.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Commands;
using inlay::Entity;
using inlay::World;

std::vector<int> numbers_below(int count) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(CommandQueue, KeepsOrderAndAlignmentWhateverTheSizes) {
  struct alignas(256) Aligned {
    int number;
  };
  World world;
  Commands commands(world);
  for (const int count : {20'000, 10, 30'000}) {
    std::vector<int> log;
    for (int i = 0; i < count; ++i) {
      if (i % 9001 == 5) {
        commands.run([&, huge = std::array<int, 80'000>{i}](World&) { log.push_back(huge[0]); });
      } else if (i % 7 < 2) {
        commands.run([&, kept = Aligned{i}](World&) {
          log.push_back(reinterpret_cast<std::uintptr_t>(&kept) % 256 == 0 ? kept.number : -1);
        });
      } else {
        commands.run([&, i](World&) { log.push_back(i); });
      }
    }
    EXPECT_EQ(commands.size(), static_cast<std::size_t>(count));
    commands.apply();
    EXPECT_EQ(log, numbers_below(count));
  }
}

TEST(CommandQueue, LetsACommandInARunOfOneTypeApplyOrDropTheRest) {
  const Census census;
  World world;
  Commands commands(world);
  const auto run_five = [&](const std::function<void()>& third) {
    std::string log;
    for (char letter = 'a'; letter <= 'e'; ++letter) {
      commands.run([&, letter, kept = census.owner()](World&) {
        if (letter == 'c') third();
        log += letter;
      });
    }
    try {
      commands.apply();
    } catch (const Explosion&) {
      log += '!';
    }
    EXPECT_TRUE(commands.empty());
    EXPECT_EQ(census.living(), 0);
    return log;
  };
  EXPECT_EQ(run_five([&] { EXPECT_EQ(commands.size(), 2U); }), "abcde");
  EXPECT_EQ(run_five([&] { commands.apply(); }), "abdec");
  EXPECT_EQ(run_five([&] { commands.discard(); }), "abc");
  EXPECT_EQ(run_five([&] { world.clear(); }), "abc");
  EXPECT_EQ(run_five([&] { world = World(); }), "abc");
  commands = Commands(world);
  EXPECT_EQ(run_five([] { throw Explosion(); }), "ab!");
}

TEST(CommandQueue, LeavesOutACommandWhoseCopyThrows) {
  World world;
  Commands commands(world);
  int fuse = 0;
  const Bomb bomb(fuse);
  for (int copies = 0; copies < 2; ++copies) {
    fuse = copies;
    EXPECT_THROW(commands.spawn(bomb), Explosion);
    commands.spawn(Health{});
  }
  EXPECT_EQ(commands.size(), 2U);
  commands.apply();
  EXPECT_EQ(world.query<Health>().count(), 2U);
  EXPECT_EQ(world.size(), 2U);
}

TEST(CommandQueue, JoinsThreadBuffersBetweenItsOwnCommands) {
  World world;
  Commands commands(world);
  std::vector<int> log;
  int next = 0;
  const auto give = [&](int count) {
    for (int i = 0; i < count; ++i) commands.run([&, n = next++](World&) { log.push_back(n); });
  };
  inlay::detail::Lending lending;
  for (const int count : {1, 0, 3000, 40}) {
    inlay::detail::ThreadBuffer buffers[3];
    for (auto& buffer : buffers) {
      const inlay::detail::ThreadBuffer::Scope scope(
          buffer, inlay::detail::Internals::storage(world), lending);
      give(count);
    }
    for (auto& buffer : buffers) buffer.merge(world);
    give(count);
  }
  commands.apply();
  EXPECT_EQ(log, numbers_below(next));
}

}  // namespace
