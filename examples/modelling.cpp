// An epidemic among people who walk at random on a grid.

#include <cstdio>
#include <fstream>
#include <inlay/history.hpp>
#include <inlay/inlay.hpp>
#include <inlay/io.hpp>

using inlay::Entity;
using inlay::Query;
using inlay::Res;
using inlay::With;

struct Cell {
  int x, y;
};
struct Person {
  bool is_immune = false;
};
struct Infected {};

struct Parameters {
  int side = 40, people = 600;
  double transmission = 0.1, recovery = 0.05;
};

using Town = inlay::GridSpace<Cell>;

inlay::World populate(const Parameters& parameters, std::uint64_t seed) {
  inlay::World world;
  const Town town{.size = {parameters.side, parameters.side}, .periodic = true};
  world.set_resource(parameters);
  world.set_resource(town);
  auto& random = world.emplace_resource<inlay::Random>(seed);
  for (int i = 0; i < parameters.people; ++i) {
    const Entity person = world.spawn(Person{}, town.random_cell(random));
    if (i < 5) world.set(person, Infected{});
  }
  return world;
}

void walk(Query<Cell> people, inlay::Grid<Cell> crowd, Res<const Town> town,
          Res<inlay::Random> random) {
  std::vector<Entity> order = people.entities();
  random->shuffle(order);
  for (const Entity person : order) {
    const Cell next = town->random_around(people.get<Cell>(person), inlay::moore(), *random);
    if (crowd.count(next) < 2) people.edit<Cell>(person) = next;
  }
}

void spread(Query<Person, const Cell, const Infected*> people,
            inlay::Grid<Cell, With<Infected>> ill, Res<const Parameters> parameters,
            Res<const inlay::Random> seed, Res<const inlay::Time> time, inlay::Commands& commands) {
  people.par_each([&](Entity self, Person& person, const Cell& cell, const Infected* is_ill) {
    inlay::Random random = seed->stream(self, time->tick);
    if (is_ill != nullptr) {
      person.is_immune = random.chance(parameters->recovery);
      if (person.is_immune) commands.remove<Infected>(self);
    } else if (!person.is_immune) {
      int contacts = 0;
      ill.around(cell, inlay::moore(1, 0), [&](const Cell&) { ++contacts; });
      if (random.binomial(contacts, parameters->transmission) > 0) commands.set(self, Infected{});
    }
  });
}

inlay::Schedule make_rules() {
  inlay::Schedule rules;
  rules.add("walk", walk);
  rules.add("spread", spread);
  return rules;
}

std::vector<std::size_t> run(inlay::World& world, int steps) {
  inlay::Schedule rules = make_rules();
  std::vector<std::size_t> infected;
  for (int step = 0; step < steps; ++step) {
    rules.run(world, 1);
    infected.push_back(world.query<With<Infected>>().count());
  }
  return infected;
}

void write_series() {
  inlay::World world = populate({}, 1);
  std::ofstream csv("epidemic.csv");
  csv << "step,infected\n";
  for (int step = 0; const std::size_t count : run(world, 60))
    csv << ++step << ',' << count << '\n';
}

void sweep() {
  std::vector<std::size_t> peaks(8);
  const auto run_one = [&](std::size_t i) {
    inlay::World world = populate({.transmission = i < 4 ? 0.05 : 0.2}, i % 4);
    peaks[i] = std::ranges::max(run(world, 60));
  };
  inlay::ThreadPool().run(peaks.size(), inlay::Executor::Task(&run_one));

  std::printf("peaks:");
  for (const std::size_t peak : peaks) std::printf(" %zu", peak);
  std::printf("\n");
}

void resume_and_branch() {
  inlay::Schema schema;
  schema.add<Cell, Person, Infected, Parameters>();
  schema.add<Town>("Town");

  inlay::World world = populate({}, 1);
  run(world, 20);
  inlay::save(world, schema, "step20.inlay").value();
  run(world, 20);

  inlay::World resumed;
  inlay::load(resumed, schema, "step20.inlay").value();
  const inlay::Snapshot fork = resumed.snapshot();
  run(resumed, 20);
  const bool is_same = inlay::hash(resumed, schema) == inlay::hash(world, schema);

  resumed.restore(fork);
  resumed.edit_resource<Parameters>().transmission = 0.02;
  const std::size_t with_masks = run(resumed, 20).back();

  std::printf("the resumed run %s; with masks %zu are ill, and without %zu\n",
              is_same ? "is the same" : "differs", with_masks,
              world.query<With<Infected>>().count());
}

int main() {
  write_series();
  sweep();
  resume_and_branch();
}

// Output:
// peaks: 117 78 117 104 308 287 299 284
// the resumed run is the same; with masks 45 are ill, and without 210
