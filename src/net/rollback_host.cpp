// The host of a rollback session. It plays in seat 0, and simulates like any other peer. It also
// admits joiners and sends them the world, gives out seats, relays each player's inputs to the
// others, and compares every joiner's hashes with its own. It keeps old states, hashes and inputs
// only as long as some joiner needs them.

#include <inlay/schedule/event_tap.hpp>

#include "net/rollback.hpp"

namespace inlay::detail {
namespace {

/// Past this, no states are kept for a joiner that has no seat.
constexpr std::size_t most_state_bytes = std::size_t{256} << 20;

/// What the host knows of one joiner, from the moment that it connects.
struct RemotePeer {
  ConnectionId connection = 0;
  bool admitted = false;
  bool wants_seat = false;
  bool has_world = false;
  /// Whether it has caught up, and asked for a seat.
  bool is_ready = false;
  /// Zero without a seat.
  PeerId player = 0;
  RateLimiter rate_limiter;
  /// When it last made progress.
  Timestamp heard;
  OutgoingSave outgoing;

  std::uint64_t tick = 0;
  /// By seat: the first input that it has not acked, and the first that was not sent reliably.
  std::vector<std::uint64_t> ends;
  std::vector<std::uint64_t> unsent;
  /// Its hashes have been compared up to `verified`, and these come next.
  std::uint64_t verified = 0;
  std::deque<std::uint64_t> hashes;
  std::optional<Mismatch> mismatch;
  /// Its state at the mismatch. Once the host has asked for that, the peer is out of the game.
  std::optional<IncomingSave> desync_save;

  [[nodiscard]] std::string name() const {
    return player != 0 ? "player " + std::to_string(player) : "a spectator";
  }
};

class RollbackHost final : public RollbackCore {
 public:
  explicit RollbackHost(RollbackSetup setup)
      : RollbackCore(std::move(setup)), seats_(options.max_players) {
    if (options.max_players > most_players || options.start_players > options.max_players ||
        options.start_players == 0) {
      fail("RollbackSession: start_players is from 1 to max_players, which is at most 8.");
    }
    first_tick_ = tick_of(*world);
    game.emplace(*world, schema, step, input_shape, first_tick_,
                 std::vector<SeatInput>(seats_.size()), options);
    if (options.ticks != 0) last_tick_ = first_tick_ + options.ticks;
    player = 1;
  }

  ~RollbackHost() override { close_all(); }

  [[nodiscard]] bool started() const noexcept override { return started_; }

  [[nodiscard]] JoinProgress join_progress() const noexcept override { return {.done = true}; }

  /// Each joiner is disconnected once its last hash has matched.
  [[nodiscard]] bool ended() const noexcept override {
    return game->confirmed() == last_tick_ &&
           std::ranges::none_of(peers_, [](const auto& peer) { return peer.second.admitted; });
  }

  [[nodiscard]] ConnectionStats stats(PeerId wanted) const override {
    return wanted >= 1 && wanted <= seats_.size() ? transport->stats(seats_[wanted - 1])
                                                  : ConnectionStats{};
  }

 private:
  void close_all() override {
    for (const auto& [connection, peer] : std::exchange(peers_, {}))
      transport->close(connection, "the host has left");
  }

  void drop(ConnectionId connection, std::string_view reason) {
    const RemotePeer peer = std::move(peers_.extract(connection).mapped());
    transport->close(connection, reason);
    std::ranges::replace(seats_, connection, ConnectionId{0});
    if (peer.mismatch) {
      const std::string_view save = peer.desync_save ? peer.desync_save->bytes : std::string_view();
      desyncs_.push_back(report_desync(*peer.mismatch, save, peer.name(), true));
    }
    if (reason != game_over)
      options.log((peer.admitted ? peer.name() + " left: " : "a peer was refused: ") +
                  std::string(reason));
  }

  void handle(const TransportEvent& event) override {
    if (event.what == TransportEvent::connected) {
      RemotePeer& peer = peers_[event.connection];
      peer.connection = event.connection;
      peer.heard = now();
      if (peers_.size() > most_pending_connections) {
        drop(event.connection, "the host is busy, at its limit of " +
                                   std::to_string(most_pending_connections) + " connections");
      }
      return;
    }
    const auto found = peers_.find(event.connection);
    if (found == peers_.end()) return;
    if (event.what != TransportEvent::message) return drop(event.connection, loss_reason(event));
    if (const Outcome problem = receive(found->second, event.bytes))
      drop(event.connection, problem->what);
  }

  Outcome receive(RemotePeer& peer, std::string_view bytes) {
    ByteReader in(bytes);
    const auto kind = in.fixed<Message>();
    const bool is_free = peer.desync_save && kind == Message::save_fragment;
    if (!peer.rate_limiter.spend(is_free ? 0 : bytes.size()))
      return Problem{"it sent more than the limit of 32 messages or 16 KiB in a tick"};
    if (!peer.admitted && kind == Message::hello) return admit(peer, in);
    if (peer.admitted && read(peer, kind, in)) return {};
    return Problem{why_unreadable(game->take_refusal())};
  }

  /// Answers a hello with a welcome, and starts sending the world.
  Outcome admit(RemotePeer& peer, ByteReader& in) {
    if (Outcome difference = handshake_.compare(in)) return difference;
    peer.wants_seat = in.varint(1) != 0;
    const auto alike = std::ranges::count_if(peers_, [&](const auto& other) {
      return other.second.admitted && other.second.wants_seat == peer.wants_seat;
    });
    if (peer.wants_seat && std::cmp_greater_equal(alike, options.max_players - 1))
      return Problem{"the game is full (max_players)"};
    if (!peer.wants_seat && std::cmp_greater_equal(alike, options.max_spectators))
      return Problem{"the game is full (max_spectators)"};
    if (game->confirmed() == last_tick_) return Problem{"the game is over"};

    const std::uint64_t tick = game->confirmed();
    std::shared_ptr<const std::string> save = latest_save_.lock();
    if (!save || latest_save_tick_ != tick)
      latest_save_ = save = save_of(game->state_at(latest_save_tick_ = tick));
    if (save->size() > largest_sent_save) {
      return Problem{"the world is too large to send: its save has " +
                     std::to_string(save->size()) + " bytes, and the limit is 64 MiB"};
    }
    peer.outgoing = {save};
    peer.admitted = true;
    peer.heard = now();
    peer.tick = peer.verified = tick;
    peer.ends.assign(seats_.size(), tick);
    peer.unsent = peer.ends;

    std::string welcome =
        make_message(Message::welcome, {first_tick_, tick, last_tick_, seats_.size()});
    for (const InputStream& stream : game->streams()) put_seat_input(welcome, stream.before(tick));
    put_varint(welcome, save->size());
    transport->send(peer.connection, welcome, Delivery::reliable);
    if (!peer.wants_seat) options.log("a spectator joined");
    return {};
  }

  /// Returns false if the message is malformed, or comes at the wrong step.
  bool read(RemotePeer& peer, Message kind, ByteReader& in) {
    if (kind == Message::ready) return peer.is_ready = peer.wants_seat;
    if (kind == Message::save_fragment) {
      peer.heard = now();
      return peer.desync_save && peer.desync_save->take(in);
    }
    if (kind == Message::hashes) {
      // An empty list of hashes reports progress with a save.
      if (!peer.has_world || peer.desync_save) peer.heard = now();
      while (in.left() != 0) peer.hashes.push_back(in.fixed<std::uint64_t>());
      // No peer can have confirmed a tick for which the host has given no input.
      return in.ok() && peer.verified + peer.hashes.size() <= game->end_of(0);
    }
    const std::optional<InputsMessage> message =
        kind == Message::inputs ? InputsMessage::read(in, seats_.size()) : std::nullopt;
    if (!message) return false;
    if (peer.desync_save) return true;
    peer.has_world = true;
    const std::uint64_t had = peer.player != 0 ? game->end_of(peer.player - 1) : 0;
    for (const InputsMessage::Range& range : message->ranges) {
      const bool is_absent =
          std::ranges::any_of(range.runs, [](const auto& run) { return !run.input; });
      if (range.seat + 1 != peer.player || is_absent || !game->take(range)) return false;
    }
    peer.tick = std::max(peer.tick, message->tick);
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
      peer.ends[seat] =
          std::max(peer.ends[seat], std::min(message->ends[seat], game->end_of(seat)));
      peer.unsent[seat] = std::max(peer.unsent[seat], peer.ends[seat]);
    }
    // A player that sends messages but no input holds the others up all the same, so that is no
    // progress, unless it is itself waiting for a slower player.
    const bool is_awaited = peer.player != 0 && had == game->end_of(peer.player - 1) &&
                            had < game->tick() && had == game->first_missing();
    if (!is_awaited) peer.heard = now();
    return true;
  }

  /// A seat is free once it has been empty for a tick, so that every peer sees the old player leave
  /// before the new one joins.
  void give_seat(RemotePeer& peer) {
    for (std::size_t seat = 1; seat < seats_.size(); ++seat) {
      const InputStream& stream = game->streams()[seat];
      if (seats_[seat] != 0 || stream.before(stream.end())) continue;
      seats_[seat] = peer.connection;
      peer.player = static_cast<PeerId>(seat + 1);
      transport->send(peer.connection, make_message(Message::seat, {seat, stream.end()}),
                      Delivery::reliable);
      peer.heard = now();
      return options.log(peer.name() + " joined");
    }
  }

  void compare_hashes(RemotePeer& peer) {
    for (; !peer.hashes.empty() && peer.verified < game->confirmed(); peer.hashes.pop_front()) {
      const std::uint64_t tick = peer.verified + 1;
      if (!peer.mismatch && game->hash_at(tick) != peer.hashes.front()) {
        const std::uint64_t kept = std::max(tick, game->oldest());
        peer.mismatch = {tick, kept, game->state_at(kept)};
      }
      if (peer.mismatch && peer.mismatch->tick == tick) return request_desync_save(peer);
      peer.verified = tick;
    }
  }

  /// Frees the peer's seat too, so that the others do not wait while the two states are exchanged.
  void request_desync_save(RemotePeer& peer) {
    const auto& [first_tick, tick, state] = *peer.mismatch;
    transport->send(peer.connection, make_message(Message::desync, {tick, first_tick}),
                    Delivery::reliable);
    std::ranges::replace(seats_, peer.connection, ConnectionId{0});
    peer.outgoing = {save_of(state)};
    peer.desync_save.emplace();
    peer.heard = now();
  }

  /// This tick's work for one joiner. A Problem is the reason to disconnect it.
  Outcome update_peer(RemotePeer& peer) {
    peer.rate_limiter.refill();
    if (Outcome late = check_timeout(peer.heard, "it")) return late;
    if (!peer.admitted) return {};
    if (!peer.desync_save) {
      const std::uint64_t reached = std::min(peer.verified, std::ranges::min(peer.ends));
      if (game->confirmed() > reached + options.max_lag_ticks) {
        return Problem{"it has fallen further behind than max_lag_ticks (" +
                       std::to_string(options.max_lag_ticks) + ')'};
      }
      if (peer.is_ready && peer.player == 0 && !peer.mismatch) give_seat(peer);
      compare_hashes(peer);
    }
    send_save(peer.connection, peer.outgoing);
    if (peer.desync_save && peer.desync_save->is_whole && !peer.outgoing.bytes &&
        transport->stats(peer.connection).bytes_waiting == 0)
      return Problem{"it is out of sync"};

    // A joiner refuses inputs that are far ahead of the tick that it has reached.
    const std::uint64_t until = peer.has_world && !peer.desync_save ? peer.tick + longest_lead : 0;
    send_inputs(peer.connection, peer.tick, peer.verified, peer.unsent, until);
    return peer.verified == last_tick_ ? Problem{game_over} : Outcome();
  }

  Result<void> play(const SeatInput& input) override {
    const auto seated = 1 + std::ssize(seats_) - std::ranges::count(seats_, ConnectionId{0});
    started_ = started_ || std::cmp_greater_equal(seated, options.start_players);
    while (started_ && game->end_of(0) <= game->tick() + options.input_delay) game->push(0, input);
    for (std::size_t seat = 1; seat < seats_.size(); ++seat) {
      while (seats_[seat] == 0 && game->end_of(seat) < game->end_of(0)) game->push(seat, {});
    }
    outcome_ = game->resimulate();
    if (outcome_ && started_) try_tick(options.max_rollback);
    if (outcome_) outcome_ = game->resimulate();

    std::uint64_t states_needed = game->confirmed();
    std::uint64_t hashes_needed = game->confirmed();
    std::uint64_t inputs_needed = game->confirmed();
    for (auto at = peers_.begin(); at != peers_.end();) {
      auto& [connection, peer] = *at++;
      if (const Outcome reason = update_peer(peer)) {
        drop(connection, reason->what);
      } else if (peer.admitted && !peer.desync_save) {
        if (peer.verified + most_states >= game->confirmed() &&
            (peer.player != 0 || game->state_bytes() <= most_state_bytes))
          states_needed = std::min(states_needed, peer.verified);
        hashes_needed = std::min(hashes_needed, peer.verified);
        inputs_needed = std::min(inputs_needed, std::ranges::min(peer.ends));
      }
    }
    game->forget_before(states_needed, hashes_needed, inputs_needed);
    if (desyncs_.empty()) return outcome_;
    const Error first = desyncs_.front();
    desyncs_.pop_front();
    return first;
  }

  std::map<ConnectionId, RemotePeer> peers_;
  /// The connection of each seat's player. Zero for an empty seat, and for the host's own.
  std::vector<ConnectionId> seats_;
  bool started_ = false;
  /// Peers that join in the same tick share one save.
  std::weak_ptr<const std::string> latest_save_;
  std::uint64_t latest_save_tick_ = 0;
  /// Each call to `advance` reports one.
  std::deque<Error> desyncs_;
};

}  // namespace

std::unique_ptr<RollbackCore> make_host(RollbackSetup setup) {
  return std::make_unique<RollbackHost>(std::move(setup));
}

}  // namespace inlay::detail
