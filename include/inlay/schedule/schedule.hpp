#pragma once

#include <inlay/core/result.hpp>
#include <inlay/schedule/executor.hpp>
#include <inlay/schedule/system.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inlay {

struct ScheduleOptions {
  /// A world keeps each system's event cursors, change marks and Locals under this name and the
  /// system's. Schedules that share a world need different names. For one that counts no ticks,
  /// "main" stands for "frame".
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

  /// Adds a function, lambda or object to the stage that was added last. Its parameters, which are
  /// good only during the call, declare all that it touches. Throws if the name is empty or taken.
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
  /// The same, but the stage runs just before, or after, another. Throws if there is no `other`.
  void add_stage_before(std::string_view name, std::string_view other);
  void add_stage_after(std::string_view name, std::string_view other);

  /// The set of this name, which is made if need be. Throws if the name is empty or a system's.
  SystemSet set(std::string_view name);

  /// Makes an enum a game state, which starts as `first` unless the world has one. The enum is all
  /// that a schema needs for it:
  /// - its resource is the current state;
  /// - sending it as an event asks for the next;
  /// - an entity that has it as a component is destroyed when that state is left.
  ///
  /// States change at the start of a run, before any stage, in the order that they were added. The
  /// last request wins, and one for the current state does nothing. The on_exit systems run, then
  /// the entities go, the resource changes, and the on_enter systems run. What those ask for
  /// follows in the same run.
  ///
  ///     schedule.add_state(Screen::menu);
  ///     schedule.add("open menu", [](inlay::Commands& commands) {
  ///       commands.spawn(Button{}, Screen::menu);
  ///     }).on_enter(Screen::menu);
  ///     world.send(Screen::playing);
  ///
  /// Call it on one of a world's schedules. Throws if this one has the state already, or counts no
  /// ticks while the enum is not transient.
  template <class Enum>
  void add_state(Enum first) {
    add_state_type(detail::state_value(first), detail::queue_kind<Enum>);
  }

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
  /// Throws, before running any, if one writes, reads events, has Added, Changed or a Local, runs
  /// once, or runs on a change of state.
  void run(const World& world, float dt);
  void run(const World& world);

  /// Takes this schedule's readers and Locals out of a world that it will not run again, so that
  /// events stop waiting for them.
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
  void add_state_type(detail::StateValue first, const detail::QueueKind& requests);
  [[nodiscard]] detail::Runner& runner() const;

  std::unique_ptr<detail::Runner> runner_;
};

}  // namespace inlay
