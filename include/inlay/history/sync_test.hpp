#pragma once

#include <inlay/core/detail/world_ref.hpp>
#include <inlay/history/diff.hpp>
#include <inlay/history/hash.hpp>
#include <inlay/history/inputs.hpp>

#include <optional>

namespace inlay {

/// Two runs of one tick that ended differently.
struct Desync {
  /// Time::tick before it.
  std::uint64_t tick = 0;
  /// The first after which the runs differed. Empty if that happened outside any system.
  std::string system;
  /// The first entity and field.
  Difference difference;
  /// The world after each run.
  Snapshot left;
  Snapshot right;
};

/// One sentence that names the tick, the system, the entity and the field.
[[nodiscard]] std::string to_string(const Desync& desync);

/// Runs each tick, rolls it back and runs it again, to catch state that is kept outside the world,
/// such as a static counter or the clock. Systems run one at a time, with a hash after each.
class SyncTest {
 public:
  /// It follows a world that is moved. The schema must outlive it.
  SyncTest(World& world, const Schema& schema, Step step);

  /// Leaves the world one tick on. Throws where `snapshot` or `hash` would.
  [[nodiscard]] std::optional<Desync> advance(const Inputs& inputs = {});

 private:
  detail::WorldRef world_;
  const Schema* schema_;
  Step step_;
  Hasher hasher_;
};

/// A step that runs `step` under a SyncTest, and throws an Error that describes any Desync. The
/// schema must outlive it.
[[nodiscard]] Step sync_tested(const Schema& schema, Step step);

}  // namespace inlay
