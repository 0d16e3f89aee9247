#pragma once

#include <thread>

namespace support {

/// Joins when it is destroyed. libc++ before 20 has no std::jthread.
struct Thread : std::thread {
  using std::thread::thread;
  Thread(Thread&&) noexcept = default;
  Thread& operator=(Thread&&) noexcept = default;
  ~Thread() {
    if (joinable()) join();
  }
};

}  // namespace support
