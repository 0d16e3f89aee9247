#pragma once

#include <inlay/schedule.hpp>

#include "common/canvas.hpp"

namespace demo {

/// Sparks and smoke. They exist on one machine only, so they have a world of their own.
class Particles {
 public:
  struct Spark {
    float x, y;
    float speed_x, speed_y;
    /// Falls from 1 to 0.
    float life, decay;
    Color color;
  };

  /// Speeds are in the caller's units for each tick.
  void burst(float x, float y, int count, float speed, Color color) {
    constexpr std::size_t most_sparks = 20'000;
    for (; count > 0 && world_.size() < most_sparks; --count) {
      const auto spread = [&] { return speed * static_cast<float>(random_.normal(0, 0.5)); };
      world_.spawn(Spark{x, y, spread(), spread(), 1, random_.between(0.025F, 0.08F), color});
    }
  }

  void tick() {
    world_.each([&](inlay::Entity entity, Spark& spark) {
      spark.x += spark.speed_x *= 0.94F;
      spark.y += spark.speed_y *= 0.94F;
      if ((spark.life -= spark.decay) <= 0) world_.destroy(entity);
    });
  }

  /// `place(x, y)` gives the Point on the canvas.
  template <class Place>
  void draw(Canvas& canvas, Place place) const {
    world_.each([&](const Spark& spark) {
      canvas.disc(place(spark.x, spark.y), 1 + 2 * spark.life,
                  light(spark.color.faded(spark.life)));
    });
  }

 private:
  inlay::World world_;
  inlay::Random random_{1};
};

}  // namespace demo
