#include <bit>
#include <cstdint>
#include <cstdio>
#include <inlay/history.hpp>
#include <inlay/inlay.hpp>
#include <span>
#include <string>
#include <vector>

namespace dynamic = inlay::dynamic;
using inlay::QueryTerm;
using Record = inlay::Value::Record;

struct Position {
  float x, y;
};
struct Follows {};
template <>
struct inlay::Traits<Follows> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};

struct Bag {
  std::vector<std::string> items;
};

void edit_a_level() {
  inlay::Schema schema;
  schema.add<Position, Bag>();
  inlay::World world;
  const inlay::Entity hero = world.spawn(Position{1, 2}, Bag{{"rope"}});

  const inlay::Property items = *inlay::property(world, schema, hero, "Bag.items");
  inlay::Value::List list = items.get()->as<inlay::Value::List>();
  list.emplace_back("lamp");
  items.set(list).value();
  std::puts(items.text()->c_str());

  inlay::remove_component(world, schema, hero, "Position").value();
  inlay::add_component(world, schema, hero, "Position", Record{{"x", 5}}).value();

  const inlay::NamedQuery found = *inlay::NamedQuery::make(world, schema, {"Position", "Bag?"});
  for (const inlay::Entity entity : found.entities()) std::puts(to_string(entity).c_str());

  const inlay::Property x = *inlay::property(world, schema, hero, "Position.x");
  const inlay::Value before = *x.get();
  x.set(9).value();
  x.set(before).value();  // undo

  inlay::Timeline history(world);
  world.destroy(hero);
  history.checkpoint();  // after each of the user's actions
  history.undo();        // the hero is back, with the same handle
  std::printf("x = %s\n", x.text()->c_str());
}

void run_a_script() {
  inlay::Schema schema;
  schema.add<Position, Follows>();
  const inlay::Type& position = **schema.find("Position");
  const inlay::Type& mana = **schema.define("Mana", {{"points", "i32", 10}});

  inlay::World world;
  const inlay::Entity mage = *dynamic::spawn(world, {position, {mana, Record{{"points", 3}}}});
  dynamic::edit(world, mage, position).assign(Record{{"x", 2.5}}).value();
  std::puts(to_string(dynamic::get(world, mage, position).to_value()).c_str());

  const Position origin{0, 0};
  const inlay::Entity pupil = *dynamic::spawn(world, {dynamic::ConstRef(position, &origin), mana});
  const inlay::Result<void> done = dynamic::set(world, pupil, {mana, Record{{"points", "many"}}});
  if (!done) std::puts(done.error().what());

  const inlay::Type& follows = schema.type<Follows>();
  dynamic::link(world, pupil, mage, follows).value();
  const inlay::NamedQuery followers = *inlay::NamedQuery::make(
      world, {QueryTerm::write(position), QueryTerm::read(position).via(follows)});
  followers.each([&](inlay::Entity, std::span<void* const> values) {
    const inlay::Value leader = dynamic::ConstRef(position, values[1]).to_value();
    dynamic::Ref(position, values[0]).assign(leader).value();
  });

  const inlay::NamedQuery casters = *inlay::NamedQuery::make(world, {QueryTerm::write(mana)});
  const std::size_t offset = mana.find_field("points")->offset;
  casters.each_block([&](const inlay::QueryBlock& block) {
    auto* const base = static_cast<std::byte*>(block.edit_values(0));
    for (std::uint64_t rest = block.mask(); rest != 0; rest &= rest - 1) {
      const auto slot = static_cast<std::size_t>(std::countr_zero(rest));
      *reinterpret_cast<std::int32_t*>(base + slot * block.stride(0) + offset) += 1;
    }
  });

  const inlay::Type& drain = **dynamic::define_event(schema, "Drain", {{"victim", "Entity"}});
  inlay::Schedule schedule;
  const auto drain_victims = [&](const dynamic::SystemContext& context) {
    context.read(drain, [&](dynamic::ConstRef event, const inlay::Envelope&) {
      const auto victim = event.to_value()["victim"].as<inlay::Entity>();
      if (context.query(0).contains(victim)) dynamic::remove(context.commands(), victim, mana);
    });
  };
  dynamic::add_system(
      schedule, "drain",
      {.queries = {{QueryTerm::with(mana)}}, .reads_events = {&drain}, .commands = true},
      drain_victims);
  dynamic::send(world, {drain, Record{{"victim", pupil}}}).value();

  dynamic::Tracker manas(world, mana);
  std::printf("%zu added\n", manas.update().added.size());
  schedule.run(world, 0.1F);
  std::printf("%zu removed\n", manas.update().removed.size());

  const inlay::Result<const inlay::Type*> reloaded =
      dynamic::redefine(world, schema, "Mana", {{"points", "f64"}, {"school", "string", "fire"}});
  if (!reloaded) std::puts(reloaded.error().what());
  std::puts(inlay::to_string(world, schema, mage).c_str());
}

int main() {
  edit_a_level();
  run_a_script();
}

// Output:
// ["rope", "lamp"]
// 0v1
// x = 5
// {x: 2.5, y: 0}
// Mana.points: expected a whole number from -2147483648 to 2147483647, not "many".
// 2 added
// 1 removed
// entity 0v1
//   Mana {points: 4, school: "fire"}
//   Position {x: 2.5, y: 0}
