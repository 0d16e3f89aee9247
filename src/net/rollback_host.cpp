// The host passes each player's inputs on to the others, gives out seats, and compares hashes.

#include <inlay/schedule/event_tap.hpp>

#include "net/rollback.hpp"

namespace inlay::detail {
namespace {

/// Past this, states are not kept for a guest that has no seat.
constexpr std::size_t most_state_bytes = std::size_t{256} << 20;

struct Caller {
  bool greeted = false;
  bool wants_seat = false;
  bool has_world = false;
  bool is_ready = false;
  /// Zero without a seat.
  PeerId player = 0;
  Allowance allowance;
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
  std::optional<SaveReceiver> evidence;

  [[nodiscard]] std::string name() const {
    return player != 0 ? "player " + std::to_string(player) : "a spectator";
  }
};

class Host final : public RollbackCore {
 public:
  explicit Host(RollbackSetup setup)
      : RollbackCore(std::move(setup)), seats_(options_.max_players) {
    if (options_.max_players > most_players || options_.start_players > options_.max_players ||
        options_.start_players == 0) {
      fail("RollbackSession: start_players is from 1 to max_players, which is at most 8.");
    }
    first_tick_ = tick_of(world());
    game.emplace(world(), schema_, step_, input_, first_tick_, std::vector<Entry>(seats_.size()),
                 options_);
    if (options_.ticks != 0) last_tick_ = first_tick_ + options_.ticks;
    player = 1;
  }

  ~Host() override {
    close_all();
    transport_->flush();
  }

  [[nodiscard]] bool started() const noexcept override { return started_; }

  [[nodiscard]] JoinProgress join_progress() const noexcept override { return {.done = true}; }

  /// Each guest leaves when it has heard that its last hash agrees.
  [[nodiscard]] bool ended() const noexcept override {
    return game->confirmed() == last_tick_ &&
           std::ranges::none_of(visitors_, [](const auto& entry) { return entry.second.greeted; });
  }

  [[nodiscard]] ConnectionStats stats(PeerId wanted) const override {
    return wanted >= 1 && wanted <= seats_.size() ? transport_->stats(seats_[wanted - 1])
                                                  : ConnectionStats{};
  }

 private:
  void close_all() override {
    for (const auto& [connection, visitor] : std::exchange(visitors_, {}))
      transport_->close(connection, "the host has left");
  }

  void drop(ConnectionId connection, std::string_view reason) {
    const Caller visitor = std::move(visitors_.extract(connection).mapped());
    transport_->close(connection, reason);
    std::ranges::replace(seats_, connection, ConnectionId{0});
    if (visitor.mismatch) {
      const std::string_view save = visitor.evidence ? visitor.evidence->bytes : std::string_view();
      desyncs_.push_back(report_desync(*visitor.mismatch, save, visitor.name(), true));
    }
    if (reason != game_over)
      log((visitor.greeted ? visitor.name() + " left: " : "a peer was refused: ") +
          std::string(reason));
  }

  void handle(const TransportEvent& event) override {
    if (event.what == TransportEvent::connected) {
      visitors_[event.connection].heard = now();
      if (visitors_.size() > most_strangers) {
        drop(event.connection, "the host is busy, at its limit of " +
                                   std::to_string(most_strangers) + " connections");
      }
      return;
    }
    const auto found = visitors_.find(event.connection);
    if (found == visitors_.end()) return;
    Caller& visitor = found->second;
    if (event.what != TransportEvent::message) return drop(event.connection, loss_reason(event));
    ByteReader in(event.bytes);
    const auto kind = in.fixed<Message>();
    if (!visitor.allowance.spend(
            visitor.evidence && kind == Message::save_piece ? 0 : event.bytes.size())) {
      return drop(event.connection,
                  "it sent more than the limit of 32 messages or 16 KiB in a tick");
    }
    if (!visitor.greeted) {
      const std::string refusal = kind == Message::hello ? greet(event.connection, visitor, in)
                                                         : std::string(sent_nonsense);
      if (!refusal.empty()) drop(event.connection, refusal);
    } else if (!read(visitor, kind, in)) {
      drop(event.connection, sent_nonsense);
    }
  }

  /// Returns why it is refused, or nothing.
  std::string greet(ConnectionId connection, Caller& visitor, ByteReader& in) {
    if (const Outcome difference = terms_.compare(in)) return difference->what;
    visitor.wants_seat = in.varint(1) != 0;
    const auto alike = std::ranges::count_if(visitors_, [&](const auto& entry) {
      return entry.second.greeted && entry.second.wants_seat == visitor.wants_seat;
    });
    if (std::cmp_greater_equal(
            alike, visitor.wants_seat ? options_.max_players - 1 : options_.max_spectators))
      return visitor.wants_seat ? "the game is full (max_players)"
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
    visitor.outgoing.start(save);
    visitor.greeted = true;
    visitor.heard = now();
    visitor.tick = visitor.verified = tick;
    visitor.ends.assign(seats_.size(), tick);
    visitor.unsent = visitor.ends;

    std::string welcome = start_message(Message::welcome);
    for (const std::uint64_t number : {first_tick_, tick, last_tick_, std::uint64_t{seats_.size()}})
      put_varint(welcome, number);
    for (const InputStream& stream : game->streams()) put_entry(welcome, stream.before(tick));
    put_varint(welcome, save->size());
    transport_->send(connection, welcome, Delivery::reliable);
    if (!visitor.wants_seat) log("a spectator joined");
    return {};
  }

  bool read(Caller& visitor, Message kind, ByteReader& in) {
    if (kind == Message::ready) return visitor.is_ready = visitor.wants_seat;
    if (kind == Message::save_piece) {
      visitor.heard = now();
      return visitor.evidence && visitor.evidence->take(in);
    }
    if (kind == Message::hashes) {
      // It acknowledges each piece of a save in this way.
      if (!visitor.has_world || visitor.evidence) visitor.heard = now();
      while (in.left() != 0) visitor.hashes.push_back(in.fixed<std::uint64_t>());
      // Nobody can confirm a tick for which the host has no entry.
      return in.ok() && visitor.verified + visitor.hashes.size() <= game->streams()[0].end();
    }
    const std::optional<InputsMessage> message =
        kind == Message::inputs ? InputsMessage::read(in, seats_.size()) : std::nullopt;
    if (!message) return false;
    if (visitor.evidence) return true;
    visitor.has_world = true;
    const std::uint64_t had = visitor.player != 0 ? game->streams()[visitor.player - 1].end() : 0;
    for (const InputsMessage::Stretch& stretch : message->stretches) {
      const bool is_absent =
          std::ranges::any_of(stretch.runs, [](const auto& run) { return !run.entry; });
      if (stretch.seat + 1 != visitor.player || is_absent || !game->take(stretch)) return false;
    }
    visitor.tick = std::max(visitor.tick, message->tick);
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
      visitor.ends[seat] =
          std::max(visitor.ends[seat], std::min(message->ends[seat], game->streams()[seat].end()));
      visitor.unsent[seat] = std::max(visitor.unsent[seat], visitor.ends[seat]);
    }
    // A player that talks but gives no input holds the others up all the same, unless it is itself
    // waiting for a slower one.
    const bool is_awaited = visitor.player != 0 &&
                            had == game->streams()[visitor.player - 1].end() &&
                            had < game->tick() && had == game->known();
    if (!is_awaited) visitor.heard = now();
    return true;
  }

  /// A seat is free once it has been empty for a tick, so that all see one player leave first.
  void give_seat(ConnectionId connection, Caller& visitor) {
    for (std::size_t seat = 1; seat < seats_.size(); ++seat) {
      const InputStream& stream = game->streams()[seat];
      if (seats_[seat] != 0 || stream.before(stream.end())) continue;
      seats_[seat] = connection;
      visitor.player = static_cast<PeerId>(seat + 1);
      std::string message = start_message(Message::seat);
      put_varint(message, seat);
      put_varint(message, stream.end());
      transport_->send(connection, message, Delivery::reliable);
      visitor.heard = now();
      return log(visitor.name() + " joined");
    }
  }

  void compare_hashes(ConnectionId connection, Caller& visitor) {
    for (; !visitor.hashes.empty() && visitor.verified < game->confirmed();
         visitor.hashes.pop_front()) {
      const std::uint64_t tick = visitor.verified + 1;
      if (!visitor.mismatch && game->hash_at(tick) != visitor.hashes.front()) {
        const std::uint64_t kept = std::max(tick, game->oldest());
        visitor.mismatch = {tick, kept, game->state_at(kept)};
      }
      if (visitor.mismatch && visitor.mismatch->tick == tick)
        return ask_for_evidence(connection, visitor);
      visitor.verified = tick;
    }
  }

  /// Its seat is freed, so that the others do not wait while the two states are exchanged.
  void ask_for_evidence(ConnectionId connection, Caller& visitor) {
    std::string message = start_message(Message::desync);
    put_varint(message, visitor.mismatch->tick);
    put_varint(message, visitor.mismatch->first_tick);
    transport_->send(connection, message, Delivery::reliable);
    std::ranges::replace(seats_, connection, ConnectionId{0});
    visitor.outgoing.start(save_of(visitor.mismatch->state));
    visitor.evidence.emplace();
    visitor.heard = now();
  }

  /// Returns why it must go, or nothing.
  std::string attend(ConnectionId connection, Caller& visitor) {
    visitor.allowance.refill();
    if (has_timed_out(visitor.heard)) return "it " + timeout_reason();
    if (!visitor.greeted) return {};
    if (!visitor.evidence) {
      const std::uint64_t reached = std::min(visitor.verified, std::ranges::min(visitor.ends));
      if (game->confirmed() > reached + options_.max_lag_ticks) {
        return "it has fallen further behind than max_lag_ticks (" +
               std::to_string(options_.max_lag_ticks) + ')';
      }
      if (visitor.is_ready && visitor.player == 0 && !visitor.mismatch)
        give_seat(connection, visitor);
      compare_hashes(connection, visitor);
    }
    visitor.outgoing.send_some(*transport_, connection);
    if (visitor.evidence && visitor.evidence->is_whole && visitor.outgoing.is_done() &&
        transport_->stats(connection).bytes_waiting == 0)
      return "it is out of sync";

    InputsMessage head{game->tick(),
                       static_cast<std::int64_t>(game->tick() - visitor.tick),
                       visitor.verified,
                       game->ends(),
                       {}};
    // A guest refuses entries that are far ahead of the tick that it has reached.
    const bool takes_entries = visitor.has_world && !visitor.evidence;
    send_inputs(connection, head, visitor.unsent, takes_entries ? visitor.tick + longest_lead : 0);
    return std::string(visitor.verified == last_tick_ ? game_over : std::string_view());
  }

  void fill_empty_seats() {
    for (std::size_t seat = 1; seat < seats_.size(); ++seat) {
      while (seats_[seat] == 0 && game->streams()[seat].end() < game->streams()[0].end())
        game->push(seat, std::nullopt);
    }
  }

  Result<void> play(const Entry& input) override {
    const auto seated =
        1 + std::ranges::count_if(seats_, [](ConnectionId seat) { return seat != 0; });
    started_ = started_ || std::cmp_greater_equal(seated, options_.start_players);
    while (started_ && game->streams()[0].end() <= game->tick() + options_.input_delay)
      game->push(0, input);
    fill_empty_seats();
    outcome_ = game->settle();
    if (outcome_ && started_ && may_run(true)) game->run_tick();
    if (outcome_) outcome_ = game->settle();

    std::uint64_t states_needed = game->confirmed();
    std::uint64_t hashes_needed = game->confirmed();
    std::uint64_t entries_needed = game->confirmed();
    for (auto at = visitors_.begin(); at != visitors_.end();) {
      auto& [connection, visitor] = *at++;
      if (const std::string reason = attend(connection, visitor); !reason.empty()) {
        drop(connection, reason);
      } else if (visitor.greeted && !visitor.evidence) {
        if (visitor.verified + most_states >= game->confirmed() &&
            (visitor.player != 0 || game->state_bytes() <= most_state_bytes))
          states_needed = std::min(states_needed, visitor.verified);
        hashes_needed = std::min(hashes_needed, visitor.verified);
        entries_needed = std::min(entries_needed, std::ranges::min(visitor.ends));
      }
    }
    game->forget_states_before(states_needed);
    game->forget_hashes_before(hashes_needed);
    game->forget_entries_before(entries_needed);
    if (desyncs_.empty()) return outcome_;
    const Error first = desyncs_.front();
    desyncs_.pop_front();
    return first;
  }

  std::map<ConnectionId, Caller> visitors_;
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
  return std::make_unique<Host>(std::move(setup));
}

}  // namespace inlay::detail
