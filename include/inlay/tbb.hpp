// Runs schedules on oneTBB. Link inlay::tbb.
#pragma once

#include <inlay/schedule/executor.hpp>

namespace inlay {

/// Hands work to the calling thread's TBB arena, so a schedule that is run inside
/// `tbb::task_arena::execute` keeps to that arena's threads.
class TbbExecutor final : public Executor {
 public:
  [[nodiscard]] std::size_t threads() const override;
  void run(std::size_t count, Task task) override;
};

}  // namespace inlay
