// Follows each request that a server has allowed, until it can say what became of it.
//
// The server hands a request to the game as an input. The game may apply that or not, its systems
// may read the event or throw, and a restore or a load may replace the queue at any point. That a
// request is no longer in the queue therefore proves nothing. So the tracker notes where each
// enters its queue, and looks at the readers' cursors when a tick ends and around each restore.
#pragma once

#include <inlay/history/inputs.hpp>
#include <inlay/schedule/peers.hpp>
#include <inlay/schedule/requests.hpp>

#include <list>
#include <set>

#include "core/internal/lifecycle.hpp"
#include "net/protocol.hpp"
#include "schedule/internal/state.hpp"

namespace inlay::detail {

class RequestTracker {
 public:
  struct OutgoingReply {
    /// The client's id for the request.
    EventId id;
    Reply reply;
    /// Empty unless a system gave the reply.
    std::optional<Envelope> envelope = {};
  };

  RequestTracker(World& world, const NegotiatedProtocol& protocol);

  /// The id that a request takes in the world. It is the client's, unless a save from another
  /// server has brought in a different request with that id.
  [[nodiscard]] EventId id_in_world(EventId id) const;

  /// `input` holds only the request, whose value is `value` and whose id is `id_in_world(id)`.
  void track(EventId id, std::size_t type, const Inputs& input, const void* value);

  void forget(PeerId peer);

  /// The replies that are known by now, each once. Systems' replies come first, in order.
  std::vector<OutgoingReply> take_replies();

 private:
  /// A request whose reply has not been taken yet.
  struct Pending {
    /// The client's.
    EventId id;
    std::size_t type = 0;
    /// Its value, encoded.
    std::string bytes;
    /// Expires when the game can no longer apply it.
    std::weak_ptr<const void> input;
    bool applied = false;
    /// Its position in its queue, while it is there and some reader has yet to finish with it.
    std::optional<std::uint64_t> position = {};
    /// How many readers had read it when the last tick ended.
    std::size_t readers_done = 0;
    bool read_in_failed_tick = false;
    /// What to answer if no system replies, once that is known.
    std::optional<Reply> fallback = {};
    /// A system's reply, as its index in `replies_`.
    std::optional<std::size_t> reply = {};
    /// A restore has come since that reply, so one from a rerun replaces it.
    bool reply_is_undone = false;
  };

  [[nodiscard]] const EventLog* log_of(std::size_t type) const;
  [[nodiscard]] std::size_t count_readers_done(const Pending& request) const;
  [[nodiscard]] Reply refuse_unread(const Pending& request) const;
  [[nodiscard]] std::optional<Reply> default_reply(const Pending& request) const;
  void notify(const LifecycleEvent& event);
  void catch_up();
  void end_tick();
  /// Between ticks: notes the requests that were read in a tick that threw.
  void look_for_failed_tick();
  void search_queues();

  WorldRef world_;
  const NegotiatedProtocol& protocol_;
  /// By their ids in the world.
  std::map<EventId, Pending> pending_;
  std::vector<OutgoingReply> replies_;
  /// The ids of the requests that the last restore or load put in a queue, and that are not
  /// pending.
  std::set<EventId> foreign_;
  bool has_ticked_ = false;
  EventDrain drain_replies_;
  /// One for each type of request.
  std::list<QueueListener> listeners_;
  LifecycleHook hook_;
};

}  // namespace inlay::detail
