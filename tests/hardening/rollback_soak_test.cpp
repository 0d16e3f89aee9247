// Rollback sessions on random networks, whose reruns send other events than the guesses did.
#include <gmock/gmock.h>

#include <list>

#include "hardening/soak_seeds.hpp"
#include "net/online.hpp"

namespace {

using town::Rumour;

/// A tick, a sender, and all that a Rumour holds.
using RumourKey = std::tuple<std::uint64_t, inlay::PeerId, inlay::Entity, std::string>;
using RumourCounts = std::map<RumourKey, std::size_t>;

RumourKey key_of(const Rumour& rumour, const inlay::Envelope& envelope) {
  return {envelope.tick, envelope.sender, rumour.about, rumour.words};
}

/// A peer whose game notes what each run of each tick sends, as a model of its EventTap.
class TappedPeer {
 public:
  TappedPeer(bool hosts, inlay::MemoryNetwork& network, const inlay::RollbackOptions& options)
      : peer(hosts, hosts ? network.listen() : network.connect(), options) {
    // A wrong guess changes how many are sent, and so moves the id of the last.
    peer.rules.add("announce",
                   [](inlay::EventReader<town::Gate> inputs, inlay::EventWriter<Rumour> rumours) {
                     for (const auto& [input, envelope] : inputs.with_envelopes()) {
                       if (input.arrivals == 0) continue;
                       rumours.send({{}, "player " + std::to_string(envelope.sender) + " knocks"});
                       rumours.send({{}, "the gate creaks"});
                     }
                     rumours.send({{}, "all is well"});
                   });
    peer.rules.add_stage("last");
    peer.rules.add("note", [this](inlay::EventReader<Rumour> rumours) {
      RumourCounts sent;
      for (const auto& [rumour, envelope] : rumours.with_envelopes()) {
        const RumourKey key = key_of(rumour, envelope);
        expected[key] = std::max(expected[key], ++sent[key]);
        reused_ids += keys_by_id_.emplace(envelope.id, key).first->second != key ? 1U : 0U;
      }
    });
  }

  void listen() {
    const std::vector<Rumour>& rumours = tap_.take();
    for (std::size_t i = 0; i < rumours.size(); ++i)
      ++heard[key_of(rumours[i], tap_.envelopes()[i])];
  }

  town::Peer peer;
  /// Each event as many times as any one run of its tick has sent it.
  RumourCounts expected;
  RumourCounts heard;
  std::size_t reused_ids = 0;

 private:
  inlay::EventTap<Rumour> tap_{peer.world};
  std::map<inlay::EventId, RumourKey> keys_by_id_;
};

void soak_rollbacks(std::uint64_t seed) {
  inlay::Random random{seed};
  inlay::MemoryNetwork network({.loss = 0.2 * random.unit(),
                                .duplication = 0.05,
                                .delay = 0.05 + 0.1 * random.unit(),
                                .jitter = 0.08},
                               seed);
  std::list<TappedPeer> peers;
  const auto add_peer = [&](bool spectate) {
    peers.emplace_back(peers.empty(), network,
                       inlay::RollbackOptions{.spectate = spectate,
                                              .input_delay = random.below(2U),
                                              .max_rollback = 4 + random.below(12U),
                                              .ticks = peers.empty() ? 80U : 0U,
                                              .desync_folder = {}});
    peers.back().peer.random = {random.bits()};
  };
  add_peer(false);
  add_peer(false);

  const std::uint64_t late_tick = 5 + random.below(20U);
  const auto has_ended = [](const TappedPeer& each) { return each.peer.session.ended(); };
  for (int call = 0; call < 3000 && !std::ranges::all_of(peers, has_ended); ++call) {
    network.advance(town::tick_seconds);
    if (peers.size() == 2 && peers.front().peer.session.tick() >= late_tick)
      add_peer(random.chance(0.3));
    for (TappedPeer& each : peers) {
      if (random.chance(0.05)) continue;
      each.peer.advance().value();
      if (random.chance(0.5)) each.listen();
    }
  }

  std::size_t reused_ids = 0;
  for (TappedPeer& each : peers) {
    ASSERT_TRUE(has_ended(each));
    EXPECT_EQ(town::text_of(each.peer.world), town::text_of(peers.front().peer.world));
    each.listen();
    EXPECT_THAT(each.heard, testing::ContainerEq(each.expected));
    reused_ids += each.reused_ids;
  }
  EXPECT_GT(reused_ids, 0U) << "no rerun differed";
}

TEST(Soak, RollbackPeersAgreeAndHearEachEventOnceThoughRerunsDiffer) {
  for_soak_seeds(soak_rollbacks);
}

}  // namespace
