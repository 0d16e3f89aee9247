#include <cstdio>
#include <inlay/schedule.hpp>

struct Health {
  int points;
};
struct TakeDamage {
  inlay::Entity target;
  int points;
};

void combat(inlay::EventReader<TakeDamage> hits, inlay::Query<Health> living,
            inlay::EventWriter<inlay::Kill> kills) {
  for (auto [hit, envelope] : hits.with_envelopes()) {
    Health* health = living.try_edit<Health>(hit.target);
    if (health == nullptr) continue;
    health->points -= hit.points;
    if (health->points <= 0) kills.send({hit.target}, envelope.id);
  }
}

inlay::Reply create(inlay::World& world, const inlay::Create& request, const inlay::Envelope&) {
  if (request.what != "rat") return inlay::refuse("only rats live here");
  return inlay::grant(world.spawn(Health{3}));
}

int main() {
  inlay::World world;
  inlay::Schedule schedule;
  schedule.add("combat", combat);

  schedule.add("create", inlay::answer<inlay::Create>(create));
  schedule.add("kill", inlay::answer_kills());
  const inlay::EventId wish = world.send(inlay::Create{"dragon"});
  schedule.add("listen", [wish](inlay::EventReader<inlay::Reply> replies) {
    for (const inlay::Reply& reply : replies) {
      if (reply.request == wish && !reply.granted) std::puts(reply.reason.c_str());
    }
  });

  schedule.add("mourn", [](inlay::EventReader<inlay::Destroyed> notices) {
    std::printf("%zu died\n", notices.size());
    notices.skip();
  });

  inlay::EventTap<TakeDamage> sounds(world);
  world.send(TakeDamage{world.spawn(Health{3}), 5});
  schedule.run(world, 1.0F / 60);
  for (const TakeDamage& hit : sounds.take()) std::printf("thud %d\n", hit.points);
}

// Output:
// only rats live here
// 1 died
// thud 5
