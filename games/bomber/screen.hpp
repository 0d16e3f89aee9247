// What people see and hear of the game. It only reads the world.
#pragma once

#include "bomber/game.hpp"
#include "common/particles.hpp"
#include "common/sound.hpp"

namespace bomber {

class Screen {
 public:
  explicit Screen(inlay::World& world) : world_(world), happenings_(world) {}

  /// Turns what has happened into sparks, and into sound if there is a mixer. Call it once a tick.
  void follow_events(demo::Mixer* mixer);

  const demo::Canvas& draw();

  /// The lines at the foot of the screen.
  std::vector<std::string> help;
  /// Shown in place of the game's own banner, if it is not empty.
  std::string notice;

 private:
  [[nodiscard]] demo::Point place(float x, float y) const;
  [[nodiscard]] float size(float tiles) const { return tiles * static_cast<float>(tile_); }
  [[nodiscard]] demo::Rect square(Position middle, float tiles) const;
  [[nodiscard]] float pulse(float speed) const;
  void draw_tiles();
  void draw_power_up(Gift gift, Position at);
  void draw_things();
  void draw_player(Entity player, int seat, Position feet, kit::Velocity velocity);
  void draw_scores();
  void draw_banner();

  const inlay::World& world_;
  inlay::EventTap<Happening> happenings_;
  demo::Particles particles_;
  demo::Canvas canvas_{1024, 800};
  /// In pixels.
  int tile_ = 1;
  demo::Point corner_{};
  float shake_ = 0;
};

}  // namespace bomber
