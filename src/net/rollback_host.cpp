// The host passes each player's inputs on to the others, gives out seats, and compares hashes.

#include <inlay/schedule/event_tap.hpp>

#include "net/rollback.hpp"

namespace inlay::detail {
namespace {

/// Past this, states are not kept for a guest that has no seat.
constexpr std::size_t most_state_bytes = std::size_t{256} << 20;

struct RemotePeer {
  bool admitted = false;
  bool wants_seat = false;
  bool has_world = false;
  bool is_ready = false;
  /// Zero without a seat.
  PeerId player = 0;
  RateLimiter rate_limiter;
  /// When it last made headway.
  Timestamp heard;
  SaveSender outgoing;

  std::uint64_t tick = 0;
  /// By seat: the first tick that it says it lacks, and the first that was not sent reliably.
  std::vector<std::uint64_t> ends;
  std::vector<std::uint64_t> unsent;
  /// Its hashes have been compared up to `verified`, and these come next.
  std::uint64_t verified = 0;
  std::deque<std::uint64_t> hashes;
  std::optional<Mismatch> mismatch;
  /// Its state at the mismatch. Once that has been asked for, it is out of the game.
  std::optional<SaveReceiver> desync_save;

  [[nodiscard]] std::string name() const {
    return player != 0 ? "player " + std::to_string(player) : "a spectator";
  }
};

class RollbackHost final : public RollbackCore {
 public:
  explicit RollbackHost(RollbackSetup setup)
      : RollbackCore(std::move(setup)), seats_(options_.max_players) {
    if (options_.max_players > most_players || options_.start_players > options_.max_players ||
        options_.start_players == 0) {
      fail("RollbackSession: start_players is from 1 to max_players, which is at most 8.");
    }
    first_tick_ = tick_of(world());
    game.emplace(world(), schema_, step_, input_, first_tick_,
                 std::vector<SeatInput>(seats_.size()), options_);
    if (options_.ticks != 0) last_tick_ = first_tick_ + options_.ticks;
    player = 1;
  }

  ~RollbackHost() override {
    close_all();
    transport_->flush();
  }

  [[nodiscard]] bool started() const noexcept override { return started_; }

  [[nodiscard]] JoinProgress join_progress() const noexcept override { return {.done = true}; }

  /// Each guest leaves when it has heard that its last hash agrees.
  [[nodiscard]] bool ended() const noexcept override {
    return game->confirmed() == last_tick_ &&
           std::ranges::none_of(peers_, [](const auto& input) { return input.second.admitted; });
  }

  [[nodiscard]] ConnectionStats stats(PeerId wanted) const override {
    return wanted >= 1 && wanted <= seats_.size() ? transport_->stats(seats_[wanted - 1])
                                                  : ConnectionStats{};
  }

 private:
  void close_all() override {
    for (const auto& [connection, peer] : std::exchange(peers_, {}))
      transport_->close(connection, "the host has left");
  }

  void drop(ConnectionId connection, std::string_view reason) {
    const RemotePeer peer = std::move(peers_.extract(connection).mapped());
    transport_->close(connection, reason);
    std::ranges::replace(seats_, connection, ConnectionId{0});
    if (peer.mismatch) {
      const std::string_view save = peer.desync_save ? peer.desync_save->bytes : std::string_view();
      desyncs_.push_back(report_desync(*peer.mismatch, save, peer.name(), true));
    }
    if (reason != game_over)
      log((peer.admitted ? peer.name() + " left: " : "a peer was refused: ") + std::string(reason));
  }

  void handle(const TransportEvent& event) override {
    if (event.what == TransportEvent::connected) {
      peers_[event.connection].heard = now();
      if (peers_.size() > most_pending_connections) {
        drop(event.connection, "the host is busy, at its limit of " +
                                   std::to_string(most_pending_connections) + " connections");
      }
      return;
    }
    const auto found = peers_.find(event.connection);
    if (found == peers_.end()) return;
    RemotePeer& peer = found->second;
    if (event.what != TransportEvent::message) return drop(event.connection, loss_reason(event));
    ByteReader in(event.bytes);
    const auto kind = in.fixed<Message>();
    if (!peer.rate_limiter.spend(
            peer.desync_save && kind == Message::save_fragment ? 0 : event.bytes.size())) {
      return drop(event.connection,
                  "it sent more than the limit of 32 messages or 16 KiB in a tick");
    }
    if (!peer.admitted) {
      const std::string refusal =
          kind == Message::hello ? admit(event.connection, peer, in) : std::string(sent_malformed);
      if (!refusal.empty()) drop(event.connection, refusal);
    } else if (!read(peer, kind, in)) {
      drop(event.connection, sent_malformed);
    }
  }

  /// Returns why it is refused, or nothing.
  std::string admit(ConnectionId connection, RemotePeer& peer, ByteReader& in) {
    if (const Outcome difference = handshake_.compare(in)) return difference->what;
    peer.wants_seat = in.varint(1) != 0;
    const auto alike = std::ranges::count_if(peers_, [&](const auto& input) {
      return input.second.admitted && input.second.wants_seat == peer.wants_seat;
    });
    if (std::cmp_greater_equal(
            alike, peer.wants_seat ? options_.max_players - 1 : options_.max_spectators))
      return peer.wants_seat ? "the game is full (max_players)"
                             : "the game is full (max_spectators)";
    if (game->confirmed() == last_tick_) return "the game is over";

    const std::uint64_t tick = game->confirmed();
    std::shared_ptr<const std::string> save = latest_save_.lock();
    if (!save || latest_save_tick_ != tick)
      latest_save_ = save = save_of(game->state_at(latest_save_tick_ = tick));
    if (save->size() > largest_sent_save) {
      return "the world is too large to send: its save has " + std::to_string(save->size()) +
             " bytes, and the limit is 64 MiB";
    }
    peer.outgoing.start(save);
    peer.admitted = true;
    peer.heard = now();
    peer.tick = peer.verified = tick;
    peer.ends.assign(seats_.size(), tick);
    peer.unsent = peer.ends;

    std::string welcome = make_message(Message::welcome);
    for (const std::uint64_t number : {first_tick_, tick, last_tick_, std::uint64_t{seats_.size()}})
      put_varint(welcome, number);
    for (const InputStream& stream : game->streams()) put_seat_input(welcome, stream.before(tick));
    put_varint(welcome, save->size());
    transport_->send(connection, welcome, Delivery::reliable);
    if (!peer.wants_seat) log("a spectator joined");
    return {};
  }

  bool read(RemotePeer& peer, Message kind, ByteReader& in) {
    if (kind == Message::ready) return peer.is_ready = peer.wants_seat;
    if (kind == Message::save_fragment) {
      peer.heard = now();
      return peer.desync_save && peer.desync_save->take(in);
    }
    if (kind == Message::hashes) {
      // It acknowledges each piece of a save in this way.
      if (!peer.has_world || peer.desync_save) peer.heard = now();
      while (in.left() != 0) peer.hashes.push_back(in.fixed<std::uint64_t>());
      // Nobody can confirm a tick for which the host has no entry.
      return in.ok() && peer.verified + peer.hashes.size() <= game->streams()[0].end();
    }
    const std::optional<InputsMessage> message =
        kind == Message::inputs ? InputsMessage::read(in, seats_.size()) : std::nullopt;
    if (!message) return false;
    if (peer.desync_save) return true;
    peer.has_world = true;
    const std::uint64_t had = peer.player != 0 ? game->streams()[peer.player - 1].end() : 0;
    for (const InputsMessage::Range& range : message->ranges) {
      const bool is_absent =
          std::ranges::any_of(range.runs, [](const auto& run) { return !run.input; });
      if (range.seat + 1 != peer.player || is_absent || !game->take(range)) return false;
    }
    peer.tick = std::max(peer.tick, message->tick);
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
      peer.ends[seat] =
          std::max(peer.ends[seat], std::min(message->ends[seat], game->streams()[seat].end()));
      peer.unsent[seat] = std::max(peer.unsent[seat], peer.ends[seat]);
    }
    // A player that talks but gives no input holds the others up all the same, unless it is itself
    // waiting for a slower one.
    const bool is_awaited = peer.player != 0 && had == game->streams()[peer.player - 1].end() &&
                            had < game->tick() && had == game->first_missing();
    if (!is_awaited) peer.heard = now();
    return true;
  }

  /// A seat is free once it has been empty for a tick, so that all see one player leave first.
  void give_seat(ConnectionId connection, RemotePeer& peer) {
    for (std::size_t seat = 1; seat < seats_.size(); ++seat) {
      const InputStream& stream = game->streams()[seat];
      if (seats_[seat] != 0 || stream.before(stream.end())) continue;
      seats_[seat] = connection;
      peer.player = static_cast<PeerId>(seat + 1);
      std::string message = make_message(Message::seat);
      put_varint(message, seat);
      put_varint(message, stream.end());
      transport_->send(connection, message, Delivery::reliable);
      peer.heard = now();
      return log(peer.name() + " joined");
    }
  }

  void compare_hashes(ConnectionId connection, RemotePeer& peer) {
    for (; !peer.hashes.empty() && peer.verified < game->confirmed(); peer.hashes.pop_front()) {
      const std::uint64_t tick = peer.verified + 1;
      if (!peer.mismatch && game->hash_at(tick) != peer.hashes.front()) {
        const std::uint64_t kept = std::max(tick, game->oldest());
        peer.mismatch = {tick, kept, game->state_at(kept)};
      }
      if (peer.mismatch && peer.mismatch->tick == tick)
        return request_desync_save(connection, peer);
      peer.verified = tick;
    }
  }

  /// Its seat is freed, so that the others do not wait while the two states are exchanged.
  void request_desync_save(ConnectionId connection, RemotePeer& peer) {
    std::string message = make_message(Message::desync);
    put_varint(message, peer.mismatch->tick);
    put_varint(message, peer.mismatch->first_tick);
    transport_->send(connection, message, Delivery::reliable);
    std::ranges::replace(seats_, connection, ConnectionId{0});
    peer.outgoing.start(save_of(peer.mismatch->state));
    peer.desync_save.emplace();
    peer.heard = now();
  }

  /// Returns why it must go, or nothing.
  std::string update_peer(ConnectionId connection, RemotePeer& peer) {
    peer.rate_limiter.refill();
    if (has_timed_out(peer.heard)) return "it " + timeout_reason();
    if (!peer.admitted) return {};
    if (!peer.desync_save) {
      const std::uint64_t reached = std::min(peer.verified, std::ranges::min(peer.ends));
      if (game->confirmed() > reached + options_.max_lag_ticks) {
        return "it has fallen further behind than max_lag_ticks (" +
               std::to_string(options_.max_lag_ticks) + ')';
      }
      if (peer.is_ready && peer.player == 0 && !peer.mismatch) give_seat(connection, peer);
      compare_hashes(connection, peer);
    }
    peer.outgoing.send_some(*transport_, connection);
    if (peer.desync_save && peer.desync_save->is_whole && peer.outgoing.is_done() &&
        transport_->stats(connection).bytes_waiting == 0)
      return "it is out of sync";

    InputsMessage header{game->tick(),
                         static_cast<std::int64_t>(game->tick() - peer.tick),
                         peer.verified,
                         game->ends(),
                         {}};
    // A guest refuses entries that are far ahead of the tick that it has reached.
    const bool takes_inputs = peer.has_world && !peer.desync_save;
    send_inputs(connection, header, peer.unsent, takes_inputs ? peer.tick + longest_lead : 0);
    return std::string(peer.verified == last_tick_ ? game_over : std::string_view());
  }

  void fill_empty_seats() {
    for (std::size_t seat = 1; seat < seats_.size(); ++seat) {
      while (seats_[seat] == 0 && game->streams()[seat].end() < game->streams()[0].end())
        game->push(seat, std::nullopt);
    }
  }

  Result<void> play(const SeatInput& input) override {
    const auto seated =
        1 + std::ranges::count_if(seats_, [](ConnectionId seat) { return seat != 0; });
    started_ = started_ || std::cmp_greater_equal(seated, options_.start_players);
    while (started_ && game->streams()[0].end() <= game->tick() + options_.input_delay)
      game->push(0, input);
    fill_empty_seats();
    outcome_ = game->resimulate();
    if (outcome_ && started_ && may_run(true)) game->run_tick();
    if (outcome_) outcome_ = game->resimulate();

    std::uint64_t states_needed = game->confirmed();
    std::uint64_t hashes_needed = game->confirmed();
    std::uint64_t inputs_needed = game->confirmed();
    for (auto at = peers_.begin(); at != peers_.end();) {
      auto& [connection, peer] = *at++;
      if (const std::string reason = update_peer(connection, peer); !reason.empty()) {
        drop(connection, reason);
      } else if (peer.admitted && !peer.desync_save) {
        if (peer.verified + most_states >= game->confirmed() &&
            (peer.player != 0 || game->state_bytes() <= most_state_bytes))
          states_needed = std::min(states_needed, peer.verified);
        hashes_needed = std::min(hashes_needed, peer.verified);
        inputs_needed = std::min(inputs_needed, std::ranges::min(peer.ends));
      }
    }
    game->forget_states_before(states_needed);
    game->forget_hashes_before(hashes_needed);
    game->forget_inputs_before(inputs_needed);
    if (desyncs_.empty()) return outcome_;
    const Error first = desyncs_.front();
    desyncs_.pop_front();
    return first;
  }

  std::map<ConnectionId, RemotePeer> peers_;
  /// Zero for an empty one, and for the host's own, which is the first.
  std::vector<ConnectionId> seats_;
  std::uint64_t first_tick_ = 0;
  bool started_ = false;
  /// Guests that join in one tick share it.
  std::weak_ptr<const std::string> latest_save_;
  std::uint64_t latest_save_tick_ = 0;
  std::deque<Error> desyncs_;
};

}  // namespace

std::unique_ptr<RollbackCore> make_host(RollbackSetup setup) {
  return std::make_unique<RollbackHost>(std::move(setup));
}

}  // namespace inlay::detail
