#pragma once

#include <inlay/schedule/executor.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <mutex>

#include "support/attempt.hpp"

namespace inlay::detail {

/// Splits passes over a list among a schedule's threads. No result may depend on the split.
struct SharedWork {
  /// Null for one thread.
  Executor* executor = nullptr;
  std::size_t tasks = 1;

  /// Calls `work(task, first, end)` for consecutive ranges that together make up `count` items. It
  /// rethrows the exception of the earliest range that had one.
  template <class Work>
  void run(std::size_t count, Work work) const {
    const std::size_t used = std::min(tasks, count);
    if (used <= 1) return work(std::size_t{0}, std::size_t{0}, count);
    std::mutex mutex;
    std::exception_ptr failure;
    std::size_t failed = used;
    const auto task = [&](std::size_t i) {
      const auto start = [&](std::size_t at) {
        return static_cast<std::size_t>(std::uint64_t{count} * at / used);
      };
      const std::exception_ptr thrown = attempt([&] { work(i, start(i), start(i + 1)); });
      if (!thrown) return;
      const std::lock_guard lock(mutex);
      if (i < failed) failed = i, failure = thrown;
    };
    executor->run(used, Executor::Task(&task));
    if (failure) std::rethrow_exception(failure);
  }
};

}  // namespace inlay::detail
