// Which replies and events reach a client, when the server's ticks do not go by the book.
#include "net/serving.hpp"

namespace {

class Delivering : public town::Serving {
 protected:
  /// Joins, and has a system refuse each Create with its own `what`.
  void SetUp() override {
    server.allow<inlay::Create>(
        [](const inlay::World&, const inlay::Create& request, inlay::PeerId) {
          if (request.what == "forbidden") throw std::runtime_error("a secret");
          return inlay::grant();
        });
    rules.add("create", inlay::answer<inlay::Create>([](inlay::World&, const inlay::Create& request,
                                                        const inlay::Envelope&) {
                if (request.what == "explosive") throw std::runtime_error("a bang");
                return inlay::refuse(request.what);
              }));
    join();
    run(4);
  }

  town::TestClient& player() { return players.front(); }

  /// The server's next `receive` gets them.
  void ask(std::initializer_list<const char*> things) {
    for (const char* what : things) player().client.request(inlay::Create{what});
    player().update();
  }

  /// After a few more ticks: the reason for each refusal since the last call, or "granted".
  std::vector<std::string> answers() {
    run(4);
    std::vector<std::string> all;
    for (const inlay::Reply& reply : std::exchange(player().replies, {}))
      all.push_back(reply.granted ? "granted" : reply.reason);
    return all;
  }

  static auto are(auto... parts) { return testing::ElementsAre(testing::HasSubstr(parts)...); }
};

TEST_F(Delivering, GivesTheRealRepliesAndEveryEventAfterARestoreOrALoad) {
  inlay::EventTap<town::Rumour> heard(player().world);
  const inlay::Snapshot checkpoint = world.snapshot();
  const std::string save = *inlay::save_bytes(world, town::schema());
  for (int round = 0; round < 4; ++round) {
    world.send(town::Rumour{{}, "the same words under the same id"});
    ask({"tin", "lead"});
    EXPECT_THAT(answers(), are("tin", "lead"));
    EXPECT_EQ(heard.take().size(), 1U);
    round % 2 == 0 ? world.restore(checkpoint)
                   : inlay::load_bytes(world, town::schema(), save).value();
  }
}

TEST_F(Delivering, RefusesOnlyTheRequestWhoseRuleThrows) {
  ask({"tin", "forbidden", "lead"});
  EXPECT_THROW(static_cast<void>(server.receive()), std::runtime_error);
  server.send();
  EXPECT_THAT(answers(), are("rule for inlay::Create threw", "tin", "lead"));
}

TEST_F(Delivering, RefusesARequestThatIsThrownAwayAndWaitsForOneThatIsHeld) {
  ask({"tin"});
  static_cast<void>(server.receive());
  EXPECT_THAT(answers(), are("did not apply"));
  ask({"lead"});
  const inlay::Inputs held = server.receive();
  EXPECT_THAT(answers(), are());
  held.apply(world);
  EXPECT_THAT(answers(), are("lead"));
}

TEST_F(Delivering, RefusesARequestThatARestoreRemovesBeforeItIsRead) {
  const inlay::Snapshot checkpoint = world.snapshot();
  ask({"tin"});
  const inlay::Inputs held = server.receive();
  held.apply(world);
  world.restore(checkpoint);
  EXPECT_THAT(answers(), are("restored or loaded"));

  rules.system("create").pause();
  ask({"lead"});
  run(2);
  world.restore(world.snapshot());
  EXPECT_THAT(answers(), are());
  world.restore(checkpoint);
  EXPECT_THAT(answers(), are("restored or loaded"));
}

TEST_F(Delivering, AnswersOnceWhenARestoreBringsBackARequestOrItsReply) {
  ask({"tin"});
  server.receive().apply(world);
  const inlay::Snapshot with_request = world.snapshot();
  world.send(town::Rumour{{}, "old news"});
  const inlay::Snapshot with_event = world.snapshot();
  inlay::EventTap<town::Rumour> heard(player().world);
  EXPECT_THAT(answers(), are("tin"));
  for (const inlay::Snapshot& snapshot : {with_request, with_event}) {
    world.restore(snapshot);
    ask({"lead"});
    EXPECT_THAT(answers(), are("lead"));
  }
  EXPECT_EQ(heard.take().size(), 1U);
}

TEST_F(Delivering, TellsARequestFromAnotherServersThatHasItsId) {
  rules.system("create").pause();
  ask({"from the save"});
  run(2);
  const std::string save = *inlay::save_bytes(world, town::schema());
  for (const bool loads_first : {true, false}) {
    restart({});
    server.allow<inlay::Create>(
        [](const inlay::World&, const inlay::Create&, inlay::PeerId) { return inlay::grant(); });
    join();
    rules.system("create").pause();
    run(4);
    if (loads_first) inlay::load_bytes(world, town::schema(), save).value();
    ask({"new"});
    run(1);
    if (!loads_first) inlay::load_bytes(world, town::schema(), save).value();
    rules.system("create").resume();
    EXPECT_THAT(answers(), are(loads_first ? "new" : "restored or loaded"));
  }
}

TEST_F(Delivering, DoesNotGrantTheRequestOnWhichASystemThrew) {
  ask({"tin", "explosive", "lead"});
  EXPECT_THROW(run(1), std::runtime_error);
  EXPECT_THAT(answers(), are("tin", "lead", "a system threw"));

  // The schedule is run again before the server hears of it.
  ask({"explosive"});
  server.receive().apply(world);
  EXPECT_THROW(rules.run(world, 1), std::runtime_error);
  rules.run(world, 1);
  EXPECT_THAT(answers(), are("a system threw"));
}

TEST_F(Delivering, DoesNotAimARequestAtTheEntityThatALoadGaveItsTargetsHandle) {
  server.allow<inlay::Kill>([](const auto&, const auto&, auto) { return inlay::grant(); });
  rules.add("kill", inlay::answer_kills());
  inlay::World other;
  const inlay::Entity castle = other.spawn(Health{900});
  const inlay::Entity rat = world.spawn(Health{1});
  ASSERT_EQ(rat, castle);
  run(4);
  const inlay::Client& client = player().client;
  player().world.set(client.local(rat), Mesh{1});
  player().client.request(inlay::Kill{client.local(rat)});
  inlay::load_bytes(world, town::schema(), *inlay::save_bytes(other, town::schema())).value();
  EXPECT_THAT(answers(), are("not alive"));
  EXPECT_EQ(player().world.get<Health>(client.local(castle)).points, 900);
  EXPECT_FALSE(player().world.has<Mesh>(client.local(castle)));
  EXPECT_EQ(client.on_server(player().world.query<Health>().single()), castle);

  player().client.request(inlay::Kill{client.local(castle)});
  EXPECT_THAT(answers(), are("granted"));
  EXPECT_FALSE(world.alive(castle));
}

TEST_F(Delivering, GivesNoEventOrControlToAnEntityThatTookAHandleAfterARestore) {
  inlay::EventTap<town::Rumour> heard(player().world);
  const inlay::Entity keep = world.spawn(Health{50});
  run(4);
  const inlay::Entity kept_copy = player().client.local(keep);
  const inlay::Snapshot checkpoint = world.snapshot();
  network.cut_off(0);
  const inlay::Entity rat = world.spawn(Health{1});
  server.give_control(player().client.peer(), rat);
  world.send(town::Rumour{rat, "rat"});
  run(2);
  world.restore(checkpoint);
  run(1);
  const inlay::Entity king = world.spawn(Health{2});
  ASSERT_EQ(king, rat);
  world.send(town::Rumour{king, "king"});
  run(2);
  network.cut_off(0, false);
  run(30);

  const std::vector<town::Rumour>& rumours = heard.take();
  ASSERT_EQ(rumours.size(), 2U);
  EXPECT_FALSE(player().world.alive(rumours[0].about));
  EXPECT_EQ(player().client.on_server(rumours[1].about), king);
  EXPECT_FALSE(player().client.controlled());
  EXPECT_EQ(player().client.local(keep), kept_copy);
}

TEST_F(Delivering, SendsMoreEventsInATickThanATapHolds) {
  inlay::EventTap<town::Rumour> heard(player().world);
  constexpr std::size_t count = 66'000;
  for (std::size_t i = 0; i < count; ++i) world.send(town::Rumour{});
  std::size_t total = 0;
  for (int tick = 0; tick < 3; ++tick, total += heard.take().size()) run(1);
  EXPECT_EQ(total, count);
}

TEST_F(Delivering, SendsTheOtherEventsWhenOneIsTooLarge) {
  inlay::EventTap<town::Rumour> heard(player().world);
  for (const std::size_t size : {1U, 70'000U, 59'000U, 59'000U})
    world.send(town::Rumour{{}, std::string(size, 'w')});
  EXPECT_REFUSED(run(1), "Rumour", "60000 bytes");
  run(1);
  EXPECT_EQ(heard.take().size(), 3U);
}

TEST_F(Delivering, GivesTheEventsOfASendThatThrewOnlyToTheClientsThatWereThere) {
  inlay::EventTap<town::Rumour> heard(player().world);
  server.set_visibility(
      [](const inlay::World&, inlay::PeerId, inlay::View&) { throw std::runtime_error("a bang"); });
  world.send(town::Rumour{});
  EXPECT_THROW(run(1), std::runtime_error);
  server.set_visibility({});
  town::TestClient& late = join();
  inlay::EventTap<town::Rumour> heard_late(late.world);
  late.update();
  run(4);
  EXPECT_TRUE(late.client.connected());
  EXPECT_EQ(heard.take().size(), 1U);
  EXPECT_EQ(heard_late.take().size(), 0U);
}

TEST_F(Delivering, HoldsAnEventForALostEntityOnlyWhileThatCanStillCome) {
  inlay::EventTap<town::Rumour> heard(player().world);
  const auto lose_the_spawn_of = [&](inlay::Entity entity) {
    world.send(town::Rumour{entity, "about it"});
    world.send(town::Rumour{{}, "and then"});
    loses_datagrams = true;
    run(1);
    loses_datagrams = false;
    EXPECT_TRUE(heard.take().empty());
  };
  const inlay::Entity spark = world.spawn(Health{1});
  lose_the_spawn_of(spark);
  world.destroy(spark);
  run(1);
  EXPECT_EQ(heard.take().size(), 2U);

  // It also goes ahead of the many that wait for the budget.
  world.spawn_many(20'000, Position{});
  const inlay::Entity boss = world.spawn(Health{9});
  lose_the_spawn_of(boss);
  run(20);
  EXPECT_EQ(player().world.get<Health>(heard.take().at(0).about).points, 9);
  EXPECT_LT(player().world.size(), 20'000U);
}

TEST_F(Delivering, WithNoVisibilityRuleSendsAnEventAboutAnEntityThatIsNeverSent) {
  inlay::EventTap<town::Rumour> heard(player().world);
  const inlay::Entity flash = world.spawn(Health{1});
  world.send(town::Rumour{flash, "gone at once"});
  world.destroy(flash);
  run(1);
  EXPECT_EQ(heard.take().at(0).about, inlay::Entity{});
}

}  // namespace
