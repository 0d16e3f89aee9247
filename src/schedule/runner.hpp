#pragma once

#include <memory>
#include <optional>

#include "core/state.hpp"
#include "schedule/order.hpp"
#include "schedule/trace.hpp"

namespace inlay::detail {

/// The implementation of a Schedule.
///
/// A tick goes through the stages, batches and waves that order.hpp plans. Before a batch,
/// prepare_batch does whatever needs the world to itself. The world is then locked against
/// structural changes, and the batch runs either in order on the calling thread or wave by wave on
/// the executor. Both give the same result, so the choice can follow how long the systems took in
/// earlier ticks.
class Runner {
 public:
  explicit Runner(ScheduleOptions options);

  [[nodiscard]] const SystemRegistry& registry() const noexcept { return registry_; }
  /// For a change to the systems or their order. It discards the plan and the binding. Throws, in
  /// the name of `call`, while the schedule runs.
  SystemRegistry& edit_registry(const char* call);
  /// The same for one system, and throws if it has been removed.
  SystemRecord& edit_system(std::uint64_t id, const char* call);
  /// As edit_system, for a change that the order does not depend on.
  SystemRecord& system(std::uint64_t id, const char* call);
  SystemRecord& add(std::string_view name, Body body, Requirements requirements);
  /// Each finds the record, or else adds it.
  SystemRecord& ensure_set(std::string_view name);
  StateRecord& ensure_state(const TypeInfo& type);

  const std::vector<Stage>& stages();

  void run(State& state, float dt);
  void run_const(State& state, std::optional<float> dt);
  void leave(State& state);

  void require_idle(const char* call) const;

  [[nodiscard]] const std::string& name() const noexcept { return options_.name; }
  [[nodiscard]] bool counts_ticks() const noexcept { return options_.counts_ticks; }
  Trace& trace() noexcept { return trace_; }

 private:
  /// Gives a record its name, and ties it to this schedule.
  void initialise(SystemRecord& system, std::string_view name);
  void run_tick(State& state, float dt);
  void run_frame(State& state, float dt);
  /// The changes of state that are due, and then the stages.
  void run_stages(State& state, float dt);
  void change_states(State& state, float dt);
  void bind_if_needed(State& state, float dt);
  void run_stage(State& state, const Stage& stage, float dt);
  void run_batch(const Batch& batch);
  /// Adds the system to the trace, if it ran.
  void trace_run(SystemRecord& system, std::thread::id thread);
  /// One after another, on the calling thread.
  void run_serially(const Systems& systems);
  void run_side_by_side(const Systems& systems);
  /// The seconds that running a wave's systems side by side is expected to save.
  [[nodiscard]] double saving_of(const Systems& wave) const;

  ScheduleOptions options_;
  std::string prefix_;
  std::unique_ptr<ThreadPool> pool_;
  /// Null for one thread.
  Executor* executor_ = nullptr;
  SystemRegistry registry_;
  std::uint64_t systems_added_ = 0;
  /// The plan. Empty if it must be made again.
  std::optional<std::vector<Stage>> stages_;
  /// The id of the world that the systems are bound to, or zero, and its count of resets then.
  std::uint64_t bound_world_ = 0;
  std::uint64_t bound_resets_ = 0;
  bool running_ = false;
  /// What a frame schedule's systems see as the Time resource.
  Time frame_time_;
  Trace trace_;
};

}  // namespace inlay::detail
