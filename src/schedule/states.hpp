// Game states. All that a world holds of one has the enum's own type, so a schema needs no other:
//
// - the resource is the current state;
// - an event asks for the next;
// - a component ties its entity to a state;
// - a Local of each schedule says which state that schedule has entered, if any.
//
// A schedule runs its exit and enter systems whenever the last differs from the first. The one that
// add_state was called on *drives* the state: it also reads the events, and destroys the entities.
// Where none does, as on a client that is sent the resource, the others destroy them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/state.hpp"
#include "schedule/system_registry.hpp"

namespace inlay::detail {

/// Ends the key of the Local that says which state the driving schedule has entered.
inline constexpr std::string_view driver_suffix = "//state";

/// Runs the systems of one transition, and applies their commands.
class RunTransition {
 public:
  /// It refers to `run`, so that a tick allocates nothing.
  template <class F>
  explicit RunTransition(const F& run) noexcept
      : run_(&run), call_([](const void* self, const Transition& transition) {
          (*static_cast<const F*>(self))(transition);
        }) {}

  void operator()(const Transition& transition) const { call_(run_, transition); }

 private:
  const void* run_;
  void (*call_)(const void*, const Transition&);
};

/// Makes at most one change of a state, whose reader is bound, and returns whether it did. If a
/// system throws, the next call starts that half of the change again.
bool change_state(State& state, StateRecord& record, const RunTransition& run);

/// The condition behind in_state. It adds its access to `requirements`.
Body state_condition(std::span<const StateValue> states, Requirements& requirements);

}  // namespace inlay::detail
