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

namespace inlay {

void Executor::Task::operator()(std::size_t index) const noexcept {
  std::fenv_t own;
  std::fegetenv(&own);
  std::fesetenv(&environment_);
  call_(work_, index);
  std::fesetenv(&own);
}

class ThreadPool::Workers {
 public:
  explicit Workers(std::size_t count) {
    detail::OnExit undo([this] { stop(); });
    for (std::size_t i = 0; i < count; ++i) threads_.emplace_back([this] { serve(); });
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
    announce();
    // Only later jobs, which this one's tasks may have posted: an earlier one could take long.
    while (job.unfinished != 0) {
      if (!help(lock, job.number)) wait(lock);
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

  void serve() {
    Lock lock(mutex_);
    while (!stopping_) {
      if (!help(lock, 0)) wait(lock);
    }
  }

  /// Runs one task of the oldest job from `first` on that has any left.
  bool help(Lock& lock, std::uint64_t first) {
    const auto found = std::ranges::find_if(
        jobs_, [&](const Job* job) { return job->number >= first && job->taken < job->count; });
    if (found == jobs_.end()) return false;
    Job& job = **found;
    const std::size_t index = job.taken++;
    lock.unlock();
    job.task(index);
    take(lock);
    if (--job.unfinished == 0) announce();
    return true;
  }

  /// The mutex is never held for long, so a few tries are quicker than sleeping on it.
  static void take(Lock& lock) {
    for (int tries = 0; tries < 100; ++tries) {
      if (lock.try_lock()) return;
    }
    lock.lock();
  }

  /// Until the next announcement. Within a tick that comes sooner than a thread can be woken.
  void wait(Lock& lock) {
    const std::uint64_t seen = announcements_.load(std::memory_order_relaxed);
    const auto has_news = [&] { return announcements_.load(std::memory_order_relaxed) != seen; };
    lock.unlock();
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (!has_news() && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
    take(lock);
    news_.wait(lock, has_news);
  }

  void announce() noexcept {
    announcements_.fetch_add(1, std::memory_order_relaxed);
    news_.notify_all();
  }

  void stop() noexcept {
    {
      const Lock lock(mutex_);
      stopping_ = true;
      announce();
    }
    for (std::thread& thread : threads_) thread.join();
  }

  std::mutex mutex_;
  std::condition_variable news_;
  std::atomic<std::uint64_t> announcements_{0};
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
