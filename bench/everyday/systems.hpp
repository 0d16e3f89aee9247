#pragma once

#include "everyday/scene.hpp"

// Seven systems that branch, as a game's do, in a world where nothing is born or dies.

namespace bench::everyday {

inline constexpr auto bounce = [](const Position& position, Velocity& velocity) {
  if ((position.x < 0 && velocity.x < 0) || (position.x > 4000 && velocity.x > 0)) {
    velocity.x = -velocity.x;
  }
  if (position.y < 0 && velocity.y < 0) velocity.y = -velocity.y;
};

inline constexpr auto wander = [](Velocity& velocity, Brain& brain) {
  if (--brain.patience > 0) return;
  brain.random = brain.random * 1664525U + 1013904223U;
  brain.patience = 20 + static_cast<std::int32_t>(brain.random >> 27U);
  velocity.x = static_cast<float>(brain.random >> 16U & 15U) - 8;
  velocity.y = static_cast<float>(brain.random >> 20U & 15U) - 8;
};

inline constexpr auto fight = [](Vitals& vitals, Weapon& weapon, const Armor& armor) {
  if (--weapon.cooldown > 0) return;
  weapon.cooldown = weapon.reload;
  if (vitals.points > 0 && weapon.attack > armor.defence) {
    vitals.points -= weapon.attack - armor.defence;
  }
};

inline constexpr auto live = [](Vitals& vitals) {
  if (vitals.state == Vitals::State::dead) {
    vitals = {vitals.most, vitals.most, Vitals::State::born};
  } else if (vitals.points <= 0) {
    vitals.state = Vitals::State::dead;
  } else {
    vitals.state = Vitals::State::alive;
  }
};

inline constexpr auto corrode = [](Armor& armor, const Vitals& vitals) {
  if (vitals.state == Vitals::State::born) {
    armor = {4, 0};
  } else if (++armor.wear % 64 == 0 && armor.defence > 0) {
    --armor.defence;
  }
};

inline constexpr auto animate = [](Sprite& sprite, const Vitals& vitals) {
  if (vitals.state == Vitals::State::alive) {
    sprite.glyph = 2 * vitals.points < vitals.most ? std::int32_t{'!'} : std::int32_t{'@'};
    if (++sprite.frame == 12) sprite.frame = 0;
  } else {
    sprite = {vitals.state == Vitals::State::dead ? '_' : '*', 0};
  }
};

/// Passes `use` the four components that make an entity a fighter.
template <class Use>
auto with_fighter_parts(std::uint32_t id, Use use) {
  const std::uint32_t random = id * 2654435761U;
  const auto roll = [&](unsigned shift) {
    return static_cast<std::int32_t>(random >> shift & 15U);
  };
  return use(Vitals{10 + 4 * roll(28), 80, Vitals::State::alive},
             Weapon{5 + roll(24), 4 + roll(20), roll(16)}, Armor{4, 4 * roll(12)},
             Brain{random, 2 * roll(8)});
}

/// Every entity is spawned as a fighter or, if `late`, every second one becomes a fighter after all
/// were spawned.
template <class World>
void play_systems(Trial& trial, bool late) {
  World world;
  SystemList systems(world);
  systems.template add<Position, const Velocity>(move);
  systems.template add<const Position, Velocity>(bounce);
  systems.template add<Velocity, Brain>(wander);
  systems.template add<Vitals, Weapon, const Armor>(fight);
  systems.template add<Vitals>(live);
  systems.template add<Armor, const Vitals>(corrode);
  systems.template add<Sprite, const Vitals>(animate);

  Handles<World> handles;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    const auto spawn = [&](auto... parts) {
      return world.spawn(position_of(id), velocity_of(id), Sprite{}, parts...);
    };
    handles.push_back(late ? spawn() : with_fighter_parts(id, spawn));
  }
  for (std::uint32_t id = 0; late && id < handles.size(); id += 2) {
    with_fighter_parts(id, [&](auto... parts) { (world.add(handles[id], parts), ...); });
  }

  time_passes(trial, trial.passes(), handles.size(), [&] { systems.run(); });

  check_movers(trial, world, handles);
  for (std::size_t i = 0; i < handles.size(); i += late ? 2 : 1) {
    trial.check(i, world.template get<Sprite>(handles[i]), world.template get<Vitals>(handles[i]),
                world.template get<Armor>(handles[i]));
  }
}

}  // namespace bench::everyday
