#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <inlay/tbb.hpp>

namespace inlay {

std::size_t TbbExecutor::threads() const {
  return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
}

void TbbExecutor::run(std::size_t count, Task task) {
  // Isolated, so that a thread that waits here starts none of the host's unrelated work inside a
  // system. A context of its own keeps the host's cancellations from skipping tasks.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner(), context);
  });
}

}  // namespace inlay
