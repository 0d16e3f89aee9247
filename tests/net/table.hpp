// A card table's server and clients, for tests that declare a protocol of their own.
#pragma once

#include <gmock/gmock.h>

#include <inlay/io.hpp>
#include <list>

#include "net/online.hpp"
#include "support/expect_error.hpp"

namespace table {

struct Seat {
  int number = 0;
};
struct Hand {
  std::string cards;
};
struct Holder {
  inlay::PeerId peer = 0;
};
struct Score {
  int points = 0;
  float clock = 0;
};
struct Turn {
  inlay::Entity seat;
  std::map<inlay::Entity, int> bids;
};
struct Board {
  std::string tiles;
  inlay::Entity centre;
};
struct Notes {
  std::string text;
};

/// Has all of the types above.
const inlay::Schema& schema();

struct Guest {
  inlay::World world;
  std::optional<inlay::Client> client;
  /// Why its last update failed, or nothing.
  std::string outcome;
};

class Table : public testing::Test {
 protected:
  /// Starts the server, once the protocol is declared.
  void open(inlay::ServerOptions options = {});
  /// Runs until the guest is welcomed, so guests are peers 1, 2 and so on.
  Guest& join();
  void run(int ticks);
  /// What the server has sent one guest since the start, whether or not it arrived.
  [[nodiscard]] const std::vector<std::string>& sent_to(const Guest& guest) const;
  /// Runs, and returns how many bytes the server sent to the guest meanwhile.
  std::size_t bytes_in(int ticks, const Guest& guest);

  inlay::MemoryNetwork network;
  inlay::Protocol protocol{schema(), "table"};
  inlay::World world;
  std::map<inlay::PeerId, std::vector<std::string>> sent;
  std::optional<inlay::Server> server;
  std::list<Guest> guests;
};

}  // namespace table
