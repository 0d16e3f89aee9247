// Wolves, sheep and grass, on any number of MPI ranks:
//
//     mpiexec -n 4 ./run pasture --side 200 --ticks 500
//
// The rules are synchronous: every animal decides from the state at the start of the tick. None
// takes its food. It sends a Bite, and in the next tick the food feeds the first that bit it. So
// two wolves never eat one sheep, wherever the three are.

#include <inlay/history.hpp>
#include <inlay/mpi.hpp>

#include <iostream>
#include <sstream>

#include "app/flags.hpp"

using inlay::Entity, inlay::GlobalId, inlay::Query, inlay::Res, inlay::With, inlay::Without;
using inlay::mpi::Domain, inlay::mpi::Inbox, inlay::mpi::Message;

struct Cell {
  int x = 0, y = 0;
};
using Field = inlay::Space<Cell>;

struct Sheep {};
struct Wolf {};
struct Animal {
  double energy = 0;
  double fertility = 0;
};
struct Grass {
  int ticks_to_grow = 0;
};

struct Bite {};
struct Meal {
  double energy = 0;
};

/// A resource, which every rank sets from the same global results.
struct Census {
  std::int64_t sheep = 0;
  std::int64_t wolves = 0;
  double energy = 0;
};

enum Sort : std::uint64_t { grass_sort, sheep_sort, wolf_sort };
enum Purpose : std::uint64_t { founding, hunting, living };

/// A patch's id follows from its cell, so a sheep needs no search to find it.
GlobalId grass_at(Cell cell) {
  return {grass_sort,
          (static_cast<std::uint64_t>(cell.y) << 32) + static_cast<unsigned>(cell.x) + 1};
}

void hunt(inlay::Neighbours<Cell, GlobalId, With<Sheep>> sheep,
          Query<const GlobalId, const Cell, With<Wolf>> wolves, Res<const inlay::Random> seed,
          Res<const inlay::Time> time, inlay::EventWriter<Message<Bite>> bites) {
  wolves.par_each([&](const GlobalId& wolf, const Cell& cell) {
    inlay::Random random = seed->stream(wolf, time->tick, hunting);
    GlobalId prey;
    int seen = 0;
    sheep.within(cell, 1, [&](const Cell&, const GlobalId& id) {
      if (random.below(++seen) == 0) prey = id;
    });
    if (prey && random.chance(0.2)) bites.send({.to = prey, .from = wolf});
  });
}

void graze(Query<const GlobalId, const Cell, With<Sheep>> sheep,
           inlay::EventWriter<Message<Bite>> bites) {
  sheep.each([&](const GlobalId& id, const Cell& cell) { bites.send({grass_at(cell), id}); });
}

void be_eaten(Query<const Inbox<Bite>, With<Sheep>> bitten, inlay::EventWriter<Message<Meal>> meals,
              inlay::Commands& commands) {
  bitten.each([&](Entity sheep, const Inbox<Bite>& inbox) {
    const Message<Bite>& first = inbox.messages.front();
    meals.send({.to = first.from, .from = first.to, .body = {20}});
    commands.destroy(sheep);
  });
}

void grow(Query<Grass, const Inbox<Bite>*> patches, inlay::EventWriter<Message<Meal>> meals) {
  patches.each([&](Grass& grass, const Inbox<Bite>* inbox) {
    if (grass.ticks_to_grow > 0) {
      --grass.ticks_to_grow;
    } else if (inbox != nullptr) {
      const Message<Bite>& first = inbox->messages.front();
      meals.send({.to = first.from, .from = first.to, .body = {4}});
      grass.ticks_to_grow = 20;
    }
  });
}

template <class Species>
void live(
    Query<const GlobalId, Cell, Animal, const Inbox<Meal>*, With<Species>, Without<Inbox<Bite>>>
        animals,
    Res<const Field> field, Res<const inlay::Random> seed, Res<const inlay::Time> time,
    inlay::Commands& commands) {
  animals.par_each(
      [&](Entity self, const GlobalId& id, Cell& cell, Animal& animal, const Inbox<Meal>* meals) {
        inlay::Random random = seed->stream(id, time->tick, living);
        if (meals != nullptr) {
          for (const Message<Meal>& meal : meals->messages) animal.energy += meal.body.energy;
        }
        cell = field->confine({cell.x + random.between(-1, 1), cell.y + random.between(-1, 1)});
        animal.energy -= 1;
        if (animal.energy < 0) {
          commands.destroy(self);
        } else if (random.chance(animal.fertility)) {
          animal.energy /= 2;
          commands.spawn(id.child(time->tick), cell, animal, Species{});
        }
      });
}

inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Cell, Sheep, Wolf, Animal, Grass, Census>();
  schema.add<Field>("Field");
  inlay::mpi::add_message<Bite>(schema, "Bite");
  inlay::mpi::add_message<Meal>(schema, "Meal");
  return schema;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
  rules.add("hunt", hunt);
  rules.add("graze", graze);
  rules.add("be eaten", be_eaten);
  rules.add("grow", grow);
  rules.add("sheep live", live<Sheep>);
  rules.add("wolves live", live<Wolf>);
  return rules;
}

struct Options {
  int side = 100;
  std::uint64_t ticks = 200;
  std::uint64_t seed = 1;
  std::size_t threads = 1;
  std::string load;
  std::string save;
  bool check = false;
};

/// Each rank fills some of the cells. The first exchange takes what it has made to the right rank.
void populate(inlay::World& world, const Domain& domain, const Options& options) {
  const auto side = static_cast<std::uint64_t>(options.side);
  const inlay::Random seed{options.seed};
  world.set_resource(seed);
  world.set_resource(
      Field{.reach = 2, .size = {1.0 * options.side, 1.0 * options.side}, .periodic = true});
  const auto [first, end] = domain.slice(side * side);
  for (std::uint64_t number = first; number < end; ++number) {
    const Cell cell{static_cast<int>(number % side), static_cast<int>(number / side)};
    inlay::Random random = seed.stream(grass_at(cell), 0, founding);
    world.spawn(grass_at(cell), cell, Grass{random.below(20)});
    if (random.chance(0.15)) {
      world.spawn(GlobalId{sheep_sort, number}, cell, Animal{random.between(4.0, 12.0), 0.04},
                  Sheep{});
    } else if (random.chance(0.01)) {
      world.spawn(GlobalId{wolf_sort, number}, cell, Animal{random.between(10.0, 40.0), 0.03},
                  Wolf{});
    }
  }
}

void take_census(inlay::World& world, Domain& domain) {
  Census census;
  census.sheep = domain.count(world.query<With<Sheep>>());
  census.wolves = domain.count(world.query<With<Wolf>>());
  census.energy = domain.sum(world.query<const Animal>(), [](const Animal& a) { return a.energy; });
  world.set_resource(census);
}

void simulate(const Options& options) {
  const inlay::Schema schema = make_schema();
  inlay::Schedule rules = make_rules(options.threads);
  const auto set_up = [&](inlay::World& world, Domain& domain) {
    domain.place_by<Cell>().share<Sheep>().deliver<Bite, Meal>();
    if (options.load.empty()) {
      populate(world, domain, options);
      domain.exchange();
    } else {
      domain.load(options.load).value();
    }
  };
  const auto step = [&](inlay::World& world, Domain& domain) {
    rules.run(world, 1);
    domain.exchange();
    take_census(world, domain);
  };
  const inlay::mpi::DomainOptions spread{.halo = 2};
  if (options.check) {
    inlay::mpi::check({spread, set_up, step}, schema, MPI_COMM_WORLD, options.ticks).value();
  }

  inlay::World world;
  Domain domain(world, schema, MPI_COMM_WORLD, spread);
  set_up(world, domain);
  for (std::uint64_t tick = 0; tick < options.ticks; ++tick) step(world, domain);
  if (!options.save.empty()) domain.save(options.save).value();
  const std::uint64_t hash = domain.hash();

  if (domain.rank() != 0) return;
  const Census& census = world.resource<Census>();
  std::cout << "ticks   " << world.resource<inlay::Time>().tick << "\nsheep   " << census.sheep
            << "\nwolves  " << census.wolves << "\nenergy  " << census.energy << "\nhash "
            << inlay::hash_text(hash) << '\n';
}

int main(int argc, char** argv) {
  return inlay::mpi::run("pasture", [&] {
    Options options;
    app::Flags flags("pasture", "Wolves, sheep and grass, on any number of MPI ranks.");
    flags.add_integer("--side", options.side, 1, 1'000'000,
                      "The field's width and height, in cells");
    flags.add_integer("--ticks", options.ticks, 1, 1'000'000'000, "How many ticks to run");
    flags.add_integer("--seed", options.seed, 0, UINT64_MAX, "Random seed");
    flags.add_integer("--threads", options.threads, 1, 256, "How many threads each rank has");
    flags.add_text("--load", options.load, "FOLDER", "Go on from a checkpoint");
    flags.add_text("--save", options.save, "FOLDER", "Write a checkpoint at the end");
    flags.add_switch("--check", options.check, "Also run on one rank, and stop if the two differ");
    flags.exclude("--load", "--side");
    flags.exclude("--load", "--seed");

    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::ostringstream unheard;
    const auto status =
        rank == 0 ? flags.parse(argc, argv) : flags.parse(argc, argv, unheard, unheard);
    if (!status) simulate(options);
    return status.value_or(0);
  });
}
