#include <bit>
#include <limits>

#include "io/town.hpp"

namespace town {
namespace {

using inlay::Entity;
using inlay::Query;
using inlay::Res;

void note(Chronicle& chronicle, std::uint64_t number) {
  chronicle.digest = inlay::Random{chronicle.digest ^ number}.bits();
}

void come_and_go(inlay::World& world) {
  auto& random = world.edit_resource<inlay::Random>();
  for (int i = 0; i < world.resource<Gate>().arrivals; ++i) {
    const Citizen citizen{random.chance(0.5), random.below(4), random.unit()};
    random.chance(0.5) ? world.spawn(citizen) : world.spawn(citizen, Position{1, 2});
  }
  std::vector<Entity> all = world.query<const Citizen, const inlay::Disabled*>().entities();
  if (all.empty()) return;
  const Entity one = random.pick(all);
  const Entity other = random.pick(all);
  switch (random.below(10)) {
    case 0:
      world.destroy(one);
      break;
    case 1:
      world.set_name(one, "citizen " + to_string(one));
      break;
    case 2:
      world.has<inlay::Disabled>(one) ? world.enable(one) : world.disable(one);
      break;
    case 3:
      inlay::link<Targets>(world, one, other);
      break;
    case 4:
    case 5:
      inlay::link(world, one, other, Likes{"because " + to_string(other)});
      break;
    case 6:
      inlay::unlink<Likes>(world, one);
      break;
    case 7:
      world.set(one, game::Tree{{{{}, other}}, one});
      break;
    default:
      if (std::ranges::count(inlay::subtree(world, one), other) == 0)
        inlay::set_parent(world, one, other);
  }
  if (world.alive(other)) ++world.edit<Citizen>(other).coins;

  auto& chronicle = world.edit_resource<Chronicle>();
  for (const Entity child : inlay::children(world, other)) note(chronicle, child.bits());
  for (const Entity admirer : inlay::sources<Likes>(world, other)) note(chronicle, admirer.bits());
}

}  // namespace

inlay::Schema make_schema() {
  inlay::Schema all = game::make_schema();
  all.add<Citizen, Rumour, Gate, Chronicle>();
  return all;
}

const inlay::Schema& schema() {
  static const inlay::Schema types = make_schema();
  return types;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads, .min_saving = 0});
  rules.add("come and go", come_and_go);
  rules
      .add("gossip",
           [](Query<const Citizen, inlay::Changed<Citizen>> changed,
              inlay::EventWriter<Rumour> rumours) {
             for (const Entity entity : changed.entities()) rumours.send({entity, "is richer"});
           })
      .every(2);
  rules
      .add("listen",
           [](inlay::EventReader<Rumour> rumours,
              inlay::EventReader<inlay::ComponentRemoved<Citizen>> gone, Res<Chronicle> chronicle) {
             for (const auto& [rumour, envelope] : rumours.with_envelopes())
               note(*chronicle, rumour.about.bits() + envelope.id.counter);
             for (const auto& notice : gone) note(*chronicle, notice.entity.bits());
           })
      .every(7);
  rules.add("census",
            [](inlay::Index<Citizen, &Citizen::street> streets, Res<Chronicle> chronicle) {
              for (const Entity entity : streets.find(1)) note(*chronicle, entity.bits());
            });
  return rules;
}

inlay::World make_world(int ticks, std::uint64_t seed) {
  inlay::World world;
  world.set_resource(inlay::Random{seed});
  world.set_resource(Gate{});
  world.set_resource(Chronicle{});
  const Entity mayor = world.build("mayor").with(Health{3}).with<Frozen>().spawn();
  world.set(mayor, awkward(mayor));
  run(world, ticks);
  return world;
}

game::Everything awkward(Entity owner) {
  using namespace std::string_literals;
  game::Everything all;
  all.open = true;
  all.low = INT64_MIN;
  all.high = UINT64_MAX;
  all.mass = std::bit_cast<double>(0xfff8000000000123);
  all.ore = game::Ore::slag;
  all.layers = game::Layers(game::sky | game::water);
  all.title = "Nový \"Brod\"\n\0\\ '"s;
  all.owner = owner;
  all.position = {-0.F, 0.1F};
  all.grid[1][0] = -32768;
  all.color = {std::numeric_limits<float>::infinity(), std::numeric_limits<float>::denorm_min(),
               7.038531e-26F};
  all.items = {{"\xff\xfe is not UTF-8", 255}, {"", 0}};
  all.flags = {true, false, true};
  all.queue = {3, 2, 1};
  all.held = game::Item{"torch", 2};
  all.prize = "gem"s;
  all.range = {-1, -std::numeric_limits<float>::infinity()};
  all.prices = {{"gold", 3}, {"ice", 1}, {"iron", 2}};
  all.seams = {{{1, 2}, game::Ore::gold}, {{1, 3}, game::Ore(55)}};
  all.seen = {9, 4, 7};
  all.size = {1.5F, 2.5F};
  all.pairs = *game::Even::of(8);
  return all;
}

std::string text_of(const inlay::World& world, const inlay::Schema& types) {
  return *inlay::save_bytes(world, types, {.format = inlay::SaveFormat::json});
}

}  // namespace town
