#include <inlay/core/detail/function.hpp>
#include <inlay/core/error.hpp>
#include <inlay/schedule/executor.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#if defined(__MINGW32__) && defined(__x86_64__)
#include <xmmintrin.h>

inlay::detail::FloatMode::FloatMode() noexcept
    : rounding_(std::fegetround()), sse_control_(_mm_getcsr()) {}

void inlay::detail::FloatMode::apply() const noexcept {
  std::fesetround(rounding_);
  _mm_setcsr(sse_control_);
}
#else
inlay::detail::FloatMode::FloatMode() noexcept { std::fegetenv(&environment_); }

void inlay::detail::FloatMode::apply() const noexcept { std::fesetenv(&environment_); }
#endif

namespace inlay {

void Executor::Task::operator()(std::size_t index) const noexcept {
  const detail::FloatMode own;
  mode_.apply();
  call_(work_, index);
  own.apply();
}

/// Each call of `run` posts a job, which is a number of tasks, to one list under one mutex. Workers
/// take tasks from the oldest job that has any left. The caller runs tasks too until its job is
/// done, so a task may call `run` without deadlock.
class ThreadPool::Workers {
 public:
  explicit Workers(std::size_t count) {
    detail::OnExit undo([this] { stop(); });
    for (std::size_t i = 0; i < count; ++i) threads_.emplace_back([this] { work(); });
    undo.cancel();
  }

  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  [[nodiscard]] std::size_t count() const noexcept { return threads_.size(); }

  void run(std::size_t count, Task task) {
    Lock lock(mutex_);
    Job job{task, count, 0, count, ++jobs_posted_};
    jobs_.push_back(&job);
    signal();
    // The caller takes tasks only from this job and later ones, which its tasks may have posted. A
    // task of an earlier job could keep it long after its own job was done.
    while (job.unfinished != 0) {
      if (!run_one_task(lock, job.number)) wait(lock);
    }
    std::erase(jobs_, &job);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Job {
    Task task;
    std::size_t count;
    std::size_t taken;
    std::size_t unfinished;
    std::uint64_t number;
  };

  void work() {
    Lock lock(mutex_);
    while (!stopping_) {
      if (!run_one_task(lock, 0)) wait(lock);
    }
  }

  /// Runs one task of the oldest job, from number `first` on, that has any left. False if none has.
  bool run_one_task(Lock& lock, std::uint64_t first) {
    const auto found = std::ranges::find_if(
        jobs_, [&](const Job* job) { return job->number >= first && job->taken < job->count; });
    if (found == jobs_.end()) return false;
    Job& job = **found;
    const std::size_t index = job.taken++;
    lock.unlock();
    job.task(index);
    spin_lock(lock);
    if (--job.unfinished == 0) signal();
    return true;
  }

  /// The mutex is never held for long, so a few tries are quicker than sleeping on it.
  static void spin_lock(Lock& lock) {
    for (int tries = 0; tries < 100; ++tries) {
      if (lock.try_lock()) return;
    }
    lock.lock();
  }

  /// Waits until a job is posted or finished. It spins before it sleeps, because within a tick the
  /// next signal comes sooner than a sleeping thread can be woken.
  void wait(Lock& lock) {
    const std::uint64_t seen = signals_.load(std::memory_order_relaxed);
    const auto was_signalled = [&] { return signals_.load(std::memory_order_relaxed) != seen; };
    lock.unlock();
    const auto spin_until = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (!was_signalled() && std::chrono::steady_clock::now() < spin_until)
      std::this_thread::yield();
    spin_lock(lock);
    signalled_.wait(lock, was_signalled);
  }

  void signal() noexcept {
    signals_.fetch_add(1, std::memory_order_relaxed);
    signalled_.notify_all();
  }

  void stop() noexcept {
    {
      const Lock lock(mutex_);
      stopping_ = true;
      signal();
    }
    for (std::thread& thread : threads_) thread.join();
  }

  std::mutex mutex_;
  std::condition_variable signalled_;
  std::atomic<std::uint64_t> signals_{0};
  std::vector<Job*> jobs_;
  std::uint64_t jobs_posted_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(std::size_t threads) {
  if (threads > max_threads) {
    detail::fail("ThreadPool: " + std::to_string(threads) + " threads are too many. The most is " +
                 std::to_string(max_threads) + ", and 0 gives one for each core.");
  }
  if (threads == 0) {
    threads = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, max_threads);
  }
  workers_ = std::make_unique<Workers>(threads - 1);
}

ThreadPool::~ThreadPool() = default;

std::size_t ThreadPool::threads() const { return workers_->count() + 1; }

void ThreadPool::run(std::size_t count, Task task) { workers_->run(count, task); }

}  // namespace inlay
