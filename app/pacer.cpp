#include "app/pacer.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

namespace app {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

Pacer::Pacer(double tick_seconds)
    : tick_(std::chrono::duration_cast<Clock::duration>(
          std::chrono::duration<double>(tick_seconds))) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });
}

bool Pacer::wait() {
  // After a stall it catches up by a few ticks, and no more.
  due_ = std::max(due_ + tick_, Clock::now() - 4 * tick_);
  std::this_thread::sleep_until(due_);
  return interrupted == 0;
}

}  // namespace app
