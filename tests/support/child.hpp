#pragma once

#include <functional>

#ifdef _WIN32
#include <chrono>
#include <future>
#else
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace support {

/// Runs `work` in a process of its own. Windows has no fork, so there it is a thread.
class Child {
 public:
#ifdef _WIN32
  explicit Child(std::function<bool()> work) : result_(std::async(std::launch::async, work)) {}

  bool has_ended() {
    return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  /// Waits for it to end, and says whether `work` returned true.
  bool succeeds() { return result_.get(); }

 private:
  std::shared_future<bool> result_;
#else
  explicit Child(const std::function<bool()>& work) : process_(fork()) {
    if (process_ != 0) return;
    alarm(120);
    _exit(work() ? 0 : 1);
  }

  bool has_ended() { return status_ != running || waitpid(process_, &status_, WNOHANG) != 0; }
  /// Waits for it to end, and says whether `work` returned true.
  bool succeeds() {
    if (status_ == running) waitpid(process_, &status_, 0);
    return status_ == 0;
  }

 private:
  static constexpr int running = -1;
  pid_t process_;
  int status_ = running;
#endif
};

}  // namespace support
