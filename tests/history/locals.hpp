// A game whose every sort of Local, once and state shows in what it writes down.
#pragma once

#include <inlay/history.hpp>
#include <inlay/io.hpp>

#include <string>
#include <vector>

namespace saved_locals {

struct Wave {
  int size = 1;
};
enum class Phase { calm, storm };

inline inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Wave, Phase>();
  return schema;
}

struct Game {
  Game() {
    using inlay::Local;
    rules.add_state(Phase::calm);
    rules.add("set up", [](inlay::World& same) { same.set_resource(Wave{100}); }).once();
    rules.add("gather", [](inlay::World& same) { same.spawn(Phase::storm); })
        .on_enter(Phase::storm);
    rules.add("count/all: é", [this](inlay::World& same, Local<long long> ticks, Local<char> letter,
                                     Local<Wave> wave, Local<std::string> text,
                                     Local<std::vector<inlay::Entity>> born) {
      born->push_back(same.spawn());
      same.send(++*ticks % 3 == 0 ? Phase::calm : Phase::storm);
      *text += static_cast<char>('a' + ++*letter);
      log = *text + std::to_string(wave->size *= 2) + to_string(born->front()) +
            std::to_string(++same.edit_resource<Wave>().size + *ticks) +
            std::to_string(same.size());
    });
  }

  std::string run(int ticks = 1) {
    while (ticks-- > 0) rules.run(world, 1);
    return log;
  }

  [[nodiscard]] std::uint64_t hash() const { return inlay::hash(world, schema); }

  inlay::Schema schema = make_schema();
  inlay::World world;
  inlay::Schedule rules;
  std::string log;
};

}  // namespace saved_locals
