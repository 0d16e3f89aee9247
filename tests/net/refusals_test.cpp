// Values that arrive whole, and that the `from` of their type refuses.
#include <gmock/gmock.h>

#include <inlay/net.hpp>

#include <stdexcept>

#include "support/expect_error.hpp"

namespace refusals {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Sound {
  std::string file;
};
/// It refuses the null handle.
struct Listener {
  inlay::Entity entity;
};
struct Jukebox {
  std::vector<Sound> songs;
  std::optional<Listener> listener = {};
};

inlay::Schema jukebox_schema(bool has_every_file = false) {
  inlay::Schema schema;
  schema.add<Sound>().as<std::string>(
      [](const Sound& sound) { return sound.file; },
      [=](std::string file) {
        if (file == "lost.ogg" && !has_every_file) throw std::runtime_error("no such file");
        return file == "odd.ogg" ? std::nullopt : std::optional(Sound{std::move(file)});
      });
  schema.add<Listener>().as<inlay::Entity>(
      [](const Listener& listener) { return listener.entity; },
      [](inlay::Entity entity) { return entity ? std::optional(Listener{entity}) : std::nullopt; });
  schema.add<Jukebox>();
  return schema;
}

Jukebox playing(const char* file) { return {{{"fine.ogg"}, {file}}}; }

auto names_the_lost_song() {
  return AllOf(HasSubstr("Jukebox.songs[1]"), HasSubstr("lost.ogg"), HasSubstr("no such file"),
               Not(HasSubstr("..")), Not(HasSubstr("GiB")));
}

class Refusals : public testing::Test {
 protected:
  static inlay::Protocol declare(const inlay::Schema& types) {
    inlay::Protocol made(types, "jukebox");
    made.component<Jukebox>();
    made.resource<Jukebox>();
    made.event<Jukebox>();
    made.request<Jukebox>();
    made.input<Jukebox>();
    return made;
  }

  void SetUp() override { run(); }

  /// Returns what became of the client.
  std::string run() {
    for (int tick = 0; tick < 5; ++tick) {
      server.receive().apply(world);
      server.send();
      if (const inlay::Result<void> updated = client.update(); !updated)
        return updated.error().what();
    }
    return "connected";
  }

  inlay::Schema schema = jukebox_schema();
  inlay::Protocol protocol = declare(schema);
  inlay::MemoryNetwork network;
  inlay::World world;
  inlay::World copy;
  inlay::Server server{world, protocol, network.listen()};
  inlay::Client client{copy, protocol, network.connect()};
};

TEST_F(Refusals, ARequestGetsAReplyThatSaysWhyAndLaterOnesStillGoThrough) {
  server.allow<Jukebox>(
      [](const inlay::World&, const Jukebox&, inlay::PeerId) { return inlay::refuse("read"); });
  inlay::EventTap<inlay::Reply> tap(copy);
  for (const Jukebox& wish : {playing("lost.ogg"), playing("odd.ogg"),
                              Jukebox{{}, Listener{copy.spawn()}}, playing("fine.ogg")})
    client.request(wish);
  EXPECT_EQ(run(), "connected");
  const std::vector<inlay::Reply> replies = tap.take();
  ASSERT_EQ(replies.size(), 4U);
  EXPECT_EQ(std::ranges::count(replies, true, &inlay::Reply::granted), 0);
  EXPECT_THAT(replies[0].reason, names_the_lost_song());
  EXPECT_THAT(replies[1].reason, AllOf(HasSubstr("Jukebox.songs[1]"), HasSubstr("odd.ogg")));
  EXPECT_THAT(replies[2].reason, HasSubstr("Jukebox.listener"));
  EXPECT_EQ(replies[3].reason, "read");
}

TEST_F(Refusals, AnInputIsRefusedWhereItIsGiven) {
  const inlay::Entity own = world.spawn(Jukebox{});
  server.give_control(1, own);
  run();
  EXPECT_REFUSED(client.control(playing("lost.ogg")), "control: Jukebox.songs[1]", "no such file");
  client.control(playing("fine.ogg"));
  EXPECT_EQ(run(), "connected");
  EXPECT_EQ(world.get<Jukebox>(own).songs.size(), 2U);
}

TEST_F(Refusals, AComponentEndsTheClientWithTheFieldAndTheCause) {
  world.spawn(playing("lost.ogg"));
  EXPECT_THAT(run(), names_the_lost_song());
}

TEST_F(Refusals, SoDoesOneWhoseHandleIsHidden) {
  world.spawn(Jukebox{{}, Listener{world.spawn()}});
  EXPECT_THAT(run(), AllOf(HasSubstr("Jukebox.listener"), HasSubstr("handles")));
}

TEST_F(Refusals, SoDoesAResource) {
  world.set_resource(playing("lost.ogg"));
  EXPECT_THAT(run(), names_the_lost_song());
}

TEST_F(Refusals, SoDoesALargeResource) {
  Jukebox large = playing("lost.ogg");
  large.songs.resize(300, {"fine.ogg"});
  world.set_resource(large);
  EXPECT_THAT(run(), names_the_lost_song());
}

TEST_F(Refusals, SoDoesAnEvent) {
  world.send(playing("lost.ogg"));
  EXPECT_THAT(run(), names_the_lost_song());
}

TEST(RollbackRefusals, AWorldOrAnInputEndsTheJoinerWithTheFieldAndTheCause) {
  using Session = inlay::RollbackSession<Jukebox>;
  const inlay::Schema schema = jukebox_schema();
  const inlay::Schema whole = jukebox_schema(true);
  inlay::Schedule rules[2];
  for (const bool is_in_world : {true, false}) {
    inlay::MemoryNetwork network;
    inlay::World world;
    inlay::World copy;
    if (is_in_world) world.spawn(playing("lost.ogg"));
    Session host = Session::host(
        world, whole, [&](inlay::World& own) { rules[0].run(own, 1); }, network.listen());
    Session joiner = Session::join(
        copy, schema, [&](inlay::World& own) { rules[1].run(own, 1); }, network.connect());
    inlay::Result<void> outcome;
    for (int tick = 0; tick < 100 && outcome; ++tick) {
      network.advance(1.0 / 60);
      host.advance(playing(tick < 20 ? "fine.ogg" : "lost.ogg")).value();
      outcome = joiner.advance();
    }
    ASSERT_FALSE(outcome);
    EXPECT_THAT(outcome.error().what(), names_the_lost_song());
    EXPECT_REFUSED(host.advance(playing("odd.ogg")).value(), "advance: Jukebox.songs[1]",
                   "odd.ogg");
  }
}

}  // namespace
}  // namespace refusals
