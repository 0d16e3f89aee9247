// What the demos' windows all do.
#pragma once

#include <inlay/history.hpp>

#include <iostream>

#include "common/cast.hpp"
#include "common/window.hpp"

namespace demo {

inline constexpr const char* replay_keys =
    "In a replay: Left and Right seek by 300 ticks, the comma and the full stop by one, and Home restarts.";

inline void seek_by_keys(const Window& window, inlay::Playback& replay) {
  constexpr std::uint64_t leap = 300;
  if (window.pressed("Home")) replay.seek(0).value();
  if (window.pressed("Left")) replay.seek(replay.tick() - std::min(replay.tick(), leap)).value();
  if (window.pressed("Right")) replay.seek(replay.tick() + leap).value();
  if (window.pressed(",")) replay.step_back().value();
  if (window.pressed(".")) replay.step().value();
}

/// Takes in changes to the blueprints' files. A broken edit is reported, and the game goes on.
inline void reload_cast(inlay::World& world) {
  const inlay::Result<bool> changed = world.edit_resource<Cast>().blueprints.reload();
  if (!changed) std::cerr << changed.error().what() << "\nThe old blueprints stay in use.\n";
  if (changed.value_or(false)) std::cerr << "The blueprints have been reloaded.\n";
}

}  // namespace demo
