#include <inlay/schedule.hpp>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/components.hpp"
#include "support/expect_error.hpp"

struct TakeDamage {
  int amount;
};

namespace {

using inlay::Entity;
using inlay::Envelope;
using inlay::EventId;
using inlay::EventReader;
using inlay::EventWriter;
using inlay::Res;
using inlay::Schedule;
using inlay::World;
using Numbers = std::vector<int>;

Numbers count_to(int end) {
  Numbers numbers(static_cast<std::size_t>(end));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void send_tick(EventWriter<TakeDamage> writer, Res<const inlay::Time> time) {
  writer.send({static_cast<int>(time->tick)});
}

auto read_into(Numbers& numbers) {
  return [&numbers](EventReader<TakeDamage> reader) {
    for (const TakeDamage& event : reader) numbers.push_back(event.amount);
  };
}

class Events : public testing::Test {
 protected:
  void run(int ticks = 1) {
    for (int i = 0; i < ticks; ++i) schedule.run(world, 1);
  }

  [[nodiscard]] std::size_t kept() const {
    return world.resource<inlay::detail::Events<TakeDamage>>().values.size();
  }

  World world;
  Schedule schedule;
  Numbers read;
};

TEST_F(Events, ReachEveryReaderOnceWhetherItRunsBeforeAfterOrSeldom) {
  Numbers early;
  Numbers seldom;
  schedule.add("early", read_into(early));
  schedule.add("send", send_tick);
  schedule.add("late", read_into(read));
  schedule.add("seldom", read_into(seldom)).every(10);
  run(31);
  EXPECT_EQ(early, count_to(30));
  EXPECT_EQ(read, count_to(31));
  EXPECT_EQ(seldom, count_to(31));
  EXPECT_EQ(kept(), 1U);
}

TEST_F(Events, SentBeforeTheFirstRunAreReadAndThoseWithNoReaderAreDropped) {
  world.send(TakeDamage{7});
  world.send(std::string("unread"));
  schedule.add("read", read_into(read));
  run(2);
  EXPECT_EQ(read, Numbers{7});
  EXPECT_TRUE(world.resource<inlay::detail::Events<std::string>>().values.empty());
}

TEST_F(Events, WaitForAReaderThatBreaksThrowsOrIsPaused) {
  schedule.add("one at a time", [&](EventReader<TakeDamage> reader) {
    for (const TakeDamage& event : reader) {
      read.push_back(event.amount);
      if (event.amount == 1) throw Explosion();
      break;
    }
  });
  for (const int amount : count_to(4)) world.send(TakeDamage{amount});
  run();
  EXPECT_THROW(run(), Explosion);
  schedule.system("one at a time").pause();
  run(5);
  schedule.system("one at a time").resume();
  run(5);
  EXPECT_EQ(read, count_to(4));
}

TEST_F(Events, MayBeSentWhileTheirOwnTypeIsBeingRead) {
  world.send(std::string(30, 'x'));
  std::size_t seen = 0;
  schedule.add("split", [&](EventReader<std::string> reader, EventWriter<std::string> writer) {
    for (const std::string& event : reader) {
      for (int i = 0; i < 20; ++i) writer.send(event);
      EXPECT_EQ(event, std::string(30, 'x'));
      ++seen;
    }
    EXPECT_EQ(reader.size() % 20, 0U);
  });
  run(3);
  EXPECT_EQ(seen, 421U);
}

TEST_F(Events, MayBeEmptyMoveOnlyOrConstInside) {
  struct Fixed {
    const int value;
  };
  schedule.add("read", [&](EventReader<Frozen> tags, EventReader<MoveOnly> owners,
                           EventReader<Fixed> fixed) {
    read.push_back(static_cast<int>(tags.size()));
    tags.skip();
    for (const MoveOnly& owner : owners) read.push_back(*owner.value);
    read.push_back((*fixed.begin()).value);
  });
  world.send(Frozen{});
  world.send(MoveOnly{std::make_unique<int>(2)});
  world.send(Fixed{3});
  world.send(Fixed{4});
  run(2);
  EXPECT_EQ(read, (Numbers{1, 2, 3, 0, 4}));
}

TEST_F(Events, WakeASystemThatWaitsForThem) {
  schedule.add("read", read_into(read)).on_events();
  run(3);
  world.send(TakeDamage{1});
  run(3);
  EXPECT_EQ(schedule.times()[0].runs, 1U);
  EXPECT_REFUSED(schedule.add("send", send_tick).on_events(), "no EventReader");
}

TEST_F(Events, PastTheBacklogLimitThrowNamingTheReaderAndAreNotLost) {
  schedule = Schedule({.name = "game", .max_backlog = 5});
  schedule.add("send", send_tick);
  schedule.add("lazy", read_into(read)).pause();
  run(5);
  EXPECT_REFUSED(run(), "\"game/lazy\"", "6 unread TakeDamage", "limit is 5");
  EXPECT_EQ(world.resource<inlay::Time>().tick, 5U);
  schedule.system("lazy").resume();
  run();
  EXPECT_EQ(read, (Numbers{0, 1, 2, 3, 4, 5, 5}));
}

TEST_F(Events, StopWaitingForAReaderThatIsRemovedOrWhoseScheduleLeaves) {
  Schedule menu({.name = "menu"});
  menu.add("read", read_into(read));
  menu.run(world, 1);
  schedule.add("send", send_tick);
  schedule.add("read", read_into(read)).pause();
  run(3);
  menu.leave(world);
  run();
  EXPECT_EQ(kept(), 4U);
  schedule.remove("read");
  run();
  EXPECT_EQ(kept(), 0U);
}

TEST_F(Events, ReachTwoSchedulesThatWereLeftWithTheSameName) {
  Numbers others;
  Schedule other;
  other.add("other reader", read_into(others));
  schedule.add("read", read_into(read));
  for (const int amount : count_to(4)) {
    other.run(world, 1);
    world.send(TakeDamage{amount});
    schedule.add(std::to_string(amount), [] {});
    run();
  }
  other.run(world, 1);
  EXPECT_EQ(read, count_to(4));
  EXPECT_EQ(others, count_to(4));
}

TEST_F(Events, ThatAreUnreadComeAgainAfterARestoreHereOrElsewhere) {
  schedule.add("send", send_tick);
  schedule.add("read", read_into(read)).every(4);
  run(3);
  const inlay::Snapshot snapshot = world.snapshot();
  World other;
  for (World* each : {&world, &other, &world}) {
    read.clear();
    each->restore(snapshot);
    for (int i = 0; i < 2; ++i) schedule.run(*each, 1);
    EXPECT_EQ(read, (Numbers{1, 2, 3, 4}));
  }
}

TEST_F(Events, CarryAnIdOfTheirOwnTheirCauseAndTheirTick) {
  inlay::set_origin(world, 9);
  std::vector<EventId> returned;
  std::vector<Envelope> envelopes;
  schedule.add("echo", [&](EventReader<TakeDamage> hits, EventWriter<Score> scores) {
    for (auto [hit, envelope] : hits.with_envelopes()) {
      for (int i = 0; i < 3; ++i) returned.push_back(scores.send({}, envelope.id));
    }
  });
  schedule.add("mixed", [&](World& same, EventWriter<Score> scores) {
    for (int i = 0; i < 4; ++i) returned.push_back(i == 2 ? same.send(Score{}) : scores.send({}));
  });
  schedule.add("read", [&](EventReader<Score> scores) {
    for (auto [score, envelope] : scores.with_envelopes()) envelopes.push_back(envelope);
  });
  run();
  const EventId first = world.send(TakeDamage{});
  const EventId second = world.send(TakeDamage{}, first);
  run();

  ASSERT_EQ(envelopes.size(), 14U);
  std::set<EventId> ids{first, second};
  for (std::size_t i = 0; i < envelopes.size(); ++i) {
    const EventId cause = i < 4 || i >= 10 ? EventId{} : i < 7 ? first : second;
    EXPECT_EQ(envelopes[i], (Envelope{returned[i], cause, i < 4 ? 0U : 1U, 0})) << i;
    EXPECT_EQ(returned[i].origin, 9U);
    ids.insert(returned[i]);
  }
  EXPECT_EQ(ids.size(), 16U);
}

TEST_F(Events, ThatAreRequestsAreAnsweredUnderTheirIds) {
  using inlay::Reply;
  const Entity hero = world.spawn(Player{});
  const Entity rat = world.spawn(Health{});
  schedule.add("create", inlay::answer<inlay::Create>(
                             [](World& same, const inlay::Create& create, const Envelope&) {
                               return create.what == "rat" ? inlay::grant(same.spawn(Health{9}))
                                                           : inlay::refuse("no such thing");
                             }));
  schedule.add("kill",
               inlay::answer_kills([](World& same, const inlay::Kill& kill, const Envelope&) {
                 return same.has<Player>(kill.target) ? inlay::refuse("immortal") : inlay::grant();
               }));
  std::vector<Reply> replies;
  schedule.add("listen", [&](EventReader<Reply> reader) {
    for (auto [reply, envelope] : reader.with_envelopes()) {
      EXPECT_EQ(envelope.cause, reply.request);
      replies.push_back(reply);
    }
  });
  const std::vector<EventId> ids{world.send(inlay::Create{"rat"}), world.send(inlay::Create{"elf"}),
                                 world.send(inlay::Kill{hero}), world.send(inlay::Kill{rat}),
                                 world.send(inlay::Kill{rat})};
  run(2);
  ASSERT_TRUE(std::ranges::equal(replies, ids, {}, &Reply::request));
  EXPECT_EQ(world.get<Health>(replies[0].entity).points, 9);
  EXPECT_EQ(replies[1].reason, "no such thing");
  EXPECT_EQ(replies[2].reason, "immortal");
  EXPECT_TRUE(replies[0].granted && replies[3].granted && !world.alive(rat) && world.alive(hero));
  EXPECT_FALSE(replies[1].granted || replies[2].granted || replies[4].granted);
}

Numbers amounts(inlay::EventTap<TakeDamage>& tap) {
  Numbers numbers;
  for (const TakeDamage& event : tap.take()) numbers.push_back(event.amount);
  return numbers;
}

TEST_F(Events, AreHeardOnceByATapEvenWhenTicksAreRolledBack) {
  inlay::EventTap<TakeDamage> tap(world, {.memory_ticks = 10});
  schedule.add("send", send_tick);
  const inlay::Snapshot start = world.snapshot();
  run(2);
  const inlay::Snapshot recent = world.snapshot();
  run(2);
  EXPECT_EQ(amounts(tap), count_to(4));
  EXPECT_EQ(kept(), 0U);

  world.restore(recent);
  world.send(TakeDamage{50});
  EXPECT_EQ(amounts(tap), Numbers{50});
  run(3);
  EXPECT_EQ(amounts(tap), Numbers{4});

  world.restore(recent);
  tap.forget();
  run(20);
  EXPECT_EQ(amounts(tap).size(), 20U);
  world.restore(start);
  run(2);
  EXPECT_EQ(amounts(tap), count_to(2));
}

TEST_F(Events, BeyondATapsCapacityAreCountedAndTheTapMayOutliveItsWorld) {
  inlay::EventTap<TakeDamage> tap(world, {.capacity = 3});
  {
    const inlay::EventTap<TakeDamage> brief(world);
  }
  schedule.add("send", send_tick);
  run(5);
  world = World();
  EXPECT_EQ(amounts(tap), count_to(3));
  EXPECT_EQ(tap.dropped(), 2U);
}

}  // namespace
