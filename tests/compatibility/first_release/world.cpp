#include <cstdint>
#include <cstdio>
#include <inlay/core.hpp>

struct Health {
  int points;
};
struct Corpse {};
struct GpuMesh {
  unsigned id;
};

template <>
struct inlay::Traits<GpuMesh> {
  static constexpr bool transient = true;
};

int main() {
  inlay::World world;
  const inlay::Entity troll = world.spawn(Health{7}, GpuMesh{1});
  world.spawn_many(3, Health{1});

  int total = 0;
  world.query<const Health>().each_block([&](std::uint64_t mask, const Health* healths) {
    for (int i = 0; i < 64; ++i) total += (mask >> i & 1) != 0 ? healths[i].points : 0;
  });
  std::printf("%d in all\n", total);

  inlay::Observer token = world.on_remove<Health>([](inlay::World& same, inlay::Entity entity) {
    std::printf("it had %d\n", same.get<Health>(entity).points);
  });

  inlay::Commands commands(world);
  commands.destroy(troll);
  commands.set(troll, Health{9});  // skipped: it is dead by then
  commands.spawn(Corpse{}).then(
      [](inlay::World& same, inlay::Entity born) { same.set_name(born, "remains"); });
  commands.apply();

  token.disconnect();
  std::printf("%d\n", world.has<Corpse>(world.find("remains")));
}

// Output:
// 10 in all
// it had 7
// 1
