#include "common/controls.hpp"

#include <chrono>
#include <iostream>
#include <thread>

#include "common/cast.hpp"

namespace demo {

std::unique_ptr<Window> window_for(const std::string& game, const RunOptions& options,
                                   const Canvas& canvas) {
  if (options.headless) return nullptr;
  OpenedWindow opened = open_window("Inlay " + game, canvas.width(), canvas.height());
  if (!opened.window) std::cerr << game << ": " << opened.why_not << "; running headless\n";
  return std::move(opened.window);
}

void run_loop(Window* window, float tick_seconds, const Loop& loop) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  if (!window) {
    while (loop.goes_on()) loop.tick();
    return;
  }
  inlay::FixedStep step(tick_seconds, 4);
  for (auto last = Clock::now(); window->poll() && !window->pressed("Escape");) {
    loop.take_keys();
    const auto previous = std::exchange(last, Clock::now());
    for (int due = step.advance(Seconds(last - previous).count()); due > 0; --due) {
      if (!loop.goes_on()) return;
      loop.tick();
    }
    window->show(loop.draw(step.fraction()));
    std::this_thread::sleep_until(last +
                                  Seconds(std::min((1 - step.fraction()) * step.dt(), 1.F / 60)));
  }
}

void seek_by_keys(const Window& window, inlay::Playback& replay) {
  constexpr std::uint64_t leap = 300;
  if (window.pressed("Home")) replay.seek(0).value();
  if (window.pressed("Left")) replay.seek(replay.tick() - std::min(replay.tick(), leap)).value();
  if (window.pressed("Right")) replay.seek(replay.tick() + leap).value();
  if (window.pressed(",")) replay.step_back().value();
  if (window.pressed(".")) replay.step().value();
}

void reload_cast(inlay::World& world) {
  const inlay::Result<bool> changed = world.edit_resource<Cast>().blueprints.reload();
  if (!changed) std::cerr << changed.error().what() << "\nThe old blueprints stay in use.\n";
  if (changed.value_or(false)) std::cerr << "The blueprints have been reloaded.\n";
}

}  // namespace demo
