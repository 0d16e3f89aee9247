// A request is an event that one system answers with a Reply.
#pragma once

#include <inlay/schedule/events.hpp>

#include <string>
#include <utility>

namespace inlay {

/// Asks for a new entity. The game decides what `what` means.
struct Create {
  std::string what;
};

/// Asks that an entity be destroyed.
struct Kill {
  Entity target;
};

struct Reply {
  /// The id that sending the request returned.
  EventId request;
  bool granted = false;
  /// Why it was refused.
  std::string reason;
  /// What was created or killed, if anything.
  Entity entity;
};

[[nodiscard]] inline Reply grant(Entity entity = {}) { return {{}, true, {}, entity}; }
[[nodiscard]] inline Reply refuse(std::string reason) { return {{}, false, std::move(reason), {}}; }

/// A system that answers each Request, in order, with what `decide(world, request, envelope)`
/// returns: grant() once it has done the work, or refuse().
template <class Request, class F>
[[nodiscard]] auto answer(F decide) {
  constexpr bool fits = std::is_invocable_r_v<Reply, F&, World&, const Request&, const Envelope&>;
  static_assert(fits,
                "inlay: answer's callback takes (inlay::World&, const Request&, const "
                "inlay::Envelope&), and returns inlay::grant() or inlay::refuse().");
  return [kept = std::move(decide)](World& world, EventReader<Request> requests) mutable {
    if constexpr (fits) {
      for (const auto& [request, envelope] : requests.with_envelopes()) {
        Reply reply = kept(world, request, envelope);
        reply.request = envelope.id;
        world.send(std::move(reply), envelope.id);
      }
    }
  };
}

/// A system that answers Kill. It refuses a dead target, asks `permit` about a living one as
/// `answer` would, and destroys it if that grants.
template <class F>
[[nodiscard]] auto answer_kills(F permit) {
  return answer<Kill>(
      [kept = std::move(permit)](World& world, const Kill& kill, const Envelope& envelope) mutable {
        if (!world.alive(kill.target)) {
          return refuse("entity " + to_string(kill.target) + " is not alive");
        }
        Reply reply = kept(world, kill, envelope);
        if (!reply.granted) return reply;
        world.destroy(kill.target);
        return grant(kill.target);
      });
}

/// The same, and it permits all.
[[nodiscard]] inline auto answer_kills() {
  return answer_kills([](World&, const Kill&, const Envelope&) { return grant(); });
}

}  // namespace inlay
