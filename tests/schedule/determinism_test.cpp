// Random schedules of systems that would each notice any change in order.

#include <inlay/schedule.hpp>

#include <functional>

#include "core/components.hpp"
#include "support/property.hpp"

namespace {

using inlay::Changed;
using inlay::Commands;
using inlay::Entity;
using inlay::EventReader;
using inlay::EventWriter;
using inlay::Query;
using inlay::Res;
using inlay::Schedule;
using inlay::With;
using inlay::Without;
using inlay::World;

template <int Number>
struct Value {
  std::uint64_t bits = Number;
};
using A = Value<0>;
using B = Value<1>;

void stir(std::uint64_t& bits, std::uint64_t with) { bits = inlay::detail::mix_hash(bits, with); }

template <class X, class Y>
inlay::System add_system(Schedule& schedule, const std::string& name, std::uint32_t choice) {
  switch (choice) {
    case 0:
      return schedule.add(name, [](Query<X, const Y> query) {
        query.par_each([](X& x, const Y& y) { stir(x.bits, y.bits); });
      });
    case 1:
      return schedule.add(
          name, [](Query<X, With<Frozen>> query) { query.each([](X& x) { stir(x.bits, 1); }); });
    case 2:
      return schedule.add(name, [](Query<X, Without<Frozen>> query, Res<const Y> shared) {
        query.par_each([&](X& x) { stir(x.bits, shared->bits); });
      });
    case 3:
      return schedule.add(name, [](Query<const X, Changed<Y>> query, Res<X> shared) {
        const auto fold = [](std::uint64_t sum, const X& x) { return sum * 3 + x.bits; };
        stir(shared->bits, query.par_reduce(std::uint64_t{0}, fold, inlay::detail::mix_hash));
      });
    case 4:
      return schedule.add(name, [](Query<const X> query, Commands& commands) {
        query.par_each([&](Entity entity, const X& x) {
          if (x.bits % 16 == 0) commands.destroy(entity);
          if (x.bits % 16 == 1) commands.spawn(X{x.bits + 2}, Y{entity.bits()});
          if (x.bits % 16 == 2) commands.set(entity, Frozen{});
        });
      });
    case 5:
      return schedule.add(name, [](Query<const Y> query, EventWriter<X> writer) {
        query.par_each([&](const Y& y) {
          if (y.bits % 8 == 0) writer.send({y.bits});
        });
      });
    case 6:
      return schedule.add(name, [](EventReader<X> reader, EventWriter<Y> writer, Res<Y> shared) {
        for (auto [event, envelope] : reader.with_envelopes()) {
          stir(shared->bits, event.bits + envelope.id.counter + envelope.cause.counter);
        }
        writer.send({shared->bits});
      });
    case 7:
      return schedule.add(name, [](const World& world, Commands& commands) {
        X sum = world.resource<X>();
        world.each([&](const Y& y) { stir(sum.bits, y.bits); });
        commands.spawn(sum);
      });
    case 8:
      return schedule.add(name, [](EventReader<inlay::ComponentChanged<X>> changed,
                                   EventReader<inlay::Destroyed> destroyed, Res<X> shared) {
        for (const auto& notice : changed) stir(shared->bits, notice.entity.bits());
        for (auto [notice, envelope] : destroyed.with_envelopes()) {
          stir(shared->bits, notice.entity.bits() + envelope.id.counter);
        }
      });
    default:
      return schedule.add(name, [](World& world) { world.spawn(world.resource<X>(), Y{}); });
  }
}

/// With `hop`, it goes on from a snapshot in a new world after every tick.
std::uint64_t play(support::Tape tape, std::size_t threads, bool hop) {
  World world({.checks = false});
  world.set_resource(A{});
  world.set_resource(B{});
  for (std::uint64_t i = tape.below(4) == 0 ? 1200 : tape.below(200); i > 0; --i) {
    const Entity entity = world.spawn(A{i}, B{3 * i});
    if (i % 3 == 0) world.set(entity, Frozen{});
  }

  Schedule schedule({.threads = threads, .min_saving = 0});
  for (int number = 0; !tape.ended(); ++number) {
    const std::string name = std::to_string(number);
    if (tape.one_in(8)) schedule.add_stage(name);
    const std::uint32_t choice = tape.below(10);
    const inlay::System system = tape.one_in(2) ? add_system<A, B>(schedule, name, choice)
                                                : add_system<B, A>(schedule, name, choice);
    if (tape.one_in(6)) system.every(3);
    if (tape.one_in(6)) system.run_if([](Res<const A> a) { return a->bits % 2 == 0; });
    if (number > 0 && tape.one_in(6)) system.after(std::to_string(number - 1));
  }

  for (int tick = 0; tick < 4; ++tick) {
    schedule.run(world, 1);
    if (!hop) continue;
    const inlay::Snapshot snapshot = world.snapshot();
    world = World({.checks = false});
    world.restore(snapshot);
  }
  std::uint64_t sum = world.resource<A>().bits + 3 * world.resource<B>().bits;
  world.each([&](Entity entity, const A* a, const B* b, const Frozen* frozen) {
    stir(sum, entity.bits() + (frozen != nullptr ? 1 : 0));
    stir(sum, a != nullptr ? a->bits : 0);
    stir(sum, b != nullptr ? b->bits : 0);
  });
  return sum;
}

TEST(RandomSchedules, GiveTheSameWorldOnOneTwoAndSevenThreadsAndThroughSnapshots) {
  EXPECT_TRUE(support::holds_for_all(90, [](support::Tape& tape) {
    const std::uint64_t expected = play(tape, 1, false);
    REQUIRE(play(tape, 2, false) == expected);
    REQUIRE(play(tape, 7, false) == expected);
    REQUIRE(play(tape, 1, true) == expected);
  }));
}

}  // namespace
