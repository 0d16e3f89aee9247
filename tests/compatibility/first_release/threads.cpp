#include <cstdio>
#include <functional>
#include <inlay/schedule.hpp>
#include <thread>

using inlay::Query;
using inlay::Res;

struct Gold {
  int coins;
};

void gamble(Query<Gold> players, Res<const inlay::Random> random, Res<const inlay::Time> time,
            inlay::Commands& commands) {
  players.par_each([&](inlay::Entity player, Gold& gold) {
    gold.coins += random->stream(player, time->tick).between(-10, 10);
    if (gold.coins <= 0) commands.destroy(player);
  });
}

void count(Query<const Gold> players) {
  const auto add = [](long sum, const Gold& gold) { return sum + gold.coins; };
  std::printf("%ld coins\n", players.par_reduce(0L, add, std::plus()));
}

int main() {
  inlay::World world;
  const std::vector<inlay::Entity> players = world.spawn_many(10'000, Gold{100});
  const inlay::Entity buyer = players[0];
  const inlay::Entity seller = players[1];

  world.set_resource(inlay::Random{42});
  inlay::Schedule schedule({.threads = 4});
  schedule.add("gamble", gamble);
  schedule.add("count", count);
  schedule.run(world, 1.0F / 60);

  inlay::EntityLocks locks(world);
  std::thread trader([&] {
    if (inlay::EntityGuard guard = locks.lock({buyer, seller})) {
      guard.edit<Gold>(seller).coins += guard.get<Gold>(buyer).coins;
      guard.destroy(buyer);
    }
  });
  trader.join();
  locks.end();

  std::printf("%zu players\n", world.size());
}

// Output:
// 999205 coins
// 9999 players
