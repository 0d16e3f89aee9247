// What a player sees and hears of a world: a client's copy, or the server's own in a replay.
#pragma once

#include "common/particles.hpp"
#include "common/sound.hpp"
#include "space/game.hpp"

namespace space {

class Screen {
 public:
  /// With a client, things glide between its updates.
  Screen(inlay::World& world, const inlay::Client* client);

  /// Turns the latest tick's damage into sparks, and into sound if there is a mixer.
  void follow_events(demo::Mixer* mixer);

  const demo::Canvas& draw(float fraction);

  /// A line for the foot of the screen.
  std::string notice;

 private:
  [[nodiscard]] Body body_of(Entity entity) const;
  [[nodiscard]] demo::Point place(float x, float y) const;
  void draw_stars();
  void draw_thing(Entity entity, const Look& look);
  void draw_hud(Entity ship);

  const inlay::World& world_;
  const inlay::Client* client_;
  inlay::EventTap<TakeDamage> damage_;
  demo::Particles particles_;
  demo::Sound thud_ = demo::make_sound({{demo::Wave::noise, 2500, 600, 0.09F, 0.3F}});
  demo::Sound blast_ = demo::make_sound({{demo::Wave::noise, 1400, 90, 0.6F, 0.6F}});
  demo::Canvas canvas_{1280, 720};
  Body eye_;
  float fraction_ = 0;
};

}  // namespace space
