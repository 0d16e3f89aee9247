#pragma once

// Only arithmetic that IEEE 754 fixes to the bit, so a seed gives the same game everywhere. That
// rules out <random>'s distributions, and all of libm but the square root.

#include <cmath>
#include <cstdint>

#include "swarm/components.hpp"

namespace swarm {

struct Offset {
  float x = 0, y = 0;
};

inline Offset operator-(Position to, Position from) { return {to.x - from.x, to.y - from.y}; }

inline float length_squared(auto v) { return v.x * v.x + v.y * v.y; }

inline float length(auto v) { return std::sqrt(length_squared(v)); }

inline bool within(Position a, Position b, float distance) {
  return length_squared(a - b) < distance * distance;
}

inline bool covers(Position center, Solid solid, Position point) {
  const Offset offset = point - center;
  return std::abs(offset.x) <= solid.half_width && std::abs(offset.y) <= solid.half_height;
}

/// Turns `v` by very nearly `angle` radians, if that is small, and keeps its length for any angle.
inline Velocity rotated(Velocity v, float angle) {
  const float t = angle / 2;  // Stands for tan(angle / 2) in the half-angle formulas.
  const float scale = 1 / (1 + t * t);
  const float cosine = (1 - t * t) * scale;
  const float sine = angle * scale;
  return {v.x * cosine - v.y * sine, v.x * sine + v.y * cosine};
}

/// Like a sine wave with a period of 1, but made of parabolas.
inline float wave(float phase) {
  const float distance = std::abs(phase);
  const float x = 1 - 2 * (distance - static_cast<float>(static_cast<std::int32_t>(distance)));
  return (phase < 0 ? -4.F : 4.F) * x * (1 - std::abs(x));
}

}  // namespace swarm
