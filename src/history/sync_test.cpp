#include <inlay/history/sync_test.hpp>
#include <inlay/schedule/event_tap.hpp>

#include <algorithm>

#include "core/internal/lifecycle.hpp"
#include "support/attempt.hpp"

namespace inlay {

using namespace detail;

namespace {

/// Each system's name with the world's hash after it, in the order that they ran.
using SystemHashes = std::vector<std::pair<std::string, std::uint64_t>>;

/// Runs one tick several times over, from one state.
class Reruns {
 public:
  Reruns(World& world, const Step& step, const Inputs& inputs)
      : world_(world), step_(step), inputs_(inputs), start_(world.snapshot()) {}

  /// Calls `watch(system)` at each LifecycleEvent::system_finished.
  template <class Watch>
  void run(Watch watch) {
    const bool repeats = std::exchange(has_run_, true);
    FirstFailure failure;
    failure.attempt([&] {
      if (repeats) run_hooks(world_, {LifecycleEvent::rerun_beginning});
      if (repeats) world_.restore(start_);
      const LifecycleHook hook(world_, {LifecycleEvent::system_finished},
                               [&](const LifecycleEvent& event) { watch(event.system); });
      inputs_.apply(world_);
      step_(world_);
    });
    if (repeats) failure.attempt([&] { run_hooks(world_, {LifecycleEvent::rerun_ended}); });
    failure.rethrow();
  }

  /// The last hash is that at the end of the tick, and has no system's name.
  SystemHashes run_hashed(Hasher& hasher) {
    SystemHashes hashes;
    run([&](std::string_view system) { hashes.emplace_back(system, hasher.hash()); });
    hashes.emplace_back("", hasher.hash());
    return hashes;
  }

  /// Returns the world as it was after the system at position `place`. It goes through a save,
  /// because no snapshot can be taken while a schedule runs.
  Result<OpenedSave> run_and_copy(const Schema& schema, std::size_t place) {
    Result<std::string> bytes = Error("the tick ended before that place.");
    run([&, count = std::size_t{0}](std::string_view) mutable {
      if (count++ == place) bytes = save_bytes(world_, schema, {.compress = false});
    });
    return bytes ? open_save_bytes(*bytes, {UINT64_MAX / 2, UINT32_MAX}) : bytes.error();
  }

 private:
  World& world_;
  const Step& step_;
  const Inputs& inputs_;
  Snapshot start_;
  bool has_run_ = false;
};

}  // namespace

std::string to_string(const Desync& desync) {
  return "tick " + std::to_string(desync.tick) + " ran two ways, first " +
         (desync.system.empty() ? "outside any system" : "in the system \"" + desync.system + '"') +
         ": " + to_string(desync.difference);
}

SyncTest::SyncTest(World& world, const Schema& schema, Step step)
    : world_(world, "SyncTest"), schema_(&schema), step_(std::move(step)), hasher_(world, schema) {}

std::optional<Desync> SyncTest::advance(const Inputs& inputs) {
  World& world = *world_;
  Desync desync;
  desync.tick = tick_of(world);
  Reruns reruns(world, step_, inputs);
  const SystemHashes left = reruns.run_hashed(hasher_);
  desync.left = world.snapshot();
  const SystemHashes right = reruns.run_hashed(hasher_);
  if (left.back() == right.back()) return std::nullopt;

  desync.right = world.snapshot();
  const auto first_difference = std::ranges::mismatch(left, right).in1;
  desync.system = first_difference->first;

  // Two more runs show what that system itself did differently, if it does so again.
  const auto place = static_cast<std::size_t>(first_difference - left.begin());
  const Result<OpenedSave> third = reruns.run_and_copy(*schema_, place);
  const Result<OpenedSave> fourth = reruns.run_and_copy(*schema_, place);
  Differences found =
      third && fourth ? *diff(*third, *fourth, {.max_differences = 1}) : Differences();
  if (found.empty()) found = *diff(desync.left, desync.right, *schema_, {.max_differences = 1});
  if (found.empty()) {
    fail(
        "SyncTest: the hash changed and the snapshot did not. A write through a kept reference "
        "needs touch.");
  }
  desync.difference = found.front();
  return desync;
}

Step sync_tested(const Schema& schema, Step step) {
  return [&schema, kept = std::move(step)](World& world) {
    if (const auto desync = SyncTest(world, schema, kept).advance())
      fail("sync test: " + to_string(*desync));
  };
}

}  // namespace inlay
