#include <gmock/gmock.h>

#include <list>

#include "net/online.hpp"
#include "support/expect_error.hpp"

namespace {

using town::Peer;

class RollingBack : public testing::Test {
 protected:
  Peer& add(inlay::RollbackOptions options = {}) {
    options.desync_folder = folder / "";
    const bool hosts = peers.empty();
    Peer& peer = peers.emplace_back(hosts, hosts ? network.listen() : network.connect(), options);
    peer.random = {peers.size()};
    return peer;
  }

  void run(int calls) {
    for (; calls > 0 &&
           !std::ranges::all_of(peers, [](const Peer& peer) { return peer.session.ended(); });
         --calls) {
      network.advance(town::tick_seconds);
      for (Peer& peer : peers) {
        if (const auto done = peer.advance(); !done) errors.emplace(&peer, done.error().what());
      }
    }
  }

  void expect_equal_ends(std::uint64_t tick) {
    run(1500);
    for (const Peer& peer : peers) {
      EXPECT_TRUE(peer.session.ended());
      EXPECT_EQ(peer.world.resource<inlay::Time>().tick, tick);
      EXPECT_EQ(inlay::hash(peer.world, town::schema()),
                inlay::hash(peers.front().world, town::schema()));
    }
  }

  /// Each player's number as it joined, or its negative as it left, in order.
  [[nodiscard]] std::vector<int> comings_and_goings() const {
    std::vector<int> all;
    peers.front().world.query<const Health, inlay::Without<Frozen>>().each(
        [&](const Health& each) { all.push_back(each.points); });
    return all;
  }

  Folder folder;
  inlay::MemoryNetwork network{town::bad_network};
  std::list<Peer> peers;
  std::map<const Peer*, std::string> errors;
};

TEST_F(RollingBack, EndsOnEqualHashesOverABadNetworkAndRecordsTheGame) {
  Peer& host = add({.start_players = 3, .ticks = 100, .record = folder / "game.replay"});
  add({.input_delay = 0});
  add({.input_delay = 5});
  add({.spectate = true});
  expect_equal_ends(100);
  EXPECT_THAT(errors, testing::IsEmpty());
  EXPECT_THAT(comings_and_goings(), testing::ElementsAre(1, 2, 3));
  EXPECT_GT(host.session.ticks_rerun(), 100U);
  EXPECT_EQ(peers.back().session.ticks_rerun(), 0U);

  host.session.leave().value();
  inlay::World world;
  auto replay = *inlay::Playback::start(world, town::schema(),
                                        *inlay::Recording::open(folder / "game.replay"), host.step);
  while (!replay.ended()) replay.step().value();
  EXPECT_EQ(inlay::hash(world, town::schema()), inlay::hash(host.world, town::schema()));
}

TEST_F(RollingBack, SeatsEightAndNoMore) {
  network.set_conditions({.delay = 0.03});
  add({.start_players = 8, .ticks = 20});
  for (int i = 0; i < 8; ++i) add();
  run(5);
  EXPECT_THAT(errors[&peers.back()], testing::HasSubstr("full"));
  peers.pop_back();
  expect_equal_ends(20);
  EXPECT_EQ(comings_and_goings().size(), 8U);
}

TEST_F(RollingBack, TakesInALateJoinerAndDropsAPeerAtOneTickForAll) {
  network.set_conditions({.loss = 0.2, .delay = 0.07, .jitter = 0.05, .timeout = 1});
  add({.start_players = 3, .ticks = 170});
  add();
  add();
  run(60);
  network.cut_off(1);
  run(50);
  EXPECT_THAT(errors[&peers.back()], testing::HasSubstr("cannot be reached"));
  peers.pop_back();
  const Peer& late = add();
  expect_equal_ends(170);
  EXPECT_THAT(comings_and_goings(), testing::ElementsAre(1, 2, 3, -3, 3));
  EXPECT_EQ(late.session.peer(), 3U);
}

TEST_F(RollingBack, KeepsPaceWithAFasterOrSlowerClock) {
  network.set_conditions({.delay = 0.1});
  Peer& host = add();
  Peer& joiner = add();
  for (Peer* faster : {&joiner, &host}) {
    for (int i = 0; i < 12; ++i) run(12), faster->advance().value();
    EXPECT_NEAR(static_cast<double>(joiner.session.tick()),
                static_cast<double>(host.session.tick()), 3);
  }
  EXPECT_GT(host.session.tick(), 270U);
}

TEST_F(RollingBack, AllowsTransientsOnOnePeerAndRepeatsNoSound) {
  add({.ticks = 80});
  Peer& joiner = add();
  joiner.world.on_add<town::Citizen>(
      [](inlay::World& world, inlay::Entity born) { world.set(born, Mesh{1}); });
  inlay::EventTap<town::Rumour> sound(joiner.world);
  expect_equal_ends(80);
  EXPECT_GT(joiner.session.ticks_rerun(), 0U);
  EXPECT_GT(joiner.world.query<const Mesh>().count(), 0U);
  const std::vector<town::Rumour>& heard = sound.take();
  EXPECT_FALSE(heard.empty());
  std::set<std::pair<std::uint64_t, inlay::Entity>> distinct;
  for (std::size_t i = 0; i < heard.size(); ++i)
    EXPECT_TRUE(distinct.emplace(sound.envelopes()[i].tick, heard[i].about).second);
}

TEST_F(RollingBack, NamesTheFirstBadTickEntityAndFieldAndSavesBothStates) {
  Peer& host = add({.start_players = 3, .ticks = 90});
  add();
  Peer& faulty = add();
  faulty.rules.add("fault", [](inlay::Query<Health, inlay::With<Frozen>> mayor,
                               inlay::Res<const inlay::Time> time) {
    if (time->tick >= 25) ++mayor.edit<Health>(mayor.single()).points;
  });
  run(350);
  for (const Peer* peer : {&host, &faulty}) {
    EXPECT_THAT(errors[peer],
                testing::ContainsRegex(
                    "after tick 25: entity 0v1: Life.points: 3 -> 4.*desync-25-guest.inlay"));
    EXPECT_EQ(peer->session.desync().value().difference.path, "Life.points");
  }
  const auto saved = inlay::diff(*inlay::open_save(folder / "desync-25-host.inlay"),
                                 *inlay::open_save(folder / "desync-25-guest.inlay"));
  EXPECT_THAT(*saved, testing::ElementsAre(host.session.desync().value().difference));
  peers.pop_back();
  expect_equal_ends(90);
}

TEST_F(RollingBack, RefusesAnotherGameAndEndsWhenTheHostLeaves) {
  network.set_conditions({});
  Peer& host = add({.name = "town 1"});
  const Peer& stranger = add({.name = "town 2"});
  const Peer& joiner = add({.name = "town 1"});
  run(20);
  EXPECT_THAT(errors[&stranger], testing::HasSubstr("\"town 2\""));
  EXPECT_TRUE(joiner.session.started());
  host.session.leave().value();
  run(2);
  EXPECT_THAT(errors[&joiner], testing::HasSubstr("the host has left"));
}

/// A host's transport that passes on one piece of a save every `period` ticks, as a slow link does.
class NarrowLink final : public inlay::Transport {
 public:
  NarrowLink(std::unique_ptr<inlay::Transport> wide, int period)
      : wide_(std::move(wide)), period_(period) {}

  void send(inlay::ConnectionId to, std::string_view bytes, inlay::Delivery delivery) override {
    if (bytes.size() <= inlay::largest_datagram) return wide_->send(to, bytes, delivery);
    pieces_.emplace_back(to, bytes);
  }
  void flush() override {
    if (++ticks_ % period_ != 0 || pieces_.empty()) return;
    wide_->send(pieces_[0].first, pieces_[0].second, inlay::Delivery::reliable);
    pieces_.pop_front();
  }
  [[nodiscard]] inlay::ConnectionStats stats(inlay::ConnectionId of) const override {
    const auto waiting = std::ranges::count(pieces_, of, &EncodedValue::first);
    return {.bytes_waiting = 32'000 * static_cast<std::size_t>(waiting)};
  }
  [[nodiscard]] std::optional<double> clock_seconds() const override {
    return wide_->clock_seconds();
  }
  void close(inlay::ConnectionId of, std::string_view why) override { wide_->close(of, why); }
  std::optional<inlay::TransportEvent> poll() override { return wide_->poll(); }

 private:
  using EncodedValue = std::pair<inlay::ConnectionId, std::string>;

  std::unique_ptr<inlay::Transport> wide_;
  std::deque<EncodedValue> pieces_;
  int period_;
  int ticks_ = 0;
};

/// A game whose ticks cost little. Its inputs are near the largest size, and differ in each tick.
class RollbackLimits : public testing::Test {
 protected:
  using Session = inlay::RollbackSession<town::Rumour>;

  struct Player {
    inlay::World world{{.checks = false}};
    std::optional<Session> session;
    /// It is out of sync from this tick on.
    std::uint64_t bad_tick = UINT64_MAX;
    bool paused = false;
    std::string error;
  };

  RollbackLimits() {
    rules.add("note", [](inlay::EventReader<town::Rumour> inputs, inlay::Res<town::Chronicle> log) {
      for (const town::Rumour& input : inputs) log->digest = 3 * log->digest + input.about.bits();
    });
  }

  /// The first is the host, whose world takes about `bytes` when compressed.
  Player& add(inlay::RollbackOptions options, std::size_t bytes = 0, int ticks_per_piece = 1) {
    const bool hosts = players.empty();
    Player& player = players.emplace_back();
    std::string noise(bytes, '\0');
    for (char& byte : noise) byte = static_cast<char>(random.bits());
    player.world.spawn(town::Rumour{{}, noise});
    player.world.set_resource(town::Chronicle{});
    options.desync_folder.clear();
    player.session = (hosts ? Session::host : Session::join)(
        player.world, town::schema(),
        [&](inlay::World& world) {
          rules.run(world, 1);
          if (world.resource<inlay::Time>().tick > player.bad_tick)
            ++world.edit_resource<town::Chronicle>().digest;
        },
        hosts ? std::make_unique<NarrowLink>(network.listen(), ticks_per_piece) : network.connect(),
        options);
    return player;
  }

  void run(int calls) {
    for (; calls > 0; --calls) {
      network.advance(1 / ticks_per_second);
      for (Player& player : players) {
        if (player.paused) continue;
        const town::Rumour input{inlay::Entity::from_bits(random.bits()), std::string(100, 'w')};
        if (const auto done = player.session->advance(input); !done)
          player.error = done.error().what();
      }
    }
  }

  void run_seconds(double seconds) { run(static_cast<int>(seconds * ticks_per_second)); }

  /// The host compares the hashes of every tick that is confirmed.
  void expect_all_to_play_on() {
    const std::uint64_t reached = players.front().session->tick();
    run(60);
    for (const Player& player : players) {
      EXPECT_EQ(player.error, "");
      EXPECT_NE(player.session->peer(), 0U);
      EXPECT_GT(player.session->confirmed_tick(), reached);
    }
  }

  double ticks_per_second = 60;
  inlay::MemoryNetwork network{{.delay = 0.01}};
  inlay::Schedule rules;
  inlay::Random random{1};
  std::list<Player> players;
};

TEST_F(RollbackLimits, AJoinerDownloadsForAMinuteWhileTheGameGoesOnAndThenCatchesUp) {
  network.set_conditions({.loss = 0.05, .delay = 0.1});
  const Player& host = add({.start_players = 1, .max_players = 2}, 400'000, 290);
  const Session& joiner = *add({}).session;
  EXPECT_TRUE(host.session->join_progress().done);
  EXPECT_EQ(joiner.join_progress().bytes_total, 0U);
  run(1850);
  EXPECT_EQ(joiner.join_progress().bytes_received, 6 * 32'000U);
  EXPECT_NEAR(static_cast<double>(joiner.join_progress().bytes_total), 400'000, 4000);
  run(2000);
  EXPECT_GT(host.session->confirmed_tick(), 3800U);
  EXPECT_EQ(joiner.join_progress().bytes_received, joiner.join_progress().bytes_total);
  EXPECT_GT(joiner.join_progress().ticks_behind, 3000U);
  for (int i = 0; i < 600 && !joiner.join_progress().done; ++i) run(1);
  EXPECT_TRUE(joiner.join_progress().done);
  EXPECT_EQ(joiner.join_progress().ticks_behind, 0U);
  expect_all_to_play_on();
}

TEST_F(RollbackLimits, AnOutageOrAPauseWithinTheTransportsTimeoutIsSurvivedAtAnyTickRate) {
  ticks_per_second = 500;
  Player& host = add({});
  Player& joiner = add({});
  run(60);
  for (bool* paused : {&host.paused, &joiner.paused}) {
    *paused = true;
    run_seconds(4.8);
    *paused = false;
    expect_all_to_play_on();
  }
  network.cut_off(0);
  run_seconds(4.8);
  network.cut_off(0, false);
  expect_all_to_play_on();

  network.cut_off(0);
  joiner.paused = host.paused = true;
  run_seconds(5.1);
  joiner.paused = false;
  run(1);
  EXPECT_THAT(joiner.error, testing::HasSubstr("the transport's timeout"));
}

TEST_F(RollbackLimits, OnlyThePlayerThatHoldsTheOthersUpIsDropped) {
  ticks_per_second = 120;
  add({.start_players = 3, .timeout_ticks = 30});
  add({.max_rollback = 3});
  Player& stuck = add({});
  run(30);
  stuck.paused = true;
  run_seconds(0.45);
  stuck.paused = false;
  expect_all_to_play_on();
  stuck.paused = true;
  run_seconds(0.7);
  stuck.paused = false;
  run(1);
  EXPECT_THAT(stuck.error, testing::HasSubstr("timeout_ticks (30)"));
  players.pop_back();
  expect_all_to_play_on();
}

TEST_F(RollbackLimits, AJoinerThatFallsTooFarBehindIsToldTheLimit) {
  add({.start_players = 1, .max_lag_ticks = 50}, 40'000, 100);
  const Player& joiner = add({});
  run(70);
  EXPECT_THAT(joiner.error, testing::HasSubstr("max_lag_ticks (50)"));
}

TEST_F(RollbackLimits, ADesyncLongBeforeAJoinerCatchesUpIsNamedByItsFirstTick) {
  const Player& host = add({.start_players = 1, .max_players = 2}, 10'000, 650);
  Player& joiner = add({});
  joiner.bad_tick = 10;
  run(1320);
  for (const Player* player : std::array<const Player*, 2>{&host, &joiner}) {
    EXPECT_THAT(player->error, testing::ContainsRegex("first differ after tick 10, .*Chronicle"));
    EXPECT_EQ(player->session->desync().value().tick, 10U);
  }
}

TEST_F(RollbackLimits, TheOthersPlayOnWhileTheStatesOfADesyncAreExchanged) {
  const Player& host = add({}, 60'000, 50);
  Player& faulty = add({});
  faulty.bad_tick = 5;
  run(190);
  EXPECT_EQ(host.error, "");
  EXPECT_GT(host.session->confirmed_tick(), 60U);
  run(70);
  EXPECT_THAT(faulty.error, testing::HasSubstr("first differ after tick 5: "));
}

}  // namespace
