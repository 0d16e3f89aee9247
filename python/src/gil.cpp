#include "gil.hpp"

#include <thread>

namespace inlay::python {
namespace {

/// Before Python 3.14, a thread that asks for the lock during shutdown is ended by unwinding its
/// stack, which would drop references without the lock. This parks it instead, as 3.14 does.
class ParkOnUnwind {
 public:
  ParkOnUnwind() = default;
  ParkOnUnwind(const ParkOnUnwind&) = delete;
  ParkOnUnwind& operator=(const ParkOnUnwind&) = delete;
  ~ParkOnUnwind() {
    while (armed_) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  void disarm() noexcept { armed_ = false; }

 private:
  bool armed_ = true;
};

/// Not inlined, because a noexcept caller need not run destructors before it terminates.
PYBIND11_NOINLINE void take_lock(PyThreadState* thread) {
  ParkOnUnwind guard;
  PyEval_RestoreThread(thread);
  guard.disarm();
}

}  // namespace

ReleasedGil::~ReleasedGil() { take_lock(thread_); }

bool ReleasedGil::is_interrupted() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_) return false;
  next_check_ = now + signal_interval;
  take_lock(thread_);
  // Asking clears the signal, so it is raised again.
  const bool interrupted = PyOS_InterruptOccurred() != 0;
  if (interrupted) PyErr_SetInterrupt();
  thread_ = PyEval_SaveThread();
  return interrupted;
}

}  // namespace inlay::python
