// A game's blueprints, where its systems can reach them.
#pragma once

#include <inlay/io.hpp>
#include <inlay/schedule.hpp>

namespace demo {

/// A resource. It is transient, so it is in no save, and stays through a load or a rewind.
struct Cast {
  inlay::Blueprints blueprints;
};

}  // namespace demo

template <>
struct inlay::Traits<demo::Cast> {
  static constexpr bool transient = true;
};

namespace demo {

template <class... Overrides>
inlay::Entity spawn(inlay::World& world, std::string_view blueprint,
                    const Overrides&... overrides) {
  return world.resource<Cast>().blueprints.spawn(world, blueprint, overrides...);
}

/// The same, at the end of the stage.
template <class... Overrides>
void spawn(inlay::Commands& commands, const char* blueprint, Overrides... overrides) {
  commands.run([=](inlay::World& world) { spawn(world, blueprint, overrides...); });
}

}  // namespace demo
