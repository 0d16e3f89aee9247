#pragma once

#include <inlay/net.hpp>

#include "space/components.hpp"

namespace space {

[[nodiscard]] const inlay::Schema& schema();

/// Stations and asteroids, and no ships yet.
[[nodiscard]] inlay::World new_game(std::uint64_t seed);

/// The server's systems. They answer the requests Create and Kill.
[[nodiscard]] inlay::Schedule make_rules(std::size_t threads = 1);

/// One tick of one ship's flight. The server and the prediction of its pilot's client both run it.
/// It does nothing to a ship that lacks a part.
void fly(inlay::World& world, Entity ship);

/// The peer's ship, or null.
[[nodiscard]] Entity ship_of(const inlay::World& world, inlay::PeerId peer);

/// What a pilot who hunts the nearest asteroid would do now.
[[nodiscard]] Helm autopilot(const inlay::World& world, Entity ship);

[[nodiscard]] float distance(const Body& from, const Body& to);

}  // namespace space
