// What a tap hears when a tick that is run again sends other events.
#include <inlay/schedule.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <unordered_set>
#include <variant>

#include "core/internal/changes.hpp"

namespace {

/// Runs one tick again and again, sending other events each time.
template <class T>
class Reruns {
 public:
  std::vector<T> heard_of(const std::vector<T>& events) {
    world_.restore(start_);
    for (const T& event : events) world_.send(event);
    inlay::Schedule().run(world_, 1);
    return tap_.take();
  }

  std::size_t count_of(const std::vector<T>& events) { return heard_of(events).size(); }

 private:
  inlay::World world_;
  inlay::EventTap<T> tap_{world_};
  inlay::Snapshot start_ = world_.snapshot();
};

TEST(EventTap, HearsWhatARerunNewlySendsWhateverItsId) {
  using Sounds = std::vector<std::string>;
  Reruns<std::string> reruns;
  EXPECT_EQ(reruns.heard_of({"step", "jump"}), (Sounds{"step", "jump"}));
  EXPECT_EQ(reruns.heard_of({"shot", "step", "jump"}), Sounds{"shot"});
  EXPECT_EQ(reruns.heard_of({"land"}), Sounds{"land"});
  EXPECT_EQ(reruns.heard_of({"jump", "step", "step", "land", "step"}), (Sounds{"step", "step"}));
  EXPECT_EQ(reruns.heard_of({"step", "step", "step", "shot"}), Sounds{});
}

struct Padded {
  char team;
  double power;
};

Padded padded_with(int filler, double power) {
  Padded value;
  std::memset(&value, filler, sizeof value);
  value.team = 'a';
  value.power = power;
  return value;
}

TEST(EventTap, IgnoresPaddingAndTakesNaNForItself) {
  Reruns<Padded> reruns;
  EXPECT_EQ(reruns.count_of({padded_with(1, 5), padded_with(1, NAN)}), 2U);
  EXPECT_EQ(reruns.count_of({padded_with(2, NAN), padded_with(2, 5)}), 0U);
  EXPECT_EQ(reruns.count_of({padded_with(1, 6)}), 1U);
}

struct Nested {
  std::string text;
  std::vector<Nested> inner;
  std::optional<Padded> maybe;
  std::variant<int, Padded, unsigned> either;
  std::map<int, Padded> by_number;
  std::unordered_set<int> numbers;
  std::array<Padded, 2> pair;
  int plain[2];
  std::vector<bool> flags;
  std::filesystem::path file;
  inlay::Entity who;
};

TEST(EventTap, SeesADifferenceInAnyPartOfAPlainStruct) {
  std::vector<Nested> all(13);
  all[1].text = "a text too long to be kept inside the string";
  all[2].inner.resize(1);
  all[3].maybe.emplace();
  all[4].either = 0U;
  all[5].by_number[0] = {};
  all[6].numbers = {1, 2, 3};
  all[7].pair[1].power = 1;
  all[8].plain[1] = 1;
  all[9].flags = {false};
  all[10].file = "a/b";
  all[11].who = inlay::Entity::from_bits(1);
  all[12].file = "a/c";
  Reruns<Nested> reruns;
  for (const Nested& event : all) EXPECT_EQ(reruns.count_of({event}), 1U) << &event - all.data();
  all[6].numbers = std::unordered_set<int>({3, 2, 1}, 100);
  EXPECT_EQ(reruns.count_of(all), 0U);
}

class Comparable {
 public:
  explicit Comparable(float value) : value_(value) {}
  bool operator==(const Comparable&) const = default;

 private:
  float value_;
};

class Packed {
 public:
  explicit Packed(int value) : value_(value) {}
  [[nodiscard]] int value() const { return value_; }

 private:
  int value_;
};

struct Classes {
  Comparable comparable;
  Packed packed;
};

TEST(EventTap, ComparesOtherClassesByTheirOperatorOrTheirBytes) {
  const auto make = [](float real, int whole) { return Classes{Comparable(real), Packed(whole)}; };
  Reruns<Classes> reruns;
  EXPECT_EQ(reruns.count_of({make(1, 1), make(2, 1)}), 2U);
  EXPECT_EQ(reruns.count_of({make(2, 1), make(3, 1), make(1, 1)}), 1U);
  EXPECT_EQ(reruns.heard_of({make(1, 2)}).at(0).packed.value(), 2);
}

struct Either {
  union {
    char letter;
    float real;
  };
};

struct Callback {
  int priority = 0;
  std::function<void()> run = {};
  std::queue<Padded> rest = {};
  Either either = {};
};

TEST(EventTap, CountsEventsThatCannotBeCompared) {
  Reruns<Callback> reruns;
  EXPECT_EQ(reruns.count_of({{1}}), 1U);
  EXPECT_EQ(reruns.count_of({{1, [] {}}}), 0U);
  EXPECT_EQ(reruns.count_of({{1}, {1}}), 1U);
  EXPECT_EQ(reruns.count_of({{2}}), 1U);
}

TEST(EventTap, HearsEqualEventsOfOtherTicksAndDoesNotRepeatThoseThatARestorePutsBack) {
  inlay::World world;
  inlay::Schedule schedule;
  inlay::EventTap<int> tap(world);
  world.send(7);
  const inlay::Snapshot pending = world.snapshot();
  EXPECT_EQ(tap.take().size(), 1U);
  world.clear();
  world.send(7);
  schedule.run(world, 1);
  EXPECT_EQ(tap.take().size(), 1U);

  world.restore(pending);
  EXPECT_EQ(tap.take().size(), 0U);
  schedule.run(world, 1);
  world.send(7);
  EXPECT_EQ(tap.take().size(), 1U);
}

TEST(EventTap, StartsAfreshAfterALoad) {
  inlay::World world;
  inlay::EventTap<int> tap(world);
  for (int game = 0; game < 2; ++game) {
    inlay::detail::adopt(world, std::make_unique<inlay::World>());
    world.send(7);
    EXPECT_EQ(tap.take().size(), 1U);
  }
}

}  // namespace
