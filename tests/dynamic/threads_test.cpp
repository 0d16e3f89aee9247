#include <atomic>
#include <chrono>
#include <thread>

#include "dynamic/types.hpp"

namespace dynamic_test {
namespace {

using DynamicThreads = Fixture;

TEST_F(DynamicThreads, ADynamicSystemRunsBesideATypedOne) {
  std::atomic<int> arrived = 0;
  const auto meet = [&] {
    ++arrived;
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    while (arrived < 2 && std::chrono::steady_clock::now() < limit) std::this_thread::yield();
    EXPECT_EQ(arrived, 2);
  };
  inlay::Schedule shared({.threads = 4, .min_saving = 0});
  shared.add("typed", [&](inlay::Query<Position>) { meet(); });
  dynamic::add_system(shared, "dynamic", {.queries = {{QueryTerm::write(mana)}}},
                      [&](const SystemContext&) { meet(); });
  shared.run(world, 1);
}

TEST_F(DynamicThreads, TheResultIsTheSameOnOneThreadAndOnFour) {
  const auto simulate = [&](std::size_t threads) {
    World own;
    const Entities all = *dynamic::spawn_many(own, 300, {position, mana, cargo});
    for (std::size_t i = 0; i < all.size(); ++i) {
      inlay::link<Targets>(own, all[i], all[i * 7 % all.size()]);
    }
    dynamic::set_resource(own, label).value();

    inlay::Schedule systems({.threads = threads, .min_saving = 0});
    systems.add("move", [](inlay::Query<Position> movers, inlay::EventWriter<Hit> hits) {
      movers.each(
          [](Entity entity, Position& place) { place.x += static_cast<float>(entity.index()); });
      hits.send({3});
    });
    dynamic::add_system(systems, "charge",
                        {.queries = {{QueryTerm::write(mana)}}, .sends_events = {&shout}},
                        [&](const SystemContext& context) {
                          context.query(0).each_block([&](const QueryBlock& block) {
                            auto* const amounts = static_cast<std::int32_t*>(block.edit_values(0));
                            for (std::uint64_t rest = block.mask(); rest != 0; rest &= rest - 1) {
                              const auto slot = static_cast<std::size_t>(std::countr_zero(rest));
                              amounts[slot] = (amounts[slot] * 5 + static_cast<int>(slot)) % 101;
                              if (amounts[slot] == 0)
                                context.send({shout, with("by", block.entity(slot))}).value();
                            }
                          });
                        });
    dynamic::add_system(systems, "load",
                        {.queries = {{QueryTerm::write(cargo).via(targets)}}, .commands = true},
                        [&](const SystemContext& context) {
                          context.query(0).each([](Entity, std::span<void* const> values) {
                            ++static_cast<Cargo*>(values[0])->holds[0];
                          });
                          dynamic::spawn(context.commands(), {mana, book}).value();
                        });
    dynamic::add_system(systems, "silence", {.reads_events = {&shout}, .commands = true},
                        [&](const SystemContext& context) {
                          context.read(shout, [&](ConstRef event, const inlay::Envelope& envelope) {
                            const auto by = event.to_value()["by"].as<Entity>();
                            const Value id = std::to_string(envelope.id.counter);
                            dynamic::remove(context.commands(), by, mana);
                            dynamic::set(context.commands(), by, {label, with("text", id)}).value();
                          });
                        });
    dynamic::add_system(systems, "tally",
                        {.queries = {{QueryTerm::changed(mana)}},
                         .writes_resources = {&label},
                         .reads_events = {&hit}},
                        [&](const SystemContext& context) {
                          int& total = context.edit_resource(label).as<Label>().size;
                          total += static_cast<int>(context.query(0).count());
                          context.read(hit, [&](ConstRef event, const inlay::Envelope&) {
                            total += event.as<Hit>().damage;
                          });
                        });
    for (int tick = 0; tick < 30; ++tick) systems.run(own, 1);

    std::string text = std::to_string(own.resource<Label>().size);
    for (const Entity entity : own.query<>().entities()) text += to_string(own, schema, entity);
    return text;
  };
  const std::string alone = simulate(1);
  EXPECT_THAT(alone, HasSubstr("Label"));
  for (int round = 0; round < 3; ++round) EXPECT_TRUE(simulate(4) == alone);
}

}  // namespace
}  // namespace dynamic_test
