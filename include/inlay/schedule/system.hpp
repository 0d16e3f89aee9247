// The handles through which a schedule is told when a system, or a set of them, is to run.
#pragma once

#include <inlay/schedule/detail/state_type.hpp>
#include <inlay/schedule/detail/system.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace inlay {
namespace detail {
class Runner;
}

/// A system in a schedule. It follows a schedule that is moved, and must not outlive it. Every call
/// throws once the system has been removed, and while the schedule runs.
class System {
 public:
  /// Moves this system as far as it must to run before, or after, another or a set. Throws if that
  /// makes a cycle. The other may be added later: `run` throws if it never was.
  System before(std::string_view other) const;
  System after(std::string_view other) const;

  /// Forgets this system's own before and after, so that it can be given others.
  System unorder() const;

  /// Throws if there is no such stage, or the system has an on_enter or on_exit.
  System in_stage(std::string_view stage) const;

  /// Gives it a set's order and conditions, beside its own and those of its other sets. Throws if
  /// that makes a cycle. The set may be made later: `run` throws if it never was.
  System in_set(std::string_view set) const;

  /// Skips the system unless the condition, and every earlier one, is true just before the system
  /// would run. It takes parameters as a system does, but writes only its own Locals.
  template <class F>
  System run_if(F condition) const {
    detail::Requirements requirements;
    detail::Body body = detail::body_of<true>(std::move(condition), requirements);
    return add_condition(std::move(body), requirements);
  }

  /// Runs it at its first chance, and then whenever Time::tick reaches a multiple of `ticks`: in a
  /// frame schedule, in the first frame after that. A turn is lost if a condition is false then. On
  /// a const World, which keeps no note of its runs, it runs whenever the tick is such a multiple.
  /// 1 means every run of the schedule.
  System every(std::uint64_t ticks) const;

  /// Runs it the first time that its conditions allow, and never again. A run does not count if it
  /// throws, or its commands are dropped. The world keeps the fact as it does a Local, so the
  /// system does not run again after a load, and does after a restore to an earlier tick.
  System once() const;

  /// Skips it unless the game is in one of these states. See Schedule::add_state. Throws if it
  /// already has an in_state of this enum.
  template <class Enum, std::same_as<Enum>... Others>
  System in_state(Enum state, Others... others) const {
    const detail::StateValue states[] = {detail::state_value(state),
                                         detail::state_value(others)...};
    return add_state_condition(states);
  }

  /// Takes it out of the stages, to run only when the game enters, or leaves, this state. Throws if
  /// it has an on_enter or on_exit already. In a schedule without the add_state, it runs at the
  /// start of the first run that finds the state changed.
  template <class Enum>
  System on_enter(Enum state) const {
    return run_on_change(detail::state_value(state), true);
  }
  template <class Enum>
  System on_exit(Enum state) const {
    return run_on_change(detail::state_value(state), false);
  }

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
  System add_state_condition(std::span<const detail::StateValue> states) const;
  System run_on_change(detail::StateValue state, bool entering) const;

  detail::Runner* runner_;
  std::uint64_t id_;
};

/// A named set of systems, which share its order and its conditions. System::in_set puts one in it,
/// and `before` and `after` take its name. It lasts as a System does.
///
///     schedule.set("physics").after("input").run_if(is_unpaused);
///     schedule.add("move", move).in_set("physics");
class SystemSet {
 public:
  /// As System::before and System::after on each of its systems, including later ones.
  SystemSet before(std::string_view other) const { return SystemSet(handle_.before(other)); }
  SystemSet after(std::string_view other) const { return SystemSet(handle_.after(other)); }
  SystemSet unorder() const { return SystemSet(handle_.unorder()); }

  /// As those of System, but asked once a tick, just before the set's first system would run. The
  /// answer holds for all of its systems, in later stages too. A change of state asks for itself.
  template <class F>
  SystemSet run_if(F condition) const {
    return SystemSet(handle_.run_if(std::move(condition)));
  }
  template <class Enum, std::same_as<Enum>... Others>
  SystemSet in_state(Enum state, Others... others) const {
    return SystemSet(handle_.in_state(state, others...));
  }
  SystemSet every(std::uint64_t ticks) const { return SystemSet(handle_.every(ticks)); }

  /// A system runs only while neither it nor any of its sets is paused.
  SystemSet pause() const { return SystemSet(handle_.pause()); }
  SystemSet resume() const { return SystemSet(handle_.resume()); }
  [[nodiscard]] bool paused() const { return handle_.paused(); }

 private:
  friend class Schedule;
  explicit SystemSet(System handle) noexcept : handle_(handle) {}

  /// A schedule keeps a set as a system that has no body.
  System handle_;
};

}  // namespace inlay
