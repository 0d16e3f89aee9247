#pragma once

#include <algorithm>

#include "core/calls.hpp"
#include "core/choices.hpp"
#include "core/scene.hpp"

namespace bench {

/// A small game: four interleaved kinds, births and deaths, a status, lookups and four systems.
template <class World>
class Frame {
 public:
  explicit Frame(Trial& trial)
      : trial_(trial), script_(trial.entities()), seats_(trial.entities()) {
    for (std::uint32_t seat = 0; seat < seats_.size(); ++seat) {
      seats_[seat] = spawn(seat);
      if (script_.has_status(seat)) world_.add(seats_[seat], status_of(seat));
    }
  }

  /// Plays a tick, timing the calls to the world but not the choice of handles.
  void tick() {
    const TickPlan plan = script_.next_tick();
    const Handles<World> looked_up = gather(seats_, plan.looked_up);
    const Handles<World> gaining = gather(seats_, plan.gaining);
    const Handles<World> losing = gather(seats_, plan.losing);
    Handles<World> replaced = gather(seats_, plan.dying);

    trial_.time([&] { trial_.check(look_up(world_, looked_up)); });
    trial_.time([&] {
      std::uint32_t id = 0;
      for (const auto handle : gaining) world_.add(handle, status_of(id++));
      for (const auto handle : losing) world_.template remove<Status>(handle);
    });
    trial_.time([&] {
      for (const auto handle : replaced) world_.destroy(handle);
      for (std::size_t i = 0; i < replaced.size(); ++i) replaced[i] = spawn(plan.dying[i]);
    });
    trial_.time([&] { run_systems(); });

    for (std::size_t i = 0; i < replaced.size(); ++i) seats_[plan.dying[i]] = replaced[i];
  }

  void check() {
    check_movers(trial_, world_, seats_);
    check_statuses(trial_, world_, seats_);
    for (std::uint32_t seat = 0; seat < seats_.size(); ++seat) {
      const auto handle = seats_[seat];
      with_gear(seat, [&]<class Kind>(Kind) {
        trial_.check(seat, world_.template get<Health>(handle), world_.template get<Age>(handle),
                     world_.template get<Kind>(handle));
      });
    }
  }

 private:
  template <class... Terms>
  using Query = decltype(std::declval<World&>().template query<Terms...>());

  template <class Visit>
  static auto with_gear(std::uint32_t seat, Visit visit) {
    switch (seat % 4) {
      case 0:
        return visit(Gear<0>{1, 2});
      case 1:
        return visit(Gear<1>{3, 4});
      case 2:
        return visit(Gear<2>{5, 6});
      default:
        return visit(Gear<3>{7, 8});
    }
  }

  typename World::Handle spawn(std::uint32_t seat) {
    return with_gear(seat, [&](auto gear) {
      return world_.spawn(position_of(seat), velocity_of(seat), Health{100}, Age{0}, gear);
    });
  }

  void run_systems() {
    moving_.each(move);
    ageing_.each([](Age& age) { age.seconds += tick_seconds; });
    healing_.each([](Health& health, const Age& age) { health.points += age.seconds * 0.25F; });
    hurting_.each([](Health& health, const Status& status) { health.points -= status.damage; });
  }

  Trial& trial_;
  FrameScript script_;
  Handles<World> seats_;
  World world_;
  Query<Position, const Velocity> moving_ = world_.template query<Position, const Velocity>();
  Query<Age> ageing_ = world_.template query<Age>();
  Query<Health, const Age> healing_ = world_.template query<Health, const Age>();
  Query<Health, const Status> hurting_ = world_.template query<Health, const Status>();
};

template <class World>
void play_frames(Trial& trial) {
  Frame<World> frame(trial);
  // A hundred ticks replace as many entities as there are, which leaves storage as a running game
  // has it. Larger worlds would take minutes to get there.
  const std::size_t warm_up = trial.quick() || trial.entities() > 100'000 ? 1 : 100;
  for (std::size_t tick = 0; tick < warm_up; ++tick) frame.tick();
  trial.discard_sample();
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    for (std::size_t tick = 0; tick < trial.passes(); ++tick) frame.tick();
    trial.end_sample(trial.passes() * trial.entities());
  }
  frame.check();
}

}  // namespace bench
