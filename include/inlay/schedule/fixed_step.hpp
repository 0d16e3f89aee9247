#pragma once

namespace inlay {

class Schedule;
class World;

/// Turns real time into ticks of one length. It belongs to the program and not to the world, since
/// real time is no part of a simulation.
class FixedStep {
 public:
  /// A frame gets at most `max_ticks`, so a machine that cannot keep up plays in slow motion.
  /// Throws unless both are positive.
  explicit FixedStep(float dt, int max_ticks = 8);

  /// Takes the seconds since the last frame, and returns how many ticks are due. Throws if they are
  /// negative or not finite.
  [[nodiscard]] int advance(double seconds);

  /// Runs the schedule once for each tick that `advance` gives, and returns their number.
  int run(Schedule& schedule, World& world, double seconds);

  /// How far real time is into the next tick, from 0 up to 1: what to interpolate by when drawing.
  [[nodiscard]] float fraction() const noexcept;

  [[nodiscard]] float dt() const noexcept { return dt_; }

 private:
  float dt_;
  int max_ticks_;
  /// Real time that no tick has covered yet, in ticks.
  double owed_ = 0;
};

}  // namespace inlay
