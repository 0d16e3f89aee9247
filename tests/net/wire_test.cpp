#include <gtest/gtest.h>

#include "net/online.hpp"

namespace wire {
namespace {

struct Pair {
  float x = 0, y = 0;
};
struct Hidden {
  std::array<float, 2> numbers{};
};
struct Cargo {
  float weight = 0;
  Hidden at;
  std::optional<Pair> target;
  std::vector<float> loads;
  inlay::Entity carrier;
};

/// FNV-1a.
void hash_into(std::uint64_t& hash, std::string_view bytes) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
}

// The hash is of the bytes that the first release with version 2 sends. If it changes, raise the
// version.
TEST(Wire, AProtocolThatUsesNoLaterFeatureSendsTheSameBytesAsEver) {
  inlay::Schema schema;
  schema.add<Hidden>().as<Pair>([](const Hidden& hidden) { return std::bit_cast<Pair>(hidden); },
                                [](Pair read) { return std::bit_cast<Hidden>(read); });
  schema.add<Cargo>();
  inlay::Protocol protocol(schema, "wire");
  protocol.component<Cargo>().quantise("weight", 0, 100, 0.5).interpolate();

  std::uint64_t hash = 0;
  const auto tapped = [&](std::unique_ptr<inlay::Transport> inner) {
    return std::make_unique<town::Tap>(
        std::move(inner), [&](std::string_view bytes, inlay::Delivery) {
          // A hello ends with a random secret, and a limit that takes three bytes.
          hash_into(hash, bytes[0] == 1 ? bytes.substr(0, bytes.size() - 19) : bytes);
          return true;
        });
  };
  inlay::MemoryNetwork network({.loss = 0.2, .delay = 0.05});
  inlay::World world;
  inlay::World copy;
  inlay::Server server(world, protocol, tapped(network.listen()));
  inlay::Client client(copy, protocol, tapped(network.connect()));
  inlay::Entity last;
  for (std::size_t tick = 0; tick < 60; ++tick) {
    const auto x = static_cast<float>(tick);
    last = world.spawn(Cargo{x, {{x, 1}}, Pair{2, x}, std::vector<float>(8 * tick, x), last});
    if (tick % 7 == 3) world.destroy(world.get<Cargo>(last).carrier);
    network.advance(town::tick_seconds);
    server.receive().apply(world);
    server.send();
    client.update().value();
  }
  EXPECT_GT(copy.size(), 30U);
  EXPECT_EQ(hash, 2742480758827273903U);
}

}  // namespace
}  // namespace wire
