// What a person sees and hears of the game. It only reads the world.
#pragma once

#include "arena/views.hpp"
#include "common/sound.hpp"

namespace arena {

class Screen {
 public:
  explicit Screen(inlay::World& world) : world_(world), happenings_(world) {}

  /// Turns what has happened into sparks, and into sound if there is a mixer. Call it once a tick.
  void follow_events(demo::Mixer* mixer);

  const demo::Canvas& draw();

  void switch_view() { std::swap(view_, other_view_); }
  [[nodiscard]] const View& view() const { return *view_; }

  /// The person's hero if there is one, or else any, or else null. It has a Position.
  [[nodiscard]] Entity hero() const;

  /// Shows a line for a few seconds.
  void announce(std::string line);

  /// The line at the foot of the screen.
  std::string help;

 private:
  void draw_hud();

  const inlay::World& world_;
  inlay::EventTap<Happening> happenings_;
  demo::Particles particles_;
  demo::Canvas canvas_{1280, 768};
  std::unique_ptr<View> view_ = make_top_view();
  std::unique_ptr<View> other_view_ = make_perspective_view();
  Position focus_;
  std::string announcement_;
  int announcement_ticks_ = 0;
};

}  // namespace arena
