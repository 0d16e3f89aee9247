// The rules of the game. They know nothing of SDL or real time, so a test or a server can run them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <inlay/inlay.hpp>
#include <inlay/io.hpp>

#include "components.hpp"

namespace gems {

/// Every tick (one run of the rules) stands for this long, whatever the frame rate is.
constexpr int ticks_per_second = 120;
constexpr float tick_seconds = 1.0F / ticks_per_second;

/// Lists the types that blueprints, saves and the inspector can hold.
inlay::Schema make_schema();

/// Reads a blueprint file, and checks that it has the blueprints that the rules spawn.
inlay::Result<inlay::Blueprints> load_blueprints(const inlay::Schema& schema,
                                                 const std::filesystem::path& file);

/// The world at the start of a round.
inlay::World make_world(const inlay::Blueprints& blueprints, std::uint64_t seed);

/// The systems of one tick, in order. `blueprints` must outlive the schedule.
inlay::Schedule make_rules(const inlay::Blueprints& blueprints);

}  // namespace gems
