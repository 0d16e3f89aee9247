#include "net/bits.hpp"
#include "net/table.hpp"

namespace table {
namespace {

/// Whether a message holds the text, starting at any bit.
bool carries(const std::vector<std::string>& messages, std::string_view text) {
  for (const std::string& message : messages) {
    for (unsigned shift = 0; shift < 8; ++shift) {
      inlay::detail::BitReader in(message);
      in.get(shift);
      std::string bytes;
      while (in.left() >= 8) bytes += static_cast<char>(in.get(8));
      if (bytes.find(text) != std::string::npos) return true;
    }
  }
  return false;
}

/// The guest's copy of an entity's cards, or "none".
std::string cards_of(const Guest& guest, inlay::Entity entity) {
  const Hand* const hand = guest.world.try_get<Hand>(guest.client->local(entity));
  return hand != nullptr ? hand->cards : "none";
}

class Ownership : public Table {
 protected:
  Ownership() {
    protocol.component<Seat>();
    protocol.component<Hand>().owner_only();
    protocol.resource<Turn>();
    open();
  }

  void let_holders_own() {
    server->set_ownership([](const inlay::World& same, inlay::Entity entity) {
      return same.get<Holder>(entity).peer;
    });
  }
};

TEST_F(Ownership, GoesToTheLastClientThatWasGivenControl) {
  const Guest& first = join();
  const Guest& second = join();
  const inlay::Entity seat = world.spawn(Seat{}, Hand{"aces"});
  const auto cards = [&] {
    run(5);
    return cards_of(first, seat) + ' ' + cards_of(second, seat);
  };
  EXPECT_EQ(cards(), "none none");
  server->give_control(2, seat);
  EXPECT_EQ(cards(), "none aces");
  EXPECT_FALSE(carries(sent_to(first), "aces"));
  server->give_control(1, seat);
  world.set(seat, Hand{"kings"});
  EXPECT_EQ(cards(), "kings none");
  EXPECT_FALSE(carries(sent_to(second), "kings"));
  server->give_control(2, {});
  server->give_control(1, {});
  EXPECT_EQ(cards(), "none none");
  EXPECT_TRUE(first.world.has<Seat>(first.client->local(seat)));
}

TEST_F(Ownership, NoOtherClientsPacketsCarryTheValueUnderLossAndHandovers) {
  network.set_conditions(town::bad_network);
  let_holders_own();
  for (int i = 0; i < 3; ++i) join();
  // One has nothing else, and one does not fit a datagram.
  const inlay::Entity hands[] = {world.spawn(Seat{}, Hand{}, Holder{}),
                                 world.spawn(Hand{}, Holder{}),
                                 world.spawn(Seat{}, Hand{}, Holder{})};
  // To control an entity is not to own it, where there is a rule.
  server->give_control(3, hands[0]);
  const auto secret = [](inlay::PeerId peer) { return "secret of " + std::to_string(peer); };
  inlay::Random random(3);
  for (int round = 0; round < 8; ++round) {
    if (round == 4) {
      server->set_visibility([&](const inlay::World&, inlay::PeerId, inlay::View& view) {
        for (const inlay::Entity hand : hands) view.show(hand);
      });
    }
    for (int step = 0; step < 12; ++step) {
      const inlay::Entity hand = hands[step % 3];
      const auto peer = static_cast<inlay::PeerId>(random.below(4));
      world.set(hand, Holder{peer});
      world.set(hand, Hand{secret(peer) + std::string(hand == hands[2] ? 1500 : 0, '.')});
      run(1 + random.below(4));
    }
    run(100);
    for (const Guest& guest : guests) {
      for (const inlay::Entity hand : hands) {
        const bool owns = world.get<Holder>(hand).peer == guest.client->peer();
        EXPECT_EQ(cards_of(guest, hand), owns ? world.get<Hand>(hand).cards : "none");
        EXPECT_EQ(guest.world.alive(guest.client->local(hand)), owns || hand != hands[1]);
      }
    }
  }
  for (const Guest& guest : guests) {
    for (inlay::PeerId peer = 0; peer <= 3; ++peer)
      EXPECT_EQ(carries(sent_to(guest), secret(peer)), peer == guest.client->peer());
  }
}

TEST_F(Ownership, OthersAreNotEvenToldThatTheValueChanged) {
  let_holders_own();
  const Guest& owner = join();
  const Guest& other = join();
  const inlay::Entity seat = world.spawn(Seat{}, Hand{}, Holder{1});
  run(70);
  const std::size_t idle = bytes_in(5, other);
  world.set(seat, Hand{"queens"});
  world.spawn(Hand{"jacks"}, Holder{1});
  EXPECT_EQ(bytes_in(5, other), idle);
  EXPECT_EQ(cards_of(owner, seat), "queens");
}

TEST_F(Ownership, FollowsTheWorldThroughAHandoverARestoreAndALoad) {
  let_holders_own();
  const Guest& first = join();
  const Guest& second = join();
  const inlay::Entity card = world.spawn(Hand{"ace"}, Holder{1});
  world.set_resource(Turn{card, {}});
  const inlay::Snapshot snapshot = world.snapshot();
  const std::string save = inlay::save_bytes(world, schema()).value();
  const auto expect_held_by = [&](const Guest& owner, const Guest& other) {
    run(10);
    EXPECT_EQ(cards_of(owner, card), "ace");
    EXPECT_EQ(owner.world.resource<Turn>().seat, owner.client->local(card));
    EXPECT_EQ(other.world.size(), 0U);
    EXPECT_FALSE(other.world.resource<Turn>().seat);
  };
  expect_held_by(first, second);
  for (const bool loads : {false, true}) {
    world.set(card, Holder{2});
    expect_held_by(second, first);
    loads ? inlay::load_bytes(world, schema(), save).value() : world.restore(snapshot);
    expect_held_by(first, second);
  }
}

TEST_F(Ownership, ARuleThatThrowsSendsTheValueToNobody) {
  let_holders_own();
  const Guest& guest = join();
  const inlay::Entity seat = world.spawn(Seat{}, Hand{"aces"});
  EXPECT_REFUSED(run(1), "Holder");
  EXPECT_FALSE(carries(sent_to(guest), "aces"));
  world.set(seat, Holder{1});
  run(3);
  EXPECT_EQ(cards_of(guest, seat), "aces");
}

TEST_F(Ownership, MistakesAreRefusedByName) {
  EXPECT_REFUSED(protocol.resource<Score>().owner_only(), "owner_only", "Score", "component");
  protocol = inlay::Protocol(schema(), "table");
  protocol.component<Hand>();
  EXPECT_THAT(join().outcome, testing::HasSubstr("the component Hand differs"));
}

}  // namespace
}  // namespace table
