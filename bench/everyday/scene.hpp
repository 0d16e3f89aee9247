#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include "core/choices.hpp"
#include "core/scene.hpp"

// The everyday scenarios are worlds and code as games have them, where the core's are the best
// case. They are templates over the same sides' worlds.

namespace bench::everyday {

/// One of many types that differ only in their name and size.
template <int Id, std::size_t Count>
struct Floats {
  std::array<float, Count> values;
};

/// What sets the sorts apart, of 8 to 32 bytes.
template <int Id>
using Part = Floats<Id, 2 + Id % 4 * 2>;
/// The statuses that no loop reads.
template <int Id>
using Effect = Floats<Id, 2>;
using Bulky = Floats<0, 64>;

struct Label {
  std::string text;
};
template <class Handle>
struct Aim {
  Handle target;
};

struct Sprite {
  std::int32_t glyph, frame;
};
struct Vitals {
  enum class State : std::int32_t { born, alive, dead };
  std::int32_t points, most;
  State state;
};
struct Weapon {
  std::int32_t attack, reload, cooldown;
};
struct Armor {
  std::int32_t defence, wear;
};
struct Brain {
  std::uint32_t random;
  std::int32_t patience;
};

/// Every fourth Effect is the same type as a Part.
template <class Handle>
using AllComponents =
    Components<Position, Velocity, Health, Status, Label, Bulky, Aim<Handle>, Sprite, Vitals,
               Weapon, Armor, Brain, Part<0>, Part<1>, Part<2>, Part<3>, Part<4>, Part<5>, Part<6>,
               Part<7>, Part<8>, Part<9>, Part<10>, Part<11>, Effect<1>, Effect<2>, Effect<3>,
               Effect<5>, Effect<6>, Effect<7>, Effect<9>, Effect<10>>;

/// Calls `visit.operator()<N>()` for each N below `Count`.
template <int Count, class Visit>
void for_each_number(Visit visit) {
  [&]<int... N>(std::integer_sequence<int, N...>) {
    (visit.template operator()<N>(), ...);
  }(std::make_integer_sequence<int, Count>{});
}

template <class T>
T floats_of(std::uint32_t id) {
  T floats;
  floats.values.fill(static_cast<float>(id & 7U) + 1);
  return floats;
}

/// Systems that run in the order added, each over a query that is kept.
template <class World>
class SystemList {
 public:
  explicit SystemList(World& world) : world_(world) {}

  template <class... Terms, class System>
  void add(System system) {
    systems_.emplace_back(
        [query = world_.template query<Terms...>(), system]() mutable { query.each(system); });
  }

  void run() {
    for (const auto& system : systems_) system();
  }

 private:
  World& world_;
  std::vector<std::function<void()>> systems_;
};

/// Takes samples of `passes` calls of `pass`, each of which does `units` of work.
template <class Pass>
void time_passes(Trial& trial, std::size_t passes, std::size_t units, Pass pass) {
  for (std::size_t sample = 0; sample < 2 * trial.samples(); ++sample) {
    trial.time([&] {
      for (std::size_t done = 0; done < passes; ++done) {
        pass();
        end_pass();
      }
    });
    trial.end_sample(passes * units);
  }
}

/// Adds each of the listed components that an entity has, with its owner, to the checksum.
template <class... Ts, class World>
void check_present(Trial& trial, World& world, const Handles<World>& handles) {
  for (std::size_t i = 0; i < handles.size(); ++i) {
    const auto handle = handles[i];
    ((world.template has<Ts>(handle) ? trial.check(i, world.template get<Ts>(handle)) : void()),
     ...);
  }
}

}  // namespace bench::everyday
