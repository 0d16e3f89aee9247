// Two ways to draw one world. The game knows of neither.
#pragma once

#include "arena/components.hpp"
#include "common/particles.hpp"

namespace arena {

inline constexpr demo::Color night{8, 9, 16};

class View {
 public:
  virtual ~View() = default;

  /// Looks at `focus`.
  virtual void draw(const inlay::World& world, const demo::Particles& sparks, Position focus,
                    demo::Canvas& canvas) = 0;

  /// The place in the world that was last drawn at a point of the canvas.
  [[nodiscard]] virtual Position place_at(demo::Point point) const = 0;
};

[[nodiscard]] std::unique_ptr<View> make_top_view();
[[nodiscard]] std::unique_ptr<View> make_perspective_view();

}  // namespace arena
