#pragma once

#include <cfenv>
#include <cstddef>
#include <memory>

namespace inlay {

namespace detail {

/// The calling thread's rounding and flush-to-zero.
class FloatMode {
 public:
  FloatMode() noexcept;
  /// Gives them to the calling thread.
  void apply() const noexcept;

 private:
#if defined(__MINGW32__) && defined(__x86_64__)
  // MinGW's fesetenv leaves out the control register of SSE.
  int rounding_;
  unsigned sse_control_;
#else
  std::fenv_t environment_;
#endif
};

}  // namespace detail

/// What a schedule needs from a job system. Results never depend on how one orders its work.
class Executor {
 public:
  /// Cheap to copy, and good until the `run` that it was given to returns. It never throws, and
  /// never waits for another task. On any thread, it runs in the floating-point mode of the one
  /// that made it: the same rounding, and the same flush-to-zero.
  class Task {
   public:
    /// `work` must outlive it.
    template <class F>
    explicit Task(F* work) noexcept
        : work_(work), call_([](const void* self, std::size_t index) noexcept {
            (*static_cast<const F*>(self))(index);
          }) {}

    void operator()(std::size_t index) const noexcept;

   private:
    const void* work_;
    void (*call_)(const void*, std::size_t) noexcept;
    detail::FloatMode mode_;
  };

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// How many threads may work at once, counting the caller's.
  [[nodiscard]] virtual std::size_t threads() const = 0;

  /// Calls `task(i)` once for each `i` below `count`, on any threads and in any order, and returns
  /// when all have ended. A task may call `run` too.
  virtual void run(std::size_t count, Task task) = 0;
};

/// The built-in Executor. Schedules may share one. An idle worker sleeps after 50 microseconds.
class ThreadPool final : public Executor {
 public:
  static constexpr std::size_t max_threads = 1024;

  /// `threads` counts the caller of `run`. Zero means one for each core. Throws above max_threads.
  explicit ThreadPool(std::size_t threads = 0);
  ~ThreadPool() override;

  [[nodiscard]] std::size_t threads() const override;
  void run(std::size_t count, Task task) override;

 private:
  class Workers;
  std::unique_ptr<Workers> workers_;
};

}  // namespace inlay
