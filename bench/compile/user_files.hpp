#pragma once

// One small game, written for each side as its manual would have it. Each function returns the sum
// of the positions at the end.

namespace bench {

float play_with_inlay();
float play_with_entt();
float play_with_flecs();
float play_with_arrays();

namespace game {
/// Adds 30 types to a schema, and returns how many it lists.
float make_schema();
}  // namespace game

struct Place {
  float x, y;
};
struct Speed {
  float x, y;
};
struct Stunned {
  int ticks;
};

}  // namespace bench
