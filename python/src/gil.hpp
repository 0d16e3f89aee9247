// Running C++ code while other threads use the interpreter.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>

namespace inlay::python {

/// How long C++ code may go on before Python gets a chance to notice Ctrl+C. Taking the lock back
/// from a busy thread takes 5 ms.
inline constexpr std::chrono::milliseconds signal_interval(100);

/// Releases the global interpreter lock while it lives. Unlike pybind11's gil_scoped_release, it
/// does not abort the process if the interpreter exits meanwhile, as it may under a daemon thread.
class ReleasedGil {
 public:
  ReleasedGil() noexcept : thread_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

  /// Whether Ctrl+C has been pressed. It runs no Python code: the signal stays pending.
  [[nodiscard]] bool is_interrupted();

 private:
  PyThreadState* thread_;
  std::chrono::steady_clock::time_point next_check_ =
      std::chrono::steady_clock::now() + signal_interval;
};

}  // namespace inlay::python
