#pragma once

#include <inlay/core/result.hpp>
#include <inlay/schedule/detail/system.hpp>
#include <inlay/schedule/executor.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {
class Runner;
}

struct ScheduleOptions {
  /// A world keeps each system's event cursors and change marks under this name and the system's.
  /// Schedules that share a world need different names.
  std::string name = "main";
  /// How many threads work, counting the caller's. Zero means one for each core.
  std::size_t threads = 1;
  /// Does the work in place of threads of the schedule's own. It must outlive the schedule.
  Executor* executor = nullptr;
  /// Work is shared only where that is expected to save this many seconds. Zero always shares.
  double min_saving = 20e-6;
  /// A tick that leaves a reader with more unread events of one type than this throws. As when a
  /// system throws, the tick is not counted.
  std::size_t max_backlog = std::size_t{1} << 20;
  /// False makes a frame schedule, which may run any number of times between ticks. It leaves the
  /// Time resource alone, and `Res<const Time>` gives its systems the frame's `dt`. Its event
  /// cursors, change marks, timers and Locals are transient. So if it writes only transient types,
  /// and spawns and destroys nothing, the world's state is the same at any frame rate.
  bool counts_ticks = true;
};

/// What a system has cost, in seconds.
struct SystemTime {
  std::string name;
  std::string stage;
  std::uint64_t runs = 0;
  double last = 0;
  double total = 0;
};

/// A system in a schedule. It follows a schedule that is moved, and must not outlive it. Every call
/// throws once the system has been removed, and while the schedule runs.
class System {
 public:
  /// Moves this system as far as it must to run before, or after, another. Throws if that makes a
  /// cycle. The other may be added later: `run` throws if it never was.
  System before(std::string_view other) const;
  System after(std::string_view other) const;

  /// Forgets this system's own before and after, so that it can be given others.
  System unorder() const;

  /// Throws if there is no such stage.
  System in_stage(std::string_view stage) const;

  /// Skips the system unless the condition, and every earlier one, is true just before the system
  /// would run. It takes parameters as a system does, but only reads.
  template <class F>
  System run_if(F condition) const {
    detail::Requirements requirements;
    detail::Body body = detail::body_of<true>(std::move(condition), requirements);
    return add_condition(std::move(body), requirements);
  }

  /// Runs it at its first chance, and then whenever Time::tick reaches a multiple of `ticks`. On
  /// a const World, which keeps no note of its runs, it runs whenever the tick is such a multiple.
  System every(std::uint64_t ticks) const;

  /// Skips it unless one of its readers has an unread event. Throws if it has no reader.
  System on_events() const;

  /// A paused system misses no event or change: they wait for it.
  System pause() const;
  System resume() const;
  [[nodiscard]] bool paused() const;

 private:
  friend class Schedule;
  System(detail::Runner& runner, std::uint64_t id) noexcept : runner_(&runner), id_(id) {}
  System add_condition(detail::Body body, const detail::Requirements& requirements) const;

  detail::Runner* runner_;
  std::uint64_t id_;
};

/// Systems, and the order that they run in.
///
/// The outcome is always that of running them one at a time in the order added, as amended by
/// before and after. With threads, those that do not conflict run side by side. A schedule holds
/// none of a simulation's state, so it can run any world.
///
///     void move(inlay::Query<Position, const Velocity> all, inlay::Res<const inlay::Time> time) {
///       all.each([dt = time->dt](Position& p, const Velocity& v) { p.x += v.x * dt; });
///     }
///
///     inlay::Schedule schedule({.threads = 4});
///     schedule.add("move", move);
///     schedule.add("steer", steer).before("move").every(2);
///     schedule.run(world, 1.0F / 60);
class Schedule {
 public:
  Schedule() : Schedule(ScheduleOptions{}) {}
  explicit Schedule(ScheduleOptions options);
  /// `other` refuses every call until a schedule is assigned to it.
  Schedule(Schedule&& other) noexcept;
  Schedule& operator=(Schedule&& other) noexcept;
  ~Schedule();

  /// Adds a function, lambda or object to the last stage. Its parameters, which are good only
  /// during the call, declare all that it touches. Throws if the name is empty or taken.
  template <class F>
  System add(std::string_view name, F callable) {
    detail::Requirements requirements;
    detail::Body body = detail::body_of<false>(std::move(callable), requirements);
    return add_body(name, std::move(body), std::move(requirements));
  }

  /// Starts a stage, which runs once the commands of those before it have been applied. Systems
  /// that were added before any stage are in one called "update". Throws if the name is empty or
  /// taken.
  void add_stage(std::string_view name);

  /// Throws if there is none.
  [[nodiscard]] System system(std::string_view name);
  [[nodiscard]] bool has(std::string_view name) const;

  /// False if there is none. Other systems' before and after of it apply again if it comes back.
  bool remove(std::string_view name);

  /// Runs one tick of `dt` seconds. If a system throws, so does this: finished changes stay,
  /// pending commands are dropped, and the tick is not counted. Without `counts_ticks`, it runs one
  /// frame of `dt` seconds.
  void run(World& world, float dt);

  /// Runs systems that only read, as for drawing, and advances no tick. They see `dt` as Time::dt.
  /// Throws, before running any, if one writes, reads events, or has Added or Changed.
  void run(const World& world, float dt);
  void run(const World& world);

  /// Takes this schedule's readers out of a world that it will not run again, so that events stop
  /// waiting for them.
  void leave(World& world);

  /// Every system, in the order that they run.
  [[nodiscard]] std::vector<SystemTime> times() const;

  /// A Graphviz graph, with an edge that says why wherever one system must wait for another.
  [[nodiscard]] std::string graph() const;

  /// Starts recording which thread runs which system when, for up to a million runs of systems.
  void start_trace();
  /// Stops recording, and writes a file for chrome://tracing or Perfetto. After a failure the
  /// recording is kept. Throws without a start_trace.
  Result<void> save_trace(const std::string& path);

 private:
  friend detail::Runner& runner_of(const Schedule& schedule) { return schedule.runner(); }
  System add_body(std::string_view name, detail::Body body, detail::Requirements requirements);
  [[nodiscard]] detail::Runner& runner() const;

  std::unique_ptr<detail::Runner> runner_;
};

}  // namespace inlay
