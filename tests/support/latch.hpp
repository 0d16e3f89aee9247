#pragma once

#include <condition_variable>
#include <mutex>

namespace support {

/// Stands in for std::latch, which loses wake-ups with MinGW's g++ 12.
class Latch {
 public:
  explicit Latch(int count) : left_(count) {}

  void arrive_and_wait() {
    std::unique_lock lock(mutex_);
    --left_;
    arrived_.notify_all();
    arrived_.wait(lock, [this] { return left_ <= 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  int left_;
};

}  // namespace support
