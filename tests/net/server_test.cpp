#include "net/serving.hpp"

namespace {

using inlay::Entity;
using testing::HasSubstr;
using town::Serving;
using town::TestClient;

TEST_F(Serving, ClientsConvergeOnWhatTheyMaySeeThroughLossDelayAndReordering) {
  network.set_conditions(town::bad_network);
  world.restore(town::make_world(0).snapshot());
  rules = town::make_rules();
  rules.add("move house",
            [](inlay::Query<town::Citizen> citizens, inlay::Res<inlay::Random> random) {
              std::vector<Entity> all = citizens.entities();
              for (int i = 0; i < 2 && !all.empty(); ++i)
                citizens.edit<town::Citizen>(random->pick(all)).street = random->below(4);
            });
  server.set_visibility(town::show_all_but_a_street);
  join().world.spawn_many(100, Frozen{});
  players.front().world.clear();
  for (int round = 0; round < 3; ++round) {
    run(90);
    if (round == 0) join();
    for (const auto& system : rules.times()) rules.system(system.name).pause();
    run(130);
    for (TestClient& player : players)
      EXPECT_EQ(town::view_of(player.world, &player.client), town::view_of(world));
    for (const auto& system : rules.times()) rules.system(system.name).resume();
  }
  EXPECT_GT(players.front().world.size(), 100U);
}

TEST_F(Serving, AnEntityThatComesBackIntoViewLacksWhatItLostMeanwhile) {
  const Entity ghost = world.spawn(Position{}, Health{1});
  bool is_hidden = false;
  server.set_visibility([&](const inlay::World&, inlay::PeerId, inlay::View& view) {
    if (!is_hidden) view.show(ghost);
  });
  const TestClient& player = join();
  run(10);
  // The news of its leaving is lost, so the client still has the old copy.
  network.cut_off(0);
  is_hidden = true;
  run(1);
  network.cut_off(0, false);
  is_hidden = false;
  world.remove<Health>(ghost);
  run(60);
  EXPECT_TRUE(player.world.has<Position>(player.client.local(ghost)));
  EXPECT_FALSE(player.world.has<Health>(player.client.local(ghost)));
}

TEST_F(Serving, SendsEveryChangeOfALinksTarget) {
  const TestClient& player = join();
  const Entity pair[] = {world.spawn(Position{}), world.spawn(Position{})};
  // What is sent depends on when a target came into view, as well as on the link.
  std::vector<Entity> parents;
  for (run(10); parents.size() < 4; run(1)) parents.push_back(world.spawn(Position{}));
  inlay::Random random{1};
  for (int move = 0; move < 40; ++move) {
    for (const Entity child : pair) inlay::set_parent(world, child, random.pick(parents));
    run(6);
    for (const Entity child : pair) {
      const Entity copy = player.client.local(child);
      ASSERT_EQ(player.client.on_server(parent(player.world, copy)), parent(world, child)) << move;
    }
  }
}

TEST_F(Serving, ConvergesAfterEntitiesFlickerInAndOutOfViewOnALineThatReorders) {
  std::vector<Entity> all = world.spawn_many(30, Health{1});
  inlay::Random random{1};
  bool flickers = true;
  server.set_visibility([&](const inlay::World&, inlay::PeerId, inlay::View& view) {
    for (const Entity entity : all) {
      if (!flickers || random.chance(0.8)) view.show(entity);
    }
  });
  const TestClient& player = join();
  run(10);
  for (int round = 0; round < 30; ++round) {
    network.set_conditions({.loss = 0.2, .duplication = 0.1, .delay = 0.3, .jitter = 0.3});
    flickers = true;
    for (int tick = 0; tick < 30; ++tick) {
      world.destroy(random.pick(all));
      std::erase_if(all, [&](Entity entity) { return !world.alive(entity); });
      while (all.size() < 30) all.push_back(world.spawn(Health{2}));
      world.set(random.pick(all), Health{tick});
      inlay::link<Likes>(world, random.pick(all), random.pick(all));
      const Entity child = random.pick(all);
      const Entity above = random.pick(all);
      if (std::ranges::count(inlay::subtree(world, child), above) == 0)
        set_parent(world, child, above);
      run(1);
    }
    flickers = false;
    network.set_conditions({});
    run(80);
    ASSERT_EQ(town::view_of(player.world, &player.client), town::view_of(world)) << round;
  }
}

TEST_F(Serving, SendsNothingOfWhatIsHiddenOrUnchanged) {
  server.set_visibility(town::show_all_but_a_street);
  const Entity open = world.build("in plain sight").with(town::Citizen{}).spawn();
  const Entity secret = world.spawn(town::Citizen{true, 3});
  TestClient& player = join();
  inlay::EventTap<town::Rumour> heard(player.world);
  const auto traffic = [&] {
    sent.clear();
    run(1);
    return sent.size();
  };
  run(10);
  const std::size_t idle = traffic();
  EXPECT_LT(idle, 8U);
  world.touch<town::Citizen>(open);
  world.set_name(secret, "the password");
  world.send(town::Rumour{secret, "where the key is"});
  EXPECT_EQ(traffic(), idle);

  world.set(open, game::Tree{{{}}, secret});
  inlay::link(world, open, secret, Likes{std::string(500, 'x')});
  world.send(town::Rumour{open, "hello"});
  EXPECT_LT(traffic(), 100U);
  const Entity copy = player.world.find("in plain sight");
  EXPECT_FALSE(player.world.get<game::Tree>(copy).owner);
  ASSERT_EQ(heard.take().size(), 1U);

  world.edit<town::Citizen>(secret).street = 0;
  run(1);
  EXPECT_EQ(player.world.name(player.world.get<game::Tree>(copy).owner), "the password");
  EXPECT_EQ(inlay::targets<Likes>(player.world, copy).size(), 1U);
}

TEST_F(Serving, QuantisesWithinARangeAndSendsLargeValues) {
  const Entity entity = world.spawn(Position{1.3F, 1e9F}, town::awkward({}));
  world.edit<game::Everything>(entity).title.assign(30'000, 't');
  TestClient& player = join();
  run(5);
  const Entity copy = player.client.local(entity);
  EXPECT_EQ(player.world.get<Position>(copy), (Position{1.25F, 1e9F}));
  EXPECT_EQ(*inlay::property(player.world, town::schema(), copy, "Everything")->text(),
            *inlay::property(world, town::schema(), entity, "Everything")->text());
  world.edit<game::Everything>(entity).title.assign(70'000, 't');
  EXPECT_REFUSED(run(1), "Everything", "60000 bytes");
}

TEST_F(Serving, SendsAnEntityThatIsLargerThanAMessageWholeEvenAcrossAReconnection) {
  network.set_conditions({.loss = 0.2, .delay = 0.1, .timeout = 0.5});
  TestClient& player = join();
  std::vector<std::size_t> sizes_at_birth;
  player.world.on_add<game::Everything>([&](inlay::World& same, Entity copy) {
    sizes_at_birth = {same.name(copy).size(), same.get<game::Everything>(copy).title.size()};
  });
  run(40);
  const Entity entity = world.build(std::string(40'000, 'n')).with(game::Everything{}).spawn();
  world.edit<game::Everything>(entity).title.assign(40'000, 't');
  network.cut_off(0);
  run(20);
  network.cut_off(0, false);
  run(60);
  EXPECT_THAT(sizes_at_birth, testing::ElementsAre(40'000, 40'000));
  world.edit<game::Everything>(entity).title.assign(40'000, 'u');
  world.set_name(entity, std::string(40'000, 'o'));
  run(100);
  const Entity copy = player.client.local(entity);
  EXPECT_TRUE(player.world.name(copy) == world.name(entity));
  EXPECT_EQ(player.world.get<game::Everything>(copy).title.back(), 'u');

  // Under control, it is sent in every tick.
  server.give_control(1, entity);
  run(2);
  const Entity other = world.spawn(Health{1});
  run(30);
  EXPECT_TRUE(player.client.local(other));
}

TEST_F(Serving, ReplacesEntitiesWithinMaxEntitiesAndNamesThatLimitPastIt) {
  network.set_conditions({.loss = 0.1, .delay = 0.1, .jitter = 0.05});
  TestClient& player = join({.max_entities = 100});
  player.world.on_spawn([](inlay::World& same, Entity) { EXPECT_LE(same.size(), 100U); });
  for (const int count : {60, 60, 100, 100}) {
    world.clear();
    const Entities all = world.spawn_many(static_cast<std::size_t>(count), Health{count});
    server.give_control(1, all.back());
    run(50);
    ASSERT_EQ(town::view_of(player.world, &player.client), town::view_of(world));
  }
  EXPECT_TRUE(player.client.controlled());
  world.spawn(Health{});
  run(30);
  EXPECT_THAT(player.outcome, HasSubstr("101 entities, and its limit is 100 (max_entities)"));
}

TEST_F(Serving, WithNoVisibilityRuleFollowsEveryKindOfChange) {
  network.set_conditions(town::bad_network);
  inlay::Random random{1};
  Entities all;
  inlay::Snapshot checkpoint = world.snapshot();
  join();
  for (int round = 0; round < 6; ++round) {
    for (int tick = 0; tick < 40; ++tick) {
      all = world.query<const Health>().entities();
      all.push_back(world.spawn(Health{tick}));
      all.push_back(world.spawn(Frozen{}));
      // Something that others already name gets its first component of the protocol, or loses it.
      world.set(all[0], game::Tree{{{{}, all.back()}}, random.pick(all)});
      inlay::link<Likes>(world, all[random.below(all.size() - 1)], random.pick(all));
      const Entities all_frozen = world.query<const Frozen>().entities();
      const Entity frozen = random.pick(all_frozen);
      if (!world.has<Health>(frozen)) {
        world.set(frozen, Health{-1});
      } else if (!world.has<game::Tree>(frozen) && inlay::targets<Likes>(world, frozen).empty()) {
        world.remove<Health>(frozen);
      }
      if (random.chance(0.5)) world.destroy(random.pick(all));
      if (random.chance(0.05)) checkpoint = world.snapshot();
      if (random.chance(0.05)) world.restore(checkpoint);
      run(1);
    }
    if (round == 1) join();
    if (round == 2) server.set_visibility(town::show_all_but_a_street);
    if (round == 3) server.set_visibility({});
    run(100);
    for (TestClient& player : players)
      ASSERT_EQ(town::view_of(player.world, &player.client), town::view_of(world)) << round;
  }
}

TEST_F(Serving, ANewClientReplacesTheCopiesThatAnEndedOneLeftInItsWorld) {
  const Entities all = world.spawn_many(3, Health{1});
  inlay::World shown;
  const inlay::Snapshot empty = shown.snapshot();
  const auto visit = [&](inlay::Client& client) {
    for (int tick = 0; tick < 5; ++tick) run(1), static_cast<void>(client.update());
  };
  const Entity button = shown.spawn(Health{0});
  std::optional<inlay::Client> first(std::in_place, shown, protocol, network.connect());
  visit(*first);
  first.reset();
  inlay::Client refused(shown, town::make_protocol(town::schema(), "city"), network.connect());
  visit(refused);
  EXPECT_EQ(shown.size(), 4U);

  inlay::Client second(shown, protocol, network.connect());
  visit(second);
  EXPECT_EQ(shown.size(), 4U);
  server.kick(second.peer(), "for a test");
  visit(second);
  first.emplace(shown, protocol, network.connect());
  visit(*first);
  EXPECT_EQ(shown.size(), 4U);
  EXPECT_TRUE(shown.alive(button));
  EXPECT_THAT(to_string(shown, town::schema(), first->local(all[0])),
              testing::Not(HasSubstr("not in the schema")));

  // The game's own entities take the handles that the copies had.
  first.reset();
  shown.restore(empty);
  shown.spawn_many(4, Health{0});
  first.emplace(shown, protocol, network.connect());
  visit(*first);
  EXPECT_EQ(shown.size(), 7U);
}

TEST_F(Serving, KeepsEveryEntryOfAMapOrASetWhoseKeysAreUnknown) {
  struct Threats {
    std::map<Entity, Entity> targets;
    std::vector<std::unordered_set<Entity>> gangs;
  };
  inlay::Schema types;
  types.add<Threats>("Threats");
  protocol = inlay::Protocol(types, "threats");
  protocol.component<Threats>();
  protocol.event<Threats>();
  protocol.request<Threats>();
  restart({});
  const auto around = [](inlay::World& in, Entity known) {
    const Entity one = in.spawn();
    const Entity other = in.spawn();
    return Threats{{{{}, known}, {known, one}, {one, known}, {other, known}}, {{one, other}}};
  };
  const auto check = [](const inlay::World& in, const Threats& got, Entity known) {
    EXPECT_EQ(got.targets.size(), 4U);
    EXPECT_EQ(got.gangs.at(0).size(), 2U);
    EXPECT_EQ(got.targets.at({}), known);
    EXPECT_EQ(got.targets.at(known), Entity{});
    for (const auto& [key, target] : got.targets) EXPECT_EQ(in.alive(key), key == known);
  };
  TestClient& player = join();
  inlay::EventTap<Threats> heard(player.world);
  run(5);
  const Entity guard = world.spawn();
  world.set(guard, around(world, guard));
  world.send(world.get<Threats>(guard));
  run(2);
  const Entity copy = player.client.local(guard);
  check(player.world, player.world.get<Threats>(copy), copy);
  check(player.world, heard.take().at(0), copy);

  Threats asked;
  server.allow<Threats>([&](const inlay::World&, const Threats& request, inlay::PeerId) {
    asked = request;
    return inlay::refuse("noted");
  });
  player.client.request(around(player.world, copy));
  run(3);
  check(world, asked, guard);
}

TEST_F(Serving, KeepsToItsBudgetByPriorityAndStarvesNothing) {
  const Entities all = world.spawn_many(1500, town::Citizen{});
  server.set_visibility([&](const inlay::World&, inlay::PeerId, inlay::View& view) {
    for (const Entity entity : all) view.show(entity, entity == all.back() ? 100 : 1);
  });
  rules.add("earn", [](inlay::Query<town::Citizen> citizens) {
    citizens.each([](town::Citizen& each) { ++each.coins; });
  });
  TestClient& player = join();
  run(40);
  EXPECT_THAT(sent.size(), testing::AllOf(testing::Le(41 * 2000U), testing::Ge(30 * 2000U)));
  EXPECT_EQ(player.world.get<town::Citizen>(player.client.local(all.back())).coins, 40);
  EXPECT_EQ(player.world.size(), all.size());
  player.world.each([](const town::Citizen& each) { ASSERT_GT(each.coins, 20); });
}

TEST_F(Serving, DeniesByDefaultAndRepliesUnderTheRequestsId) {
  allow_creating();
  server.allow<town::Rumour>(
      [](const inlay::World&, const town::Rumour&, inlay::PeerId) { return inlay::grant(); });
  std::vector<inlay::Envelope> seen;
  rules
      .add("listen",
           [&](inlay::EventReader<town::Rumour> rumours) {
             for (const auto& [rumour, envelope] : rumours.with_envelopes())
               seen.push_back(envelope);
           })
      .every(5);
  TestClient& first = join();
  TestClient& second = join();
  EXPECT_REFUSED(first.client.request(inlay::Kill{}), "not connected");
  run(4);
  EXPECT_REFUSED(first.client.request(Health{}), "Health", "protocol");
  const inlay::EventId ids[] = {
      second.client.request(inlay::Kill{}), second.client.request(inlay::Create{"gold"}),
      second.client.request(inlay::Create{"tin"}), second.client.request(town::Rumour{})};
  EXPECT_NE(first.client.request(inlay::Kill{}), ids[0]);
  run(12);

  ASSERT_EQ(second.replies.size(), 4U);
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(second.replies[i].request, ids[i]);
    EXPECT_EQ(second.replies[i].granted, i >= 2);
  }
  EXPECT_EQ(second.replies[0].reason, "the server allows no inlay::Kill");
  EXPECT_EQ(second.replies[1].reason, "no gold");
  EXPECT_EQ(second.world.get<Health>(second.replies[2].entity).points, 2);
  ASSERT_EQ(seen.size(), 1U);
  EXPECT_EQ(std::pair(seen[0].id, seen[0].sender), std::pair(ids[3], second.client.peer()));
  EXPECT_EQ(first.replies.size(), 1U);
}

TEST_F(Serving, CarriesARequestOutOnceAcrossReconnections) {
  network.set_conditions({.loss = 0.2, .delay = 0.1, .jitter = 0.05, .timeout = 0.5});
  allow_creating();
  TestClient& player = join();
  run(60);
  for (int i = 0; i < 150; ++i) player.client.request(inlay::Create{"tin"});
  for (int cuts = 0; cuts < 3; ++cuts) {
    run(6);
    network.cut_off(0);
    run(25);
    EXPECT_FALSE(player.client.connected());
    network.cut_off(0, false);
    for (int i = 0; i < 200 && !player.client.connected(); ++i) run(1);
  }
  run(250);
  EXPECT_EQ(player.client.peer(), 1U);
  EXPECT_THAT(log, HasSubstr("client 1 is back"));
  EXPECT_EQ(world.size(), 150U);
  EXPECT_EQ(player.replies.size(), 150U);
  EXPECT_EQ(player.world.size(), 150U);
}

TEST_F(Serving, PredictsItsOwnEntityAndSmoothsTheOthers) {
  network.set_conditions({.loss = 0.1, .delay = 0.1});
  const Entity own = world.spawn(Position{}, town::Gate{0});
  const Entity other = world.spawn(Position{-90, 0});
  const auto move = [](inlay::World& same, Entity entity) {
    same.edit<Position>(entity).x += static_cast<float>(same.get<town::Gate>(entity).arrivals) / 2;
  };
  rules.add("move", [&](inlay::World& same) { move(same, own), ++same.edit<Position>(other).x; });
  TestClient& player = join();
  player.client.set_prediction(move);
  run(30);
  server.give_control(1, own);
  run(30);
  const Entity copy = player.client.local(other);
  float shown = player.client.smoothed<Position>(copy).x;
  for (int tick = 1; tick <= 40; ++tick) {
    player.client.control(town::Gate{1});
    run(1);
    EXPECT_NEAR(player.world.get<Position>(player.client.controlled()).x, tick / 2.0, 1.01);
    const float now = player.client.smoothed<Position>(copy).x;
    EXPECT_NEAR(now - std::exchange(shown, now), 1, 0.2);
    EXPECT_NEAR(player.client.smoothed<Position>(copy, 0.5F).x, now + 0.5, 0.01);
  }
  EXPECT_LT(world.get<Position>(own).x, 19.5);

  world.edit<Position>(own).y = 7;
  for (int tick = 0; tick < 30; ++tick) player.client.control(town::Gate{0}), run(1);
  EXPECT_EQ(player.world.get<Position>(player.client.controlled()), world.get<Position>(own));
}

TEST_F(Serving, NamesWhatDiffersInTheHandshake) {
  struct Citizen {
    float street;
  };
  inlay::Schema other;
  other.add<Citizen>("Citizen");
  inlay::Protocol changed(other, "town");
  changed.component<Citizen>();
  inlay::Protocol more = town::make_protocol();
  more.component<Frozen>();
  for (const auto& [theirs, cause] :
       {std::pair(&changed, "the component Citizen differs"),
        std::pair(&more, "only the joiner has the component Frozen")}) {
    TestClient& player = players.emplace_back(network.connect(), *theirs);
    run(4);
    EXPECT_THAT(player.outcome, HasSubstr(cause));
  }
  TestClient& renamed =
      players.emplace_back(network.connect(), town::make_protocol(town::schema(), "town 2"));
  for (int i = 0; i < 4; ++i) join();
  run(4);
  EXPECT_THAT(renamed.outcome, HasSubstr("\"town 2\""));
  EXPECT_THAT(players.back().outcome, HasSubstr("full"));
  server.kick(2, "for a test");
  run(2);
  EXPECT_THAT(server.clients(), testing::ElementsAre(1, 3));
  EXPECT_REFUSED(more.component<Position>(), "twice");
  EXPECT_REFUSED(more.event<Position>().quantise("z", 0, 1, 0.1), "Position", "\"z\"");
}

TEST(Server, RefusesATransportThatCountsFromZero) {
  struct FromZero final : inlay::Transport {
    std::optional<inlay::TransportEvent> poll() override {
      return inlay::TransportEvent{inlay::TransportEvent::connected, 0};
    }
    void send(inlay::ConnectionId, std::string_view, inlay::Delivery) override {}
    void close(inlay::ConnectionId, std::string_view) override {}
  };
  inlay::World world;
  inlay::Server server(world, town::make_protocol(), std::make_unique<FromZero>());
  EXPECT_REFUSED(server.receive(), "Count connections from 1");
}

TEST_F(Serving, DropsAClientThatMisbehavesAndDisturbsNoOther) {
  std::vector<std::string> honest;
  players.emplace_back(std::make_unique<town::Tap>(network.connect(),
                                                   [&](std::string_view bytes, inlay::Delivery) {
                                                     honest.emplace_back(bytes);
                                                     return true;
                                                   }),
                       protocol);
  const Entity clock = world.spawn(Health{0});
  rules.add("count", [&](inlay::Query<Health> all) { ++all.edit<Health>(clock).points; });
  run(5);

  const std::tuple<std::string, int, const char*> attacks[] = {
      {"\xff nonsense", 1, "makes no sense"},
      {'\6' + std::string(60'000, '\xff'), 1, "makes no sense"},
      {honest.at(1), 50'000, "more than the limit"},
      {"", 0, "stopped answering"}};
  for (const auto& [bytes, count, cause] : attacks) {
    const auto rogue = network.connect();
    run(1);
    const inlay::ConnectionId connection = rogue->poll()->connection;
    rogue->send(connection, honest[0], inlay::Delivery::reliable);
    run(1);
    EXPECT_EQ(server.clients().size(), 2U);
    for (int i = 0; i < count; ++i) rogue->send(connection, bytes, inlay::Delivery::reliable);
    log.clear();
    for (int tick = 0; tick < 1210 && server.clients().size() == 2; ++tick) {
      while (rogue->poll()) {
      }
      run(1);
    }
    EXPECT_THAT(log, HasSubstr(cause));
    EXPECT_THAT(server.clients(), testing::ElementsAre(1));
    TestClient& good = players.front();
    EXPECT_EQ(good.world.get<Health>(good.client.local(clock)).points,
              world.get<Health>(clock).points);
  }
}

}  // namespace
