// The whole state of a game of space. Distances are in pixels, angles in radians, and times in
// ticks.
#pragma once

#include <inlay/relation.hpp>
#include <inlay/schedule.hpp>

namespace space {

using inlay::Entity;

inline constexpr float tick_seconds = 1.F / 30;
/// Nothing gets farther than this from the centre along either axis.
inline constexpr float edge = 1800;

struct Body {
  float x = 0, y = 0, angle = 0;
};

struct Velocity {
  float x = 0, y = 0, spin = 0;
};

enum class Outline : std::uint8_t { asteroid, station, ship, shot };

struct Look {
  Outline outline = Outline::asteroid;
  float radius = 10;
};

struct Hull {
  float points = 100, most = 100;
  /// What destroying it adds to a pilot's score.
  std::int32_t bounty = 0;
};

/// Takes damage before the hull does.
struct Shield {
  float points = 0, most = 0, recharge = 0;
};

struct Engine {
  float thrust = 0, turn = 0;
};

/// A pilot's input. Each axis is -1, 0 or 1.
struct Helm {
  std::int8_t turn = 0, thrust = 0;
  bool fire = false;
};

struct Pilot {
  inlay::PeerId peer = 0;
  std::int32_t score = 0;
};

struct Gun {
  float damage = 0, speed = 0;
  std::int32_t reload = 0, waiting = 0;
};

/// Fires its gun at the nearest ship in range.
struct Turret {
  float range = 0;
};

struct Shot {
  Entity shooter;
  float damage = 0;
  std::int32_t ticks_left = 0;
};

/// Repairs the ships that are docked at it.
struct Dock {
  float range = 0, repair = 0;
};

struct Habitat {
  std::string title;
  std::int32_t people = 0;
};

/// A relation, from a ship to a dock.
struct DockedAt {};

/// The cause of its shot's TakeDamage.
struct Fired {
  Entity shooter;
};

/// Its cause is the TakeDamage that ended the hull.
struct Wrecked {
  Entity victim;
};

/// The one event that shields, hulls, the black box, particles, sound and clients all follow.
struct TakeDamage {
  Entity target;
  Entity attacker;
  float amount = 0;
  float x = 0, y = 0;
};

/// A resource: the latest damage, for whoever looks into a save or a recording.
struct BlackBox {
  std::uint64_t hits = 0;
  std::vector<TakeDamage> latest;
};

}  // namespace space

template <>
struct inlay::Traits<space::DockedAt> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
