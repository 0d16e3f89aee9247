#include <cstdint>
#include <cstdio>
#include <inlay/core.hpp>
#include <memory_resource>

struct Health {
  int points;
};
struct Burning {
  int heat;
};
struct Poisoned {};
struct Corpse {};
struct GpuMesh {
  unsigned id;
};

template <>
struct inlay::Traits<GpuMesh> {
  static constexpr bool transient = true;
};

int main() {
  std::pmr::monotonic_buffer_resource arena;
  inlay::World world({.memory = &arena});
  const inlay::Entity troll = world.spawn(Health{9}, Burning{2}, GpuMesh{1});
  world.spawn_many(3, Health{2}, Poisoned{});

  world.query<Health, const Burning*, inlay::AnyOf<Burning, Poisoned>>().each(
      [](Health& health, const Burning* fire) {
        health.points -= fire != nullptr ? fire->heat : 1;
      });
  for (const inlay::Entity sick : world.query<Poisoned>().handles()) world.remove<Poisoned>(sick);

  int total = 0;
  world.query<const Health>().each_block([&](std::uint64_t mask, const Health* healths) {
    for (int i = 0; i < 64; ++i) total += (mask >> i & 1) != 0 ? healths[i].points : 0;
  });
  std::printf("%d in all\n", total);

  inlay::Observer token = world.on_remove<Health>([](inlay::World& same, inlay::Entity entity) {
    std::printf("it had %d\n", same.get<Health>(entity).points);
  });

  world.on_drop<GpuMesh>([](inlay::World&, inlay::Entity, const GpuMesh& mesh) {
    std::printf("mesh %u released\n", mesh.id);
  });
  world.on_reset([](inlay::World&, inlay::ResetCause cause) {
    if (cause == inlay::ResetCause::load) std::puts("another level");
  });

  inlay::Commands commands(world);
  commands.destroy(troll);
  commands.set(troll, Health{9});  // skipped: it is dead by then
  const auto corpse = commands.spawn(Corpse{});
  commands.set_parent(commands.spawn(Burning{1}), corpse);
  corpse.then([](inlay::World& same, inlay::Entity born) { same.set_name(born, "remains"); });
  commands.apply();

  token.disconnect();
  std::printf("%d\n", world.has<Corpse>(world.find("remains")));
}

// Output:
// 10 in all
// it had 7
// mesh 1 released
// 1
