#include <inlay/schedule/fixed_step.hpp>
#include <inlay/schedule/schedule.hpp>

#include <algorithm>
#include <cmath>

namespace inlay {

FixedStep::FixedStep(float dt, int max_ticks) : dt_(dt), max_ticks_(max_ticks) {
  if (std::isfinite(dt) && dt > 0 && max_ticks > 0) return;
  detail::fail("FixedStep: dt is " + std::to_string(dt) + " and max_ticks is " +
               std::to_string(max_ticks) + ". Both must be positive, as in FixedStep(1.0f / 60).");
}

int FixedStep::advance(double seconds) {
  if (!std::isfinite(seconds) || seconds < 0) {
    detail::fail("FixedStep: " + std::to_string(seconds) +
                 " seconds cannot have passed. Measure with a steady clock.");
  }
  // A float's 1/60 is a little more than a double's, which must not cost a frame its tick.
  constexpr double slack = 1e-6;
  const auto limit = static_cast<double>(max_ticks_);
  owed_ += std::min(seconds / static_cast<double>(dt_), limit);
  const double ticks = std::min(std::floor(owed_ + slack), limit);
  owed_ = std::clamp(owed_ - ticks, 0.0, 1 - slack);
  return static_cast<int>(ticks);
}

int FixedStep::run(Schedule& schedule, World& world, double seconds) {
  const int ticks = advance(seconds);
  for (int i = 0; i < ticks; ++i) schedule.run(world, dt_);
  return ticks;
}

float FixedStep::fraction() const noexcept { return static_cast<float>(owed_); }

}  // namespace inlay
