#pragma once

#include <chrono>

namespace app {

/// Keeps a run with no window to real time.
class Pacer {
 public:
  explicit Pacer(double tick_seconds);

  /// Sleeps until the next tick is due. False once the user has interrupted the program.
  [[nodiscard]] bool wait();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::duration tick_;
  Clock::time_point due_ = Clock::now();
};

}  // namespace app
