#include <gmock/gmock.h>
#include <inlay/history.hpp>

#include <deque>
#include <iostream>
#include <map>
#include <queue>
#include <unordered_map>
#include <variant>

#include "io/town.hpp"
#include "support/expect_error.hpp"
#include "support/property.hpp"

namespace {

class Diary {
 public:
  explicit Diary(std::string text) : text_(std::move(text)) {}
  [[nodiscard]] std::size_t length() const { return text_.size(); }

 private:
  std::string text_;
};

}  // namespace

template <>
struct inlay::Traits<Diary> {
  static std::size_t heap_bytes(const Diary& diary) { return diary.length(); }
};

namespace {

inlay::Inputs arrivals(std::uint64_t count) {
  return inlay::Inputs().set_resource(town::Gate{static_cast<int>(count % 3)});
}

struct Town {
  [[nodiscard]] std::uint64_t hash() const { return inlay::hash(world, town::schema()); }
  [[nodiscard]] std::uint64_t tick() const { return world.resource<inlay::Time>().tick; }

  inlay::World world = town::make_world(1);
  inlay::Schedule rules = town::make_rules();
  inlay::Step step = [this](inlay::World& running) { rules.run(running, 0.5F); };
};

TEST(Timeline, AnyMixOfRunRollbackSaveAndLoadEndsAsAStraightRunDoes) {
  std::vector<std::uint64_t> straight(2);
  for (Town town; straight.size() < 200; straight.push_back(town.hash())) {
    arrivals(town.tick()).apply(town.world);
    town.step(town.world);
  }
  EXPECT_TRUE(support::holds_for_all(60, [&](support::Tape& tape) {
    Town town;
    inlay::Hasher hasher(town.world, town::schema());
    inlay::Timeline timeline(town.world, town.step, {.max_ticks = 9});
    std::string saved = town::text_of(town.world);
    while (!tape.ended()) {
      const std::uint64_t held =
          timeline.first_tick() + tape.below(timeline.last_tick() - timeline.first_tick() + 1);
      const std::uint32_t choice = tape.below(8);
      if (choice == 0) timeline.go_to(held);
      if (choice == 1) timeline.rerun(held);
      if (choice == 2)
        saved = *inlay::save_bytes(town.world, town::schema(),
                                   {.format = static_cast<inlay::SaveFormat>(tape.below(3))});
      if (choice == 3) {
        inlay::load_bytes(town.world, town::schema(), saved).value();
        timeline = inlay::Timeline(town.world, town.step);
      }
      for (std::uint32_t i = 3; i < choice; ++i) timeline.advance(arrivals(town.tick()));
      REQUIRE(timeline.tick() == town.tick());
      REQUIRE(town.tick() == 1 || hasher.hash() == straight[town.tick()]);
    }
  }));
}

TEST(Timeline, RerunsWithChangedInputsAndRepeatsNoSound) {
  Town late;
  Town prompt;
  inlay::EventTap<town::Rumour> sound(late.world);
  late.world.set(late.world.find("mayor"), Mesh{1});
  inlay::Timeline guessed(late.world, late.step);
  inlay::Timeline known(prompt.world, prompt.step);
  for (std::uint64_t tick = 1; tick < 30; ++tick) {
    guessed.advance(arrivals(1));
    known.advance(arrivals(tick == 20 ? 2 : 1));
  }
  EXPECT_FALSE(sound.take().empty());
  guessed.rerun(5);
  EXPECT_TRUE(sound.take().empty());
  EXPECT_NE(late.hash(), prompt.hash());
  guessed.set_inputs(20, arrivals(2));
  guessed.rerun(20);
  EXPECT_EQ(late.hash(), prompt.hash());
  EXPECT_REFUSED(guessed.go_to(31), "tick 31", "1 to 30");
}

TEST(Timeline, UndoesAndRedoesForAnEditor) {
  inlay::World world;
  inlay::Timeline history(world);
  const inlay::Entity entity = world.spawn(Health{1});
  history.checkpoint();
  world.set(entity, Health{2});
  history.checkpoint();
  EXPECT_TRUE(history.undo() && history.undo() && !history.undo());
  EXPECT_FALSE(world.alive(entity));
  EXPECT_TRUE(history.redo());
  world.set(entity, Health{3});
  history.checkpoint();
  EXPECT_FALSE(history.redo());
  EXPECT_TRUE(history.undo());
  EXPECT_EQ(world.get<Health>(entity).points, 1);
  EXPECT_REFUSED(history.advance(), "no step");
}

TEST(Timeline, ACopyHasItsOwnHistoryAndAMoveTakesIt) {
  inlay::World world;
  inlay::Timeline first(world, [](inlay::World& same) { same.spawn(Position{}); });
  first.advance();
  inlay::Timeline copy = first;
  EXPECT_EQ(copy.bytes(), first.bytes());
  copy.advance();
  EXPECT_EQ(first.last_tick(), 1U);

  inlay::Timeline moved = std::move(copy);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  EXPECT_REFUSED(copy.checkpoint(), "moved from");
  copy = moved;
  EXPECT_TRUE(moved.undo());
  EXPECT_EQ(world.size(), 1U);
  copy.go_to(2);
  EXPECT_EQ(world.size(), 2U);
}

TEST(Timeline, ForgetsTheOldestTicksToKeepItsBudget) {
  inlay::World world;
  world.spawn_many(6400, Position{});
  inlay::Timeline timeline(world, [](inlay::World& same) { same.each([](Position& p) { ++p.x; }); },
                           {.max_bytes = 400'000});
  for (int i = 0; i < 30; ++i) timeline.advance();
  EXPECT_LE(timeline.bytes(), 400'000U);
  EXPECT_THAT(timeline.last_tick() - timeline.first_tick(),
              testing::AllOf(testing::Ge(4U), testing::Le(7U)));
}

constexpr std::size_t text_bytes = 12'000;

std::string long_text() { return std::string(text_bytes, 'x'); }

/// Each tick of `step` copies about `text_bytes`, so the budget has room for at most 10.
void expect_budget_kept(inlay::World& world, const inlay::Step& step,
                        const inlay::Inputs& inputs = {}) {
  const std::size_t budget = inlay::Timeline(world).bytes() + 10 * text_bytes;
  inlay::Timeline timeline(world, step, {.max_bytes = budget});
  for (int i = 0; i < 30; ++i) timeline.advance(inputs);
  EXPECT_LE(timeline.bytes(), budget);
  EXPECT_THAT(timeline.last_tick() - timeline.first_tick(),
              testing::AllOf(testing::Ge(3U), testing::Le(10U)));
}

TEST(Timeline, CountsLinksNamesQueuesAndInputsAgainstItsBudget) {
  inlay::World linked;
  const inlay::Entity target = linked.spawn();
  inlay::Entity source;
  for (int i = 0; i < 1000; ++i) inlay::link<Targets>(linked, source = linked.spawn(), target);
  expect_budget_kept(linked, [=](inlay::World& world) {
    inlay::unlink<Targets>(world, source);
    inlay::link<Targets>(world, source, target);
  });

  inlay::World named;
  const inlay::Entity entity = named.spawn();
  expect_budget_kept(named, [entity, letter = 'a'](inlay::World& world) mutable {
    world.set_name(entity, long_text() + ++letter);
  });

  inlay::World waiting;
  inlay::Schedule rules;
  rules.add("send", [](inlay::EventWriter<town::Rumour> rumours) { rumours.send({}); });
  const inlay::System reader = rules.add("read", [](inlay::EventReader<town::Rumour>) {});
  rules.run(waiting, 1);
  reader.pause();
  waiting.send(town::Rumour{{}, long_text()});
  expect_budget_kept(waiting, [&](inlay::World& world) { rules.run(world, 1); });

  inlay::World unchanged;
  expect_budget_kept(
      unchanged, [](inlay::World&) {},
      inlay::Inputs().set(inlay::Entity{}, town::Rumour{{}, long_text()}));
}

TEST(Timeline, CountsAValueThatItsTicksShareOnce) {
  inlay::World world;
  world.spawn(town::Rumour{{}, long_text()});
  inlay::Timeline timeline(world);
  const std::size_t first = timeline.bytes();
  for (int i = 0; i < 5; ++i) timeline.checkpoint();
  EXPECT_LT(timeline.bytes() - first, text_bytes);
}

TEST(Timeline, CountsTheValuesOfATypeMadeAtRunTime) {
  inlay::Schema schema;
  schema.define("Scroll", {{"title", "string", long_text()}, {"lines", "array<string, 2>"}})
      .value();
  inlay::World world;
  const inlay::Entity scroll = world.spawn();
  inlay::add_component(world, schema, scroll, "Scroll").value();
  inlay::property(world, schema, scroll, "Scroll.lines[1]")->set(long_text()).value();
  EXPECT_EQ(inlay::Timeline(world).bytes() / text_bytes, 2U);
}

TEST(Timeline, KeepsItsBudgetWhileARerunGrows) {
  inlay::World world;
  std::size_t most_bytes = 0;
  std::string text;
  inlay::Timeline timeline(world,
                           [&](inlay::World& same) {
                             same.set_resource(town::Rumour{{}, text});
                             most_bytes = std::max(most_bytes, timeline.bytes());
                           },
                           {.max_bytes = 5 * text_bytes});
  for (int i = 0; i < 30; ++i) timeline.advance();
  text = long_text();
  timeline.rerun(0);
  EXPECT_EQ(timeline.tick(), 30U);
  EXPECT_LE(most_bytes, 5 * text_bytes);
}

/// What a timeline counts for one resource, in whole `text_bytes`.
template <class T>
std::size_t texts_in(T value) {
  inlay::World world;
  world.set_resource(std::move(value));
  return inlay::Timeline(world).bytes() / text_bytes;
}

TEST(Timeline, CountsTheStringsAndContainersInPlainStructs) {
  struct Marker {};
  struct Page : Marker {
    std::optional<std::string> title = long_text();
    unsigned read : 1 = 0;
    std::string columns[2] = {long_text(), long_text()};
  };
  struct Cover : Page {};
  struct Book {
    std::vector<Page> pages = std::vector<Page>(1);
    std::array<Cover, 1> covers;
    std::map<int, std::string> notes = {{1, long_text()}};
    std::unordered_map<std::string, int> index = {{long_text(), 1}};
    std::variant<int, std::string> author = long_text();
    std::queue<std::string> readers = std::queue<std::string>({long_text()});
    std::vector<bool> marks = std::vector<bool>(8 * text_bytes);
    std::vector<Diary> diaries = {Diary(long_text())};
  };
  EXPECT_EQ(texts_in(Book{}), 12U);
  EXPECT_EQ(texts_in(std::deque<int>(text_bytes)), 4U);
}

TEST(Timeline, LeavesOutReferencesAndTheFieldsOfAStructThatItCannotSeeInto) {
  struct Overlaid {
    std::string text = long_text();
    union {
      int whole = 0;
      float real;
    };
  };
  struct Extended : town::Rumour {
    int more = 0;
  };
  struct Bound {
    std::string text = long_text();
    std::ostream& out = std::cout;
  };
  struct Borrowing {
    const std::string& text;
    std::string own = long_text();
  };
  struct Preset {
    std::string text = long_text();
    Diary diaries[2] = {Diary(""), Diary("")};
  };
  EXPECT_EQ(texts_in(Overlaid{}), 0U);
  EXPECT_EQ(texts_in(Extended{{{}, long_text()}}), 0U);
  EXPECT_EQ(texts_in(std::vector<Bound>(1)), 0U);
  const std::string lent = long_text();
  EXPECT_EQ(texts_in(Borrowing{lent}), 1U);
  EXPECT_EQ(texts_in(Preset{}), 0U);
}

TEST(Timeline, PutsTheWorldBackIfATickThrows) {
  inlay::World world;
  inlay::Timeline timeline(world, [](inlay::World& same) {
    same.spawn(Frozen{});
    if (same.has_resource<Score>()) throw Explosion();
  });
  for (int i = 0; i < 3; ++i) timeline.advance();
  timeline.set_inputs(1, inlay::Inputs().set_resource(Score{}));
  EXPECT_THROW(timeline.rerun(0), Explosion);
  EXPECT_EQ(world.size(), 1U);
  EXPECT_EQ(timeline.last_tick(), 1U);
}

TEST(SyncTest, PassesAnHonestGameAndChangesNothing) {
  Town tested;
  Town plain;
  inlay::SyncTest test(tested.world, town::schema(), tested.step);
  for (int i = 0; i < 40; ++i) {
    EXPECT_FALSE(test.advance(arrivals(1)));
    plain.step(plain.world);
  }
  EXPECT_EQ(tested.hash(), plain.hash());
}

TEST(SyncTest, SendsEachEventOnceToATapAndToAServer) {
  using Listener = inlay::detail::QueueListener;
  inlay::World world;
  inlay::Schedule rules;
  rules.add("send", [](inlay::EventWriter<town::Rumour> out) { out.send({{}, "during"}); });
  inlay::EventTap<town::Rumour> tap(world);
  std::vector<std::string> forwarded;
  Listener server(world, inlay::detail::queue_kind<town::Rumour>, Listener::Follows::sends,
                  Listener::Hear([&](const void* queue, std::size_t index, const inlay::Envelope&) {
                    forwarded.push_back(inlay::detail::event_at<town::Rumour>(queue, index).words);
                  }));
  world.send(town::Rumour{{}, "before"});
  inlay::sync_tested(town::schema(), [&](inlay::World& same) {
    rules.run(same, 1);
    same.send(town::Rumour{{}, "after"});
  })(world);
  server.catch_up();
  EXPECT_THAT(forwarded, testing::ElementsAre("before", "during", "after"));
  EXPECT_EQ(tap.take().size(), 3U);
}

TEST(SyncTest, NamesTheSystemEntityAndFieldOfStateKeptOutside) {
  for (const bool by_command : {false, true}) {
    Town town;
    const inlay::Entity early = town.world.spawn(Position{});
    const inlay::Entity victim = town.world.spawn(Position{});
    town.rules.add("count", [=, calls = 0.F](inlay::Query<Position> all, inlay::Commands& commands,
                                             inlay::Res<const inlay::Time> time) mutable {
      if (time->tick < 4) return;
      by_command ? commands.set(victim, Position{0, ++calls})
                 : void(all.edit<Position>(victim).y = ++calls);
    });
    town.rules.add_stage("later");
    town.rules.add("spread", [=](inlay::Query<Position> all) {
      all.edit<Position>(early).x = all.get<Position>(victim).y;
    });

    inlay::SyncTest test(town.world, town::schema(), town.step);
    std::optional<inlay::Desync> desync;
    for (int i = 0; i < 9 && !desync; ++i) desync = test.advance();
    ASSERT_TRUE(desync);
    EXPECT_EQ(
        std::tie(desync->tick, desync->system, desync->difference.entity, desync->difference.path),
        std::tuple(std::uint64_t{4}, std::string("count"), victim, std::string("Position.y")));
    EXPECT_EQ(inlay::diff(desync->left, desync->right, town::schema())->size(), 2U);
    EXPECT_REFUSED(inlay::sync_tested(town::schema(), town.step)(town.world), "tick 5", "\"count\"",
                   "Position.y");
  }
}

}  // namespace
