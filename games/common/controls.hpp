// What the demos' main loops all do.
#pragma once

#include <inlay/history.hpp>

#include <functional>

#include "common/session.hpp"
#include "common/window.hpp"

namespace demo {

/// A window of the canvas's size. Null if the run is headless or, after saying so, has no display.
[[nodiscard]] std::unique_ptr<Window> window_for(const std::string& game, const RunOptions& options,
                                                 const Canvas& canvas);

struct Loop {
  /// Asked before each tick.
  std::function<bool()> goes_on;
  std::function<void()> tick;
  // Once a frame, in a window only. `fraction` says how far real time is into the next tick.
  std::function<void()> take_keys;
  std::function<const Canvas&(float fraction)> draw;
};

/// In a window, it keeps real time until the user closes that or presses Escape. Without one, it
/// runs flat out.
void run_loop(Window* window, float tick_seconds, const Loop& loop);

inline constexpr const char* replay_keys =
    "In a replay: Left and Right seek by 300 ticks, the comma and the full stop by one, and Home "
    "restarts.";

void seek_by_keys(const Window& window, inlay::Playback& replay);

/// Takes in changes to the blueprints' files. A broken edit is reported, and the game goes on.
void reload_cast(inlay::World& world);

}  // namespace demo
