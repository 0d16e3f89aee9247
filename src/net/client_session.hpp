// What a server keeps for one client, and that client's share of each tick.
#pragma once

#include "history/internal/inputs.hpp"
#include "net/event_stream.hpp"

namespace inlay::detail {

/// A client's inputs that have arrived, of which each tick takes one. They travel unreliably, so
/// each ack repeats the last few, and their numbers tell the new ones from the repeats.
struct InputQueue {
  /// A longer queue would only add lag, so the oldest inputs are dropped.
  static constexpr std::size_t capacity = 6;

  /// Reads the end of an ack. Returns false if it is malformed, or has more than `most` inputs.
  bool read(BitReader& in, std::uint64_t most) {
    const std::uint64_t count = in.gamma(most);
    const std::uint64_t first = count != 0 ? in.number(UINT64_MAX / 2) : 0;
    for (std::uint64_t number = first; number < first + count; ++number) {
      std::string bytes = in.text();
      if (bytes.size() > largest_input) return false;
      if (number <= (waiting.empty() ? last_taken : waiting.back().first)) continue;
      waiting.emplace_back(number, std::move(bytes));
      if (waiting.size() > capacity) waiting.pop_front();
    }
    return in.ok();
  }

  /// Counts all as taken, so that the client stops predicting them.
  void discard() {
    if (!waiting.empty()) last_taken = waiting.back().first;
    waiting.clear();
  }

  /// Each one's number and bytes.
  std::deque<std::pair<std::uint64_t, std::string>> waiting;
  std::uint64_t last_taken = 0;
};

/// One client, from its first welcome until it leaves. A session outlasts its connections, so a
/// client that reconnects carries on where it was.
struct ClientSession {
  ClientSession(PeerId number, ValueCache& cache, const ResourceCache& resources,
                std::uint32_t max_entities)
      : peer(number), replica(number, cache, resources, max_entities) {}

  /// Decodes an input or a request, appends it to `to`, and returns its value, or null if that is
  /// malformed, is refused or takes over 1 MiB. A handle that the client cannot know becomes null,
  /// or a placeholder if it is a key.
  void* decode(const Declaration& type, BitReader& in, Inputs& to, InputItem item) const {
    void* const value = add_input(to, type.shape(), std::move(item));
    Budget budget(1 << 20);
    const auto known = [this](Entity handle) { return replica.from_client(handle); };
    return type.codec.read(in, value, budget, known) ? value : nullptr;
  }

  /// Returns false if the ack is malformed.
  bool read_ack(BitReader& in, const Timestamp& now) {
    heard = now;
    has_acked = true;
    return replica.read_ack(in) && events.outbox.acknowledge(in.number()) &&
           inputs.read(in, replica.protocol.inputs.empty() ? 0 : 64);
  }

  /// Adds the oldest waiting input to `arrivals`, as a component of the controlled entity.
  void take_input(Inputs& arrivals) {
    if (inputs.waiting.empty()) return;
    const auto [number, bytes] = std::move(inputs.waiting.front());
    inputs.waiting.pop_front();
    inputs.last_taken = number;
    Inputs one;
    BitReader in(bytes);
    const InputItem item{.act = InputItem::component, .value = {}, .entity = controlled};
    if (controlled && decode(replica.protocol.inputs[0], in, one, item) != nullptr)
      arrivals.add(one);
  }

  /// Keeps a request's message until the game's pause ends. Returns false if there are more than a
  /// client can have sent: a window of new requests, after a window that it repeats on
  /// reconnecting.
  bool defer_request(std::string_view message) {
    deferred_requests.emplace_back(message);
    return deferred_requests.size() <= 2 * request_window;
  }

  /// Sends this tick's events and state, unless the client is over a limit and must be dropped.
  /// Without a connection it sends nothing, and the events are kept.
  Outcome send(Transport& transport, std::uint64_t tick, const ServerOptions& options) {
    if (replica.visible() > replica.max_entities) {
      return Problem{"it is shown " + std::to_string(replica.visible()) +
                     " entities, and its limit is " + std::to_string(replica.max_entities) +
                     " (max_entities)"};
    }
    if (events.outbox.bytes() > options.max_event_bytes) {
      return Problem{"the events that wait for it take more than the limit of " +
                     std::to_string(options.max_event_bytes) + " bytes (max_event_bytes)"};
    }
    if (connection == 0) return {};

    const std::size_t allowed = std::min<std::size_t>(options.bytes_per_tick, 1 << 20);
    const auto share = static_cast<std::ptrdiff_t>(allowed);
    credit = std::clamp(credit + share, -60 * share, share);
    // Events are charged at most half, so that they do not starve the state that they may wait for.
    credit -=
        static_cast<std::ptrdiff_t>(std::min(events.send(transport, connection), allowed / 2));
    const bool is_quiet = tick - heard.tick > quiet_ticks;
    const std::size_t budget = credit > 0 && !is_quiet ? static_cast<std::size_t>(credit) : 0;
    credit -= static_cast<std::ptrdiff_t>(
        replica.write(budget, inputs.last_taken, transport, connection));
    return {};
  }

  PeerId peer;
  /// A new connection resumes this session if its hello has the same secret.
  std::string secret;
  /// Whether the client has sent an ack, and so is sure to know its PeerId.
  bool has_acked = false;
  /// Zero while it has none.
  ConnectionId connection = 0;
  /// When it last sent an ack or, with no connection, when that was lost.
  Timestamp heard;
  RateLimiter rate_limiter;

  Replica replica;
  /// How many bytes it may be sent now. Negative after a tick that went over the budget.
  std::ptrdiff_t credit = 0;
  EventSender events{replica};
  /// How many of the EventCollector's events it has been given, or joined too late for. Empty until
  /// its first `Server::send`.
  std::optional<std::size_t> events_taken;

  std::uint64_t last_request = 0;
  /// The numbers of the requests that have no reply yet.
  std::set<std::uint64_t> unanswered;
  /// The messages of the requests that came during a pause. They are decoded only when it ends,
  /// since a restore or a load may meanwhile change what their handles mean.
  std::deque<std::string> deferred_requests;
  /// The replies that the next `Server::send` will queue.
  std::vector<EncodedEvent> replies;

  Entity controlled;
  /// Which of the server's calls to `give_control` set that, counting from 1.
  std::uint64_t control_order = 0;
  InputQueue inputs;
};

}  // namespace inlay::detail
