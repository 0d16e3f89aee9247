// A game that runs a Lua script, while someone edits the file.

#include <cstdio>
#include <fstream>
#include <inlay/inlay.hpp>

#include "script.hpp"

struct Health {
  int points = 0;
};

constexpr const char* first_draft = R"(
component("Mana", {{"points", "i32", 10}, {"spent", "i32"}})

system("heal", {"Mana", "Health"}, function(dt, entity, mana, health)
  mana.points = mana.points - 1
  health.points = health.points + 5
end)
)";

// `points` gets another type, `spent` goes, and `school` is new.
constexpr const char* second_draft = R"(
component("Mana", {{"points", "f32", 10}, {"school", "string", "water"}})

system("heal", {"Mana", "Health"}, function(dt, entity, mana, health)
  mana.points = mana.points - dt
  health.points = health.points + 100
end)
)";

constexpr const char* with_a_typo = R"(
component("Mana", {{"points", "f32", 10}, {"school", "string", "water"}})

system("heal", {"Mana", "Helth"}, function() end)
)";

constexpr const char* with_a_bug = R"(
component("Mana", {{"points", "f32", 10}, {"school", "string", "water"}})

system("heal", {"Mana"}, function(dt, entity, mana)
  assert(mana.school == "fire", "only fire heals")
end)
)";

void report(const inlay::Result<void>& outcome) {
  if (!outcome) std::puts(outcome.error().what());
}

int main() {
  inlay::Schema schema;
  schema.add<Health>();
  inlay::World world;
  std::ofstream("heal.lua") << first_draft;

  scripting::Script script(world, schema, "heal.lua");
  script.load().value();
  inlay::Schedule schedule;
  schedule.add("scripts",
               [&](inlay::World& same) { report(script.run(same.resource<inlay::Time>().dt)); });

  const inlay::Entity mage = world.spawn(Health{});
  inlay::add_component(world, schema, mage, "Mana").value();
  const auto tick = [&] {
    schedule.run(world, 0.5F);
    std::printf("health %d, mana %s\n", world.get<Health>(mage).points,
                inlay::property(world, schema, mage, "Mana")->text()->c_str());
  };
  tick();

  // A game calls load_if_changed once a frame. These edits come too fast for a file's clock.
  for (const char* draft : {second_draft, with_a_typo, with_a_bug}) {
    std::ofstream("heal.lua") << draft;
    report(script.load());
    tick();
  }
  tick();
}

// Output:
// health 5, mana {points: 9, spent: 0}
// health 105, mana {points: 8.5, school: "water"}
// heal.lua:4: the schema has no type "Helth". Did you mean "Health"?
// health 205, mana {points: 8, school: "water"}
// heal.lua:5: only fire heals
// health 205, mana {points: 8, school: "water"}
// health 305, mana {points: 7.5, school: "water"}
