// The host passes each player's inputs on to the others, gives out seats, and compares hashes.

#include <inlay/schedule/event_tap.hpp>

#include "net/rollback.hpp"

namespace inlay::detail {
namespace {

/// A guest may be this far behind while it takes in the world, or watches.
constexpr std::uint64_t longest_lag = 3600;
/// The most states that are kept for a guest's hashes to be compared with.
constexpr std::uint64_t most_states = 600;

struct Caller {
  bool greeted = false;
  bool wants_seat = false;
  bool is_ready = false;
  /// Zero without a seat.
  PeerId player = 0;
  Allowance allowance;
  /// The last call in which it made headway.
  std::uint64_t heard = 0;
  SaveSender outgoing;

  std::uint64_t tick = 0;
  std::vector<std::uint64_t> ends;
  /// Its hashes agree up to `verified`, and these come next.
  std::uint64_t verified = 0;
  std::deque<std::uint64_t> hashes;
  /// Set once they do not.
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
    if (visitor.evidence && !visitor.evidence->is_whole)
      desyncs_.push_back(report_desync(visitor.verified + 1, {}, visitor.name(), true));
    if (reason != game_over)
      log((visitor.greeted ? visitor.name() + " left: " : "a peer was refused: ") +
          std::string(reason));
  }

  void handle(const TransportEvent& event) override {
    if (event.what == TransportEvent::connected) {
      visitors_[event.connection].heard = calls_;
      if (visitors_.size() > most_strangers) drop(event.connection, "the host is busy");
      return;
    }
    const auto found = visitors_.find(event.connection);
    if (found == visitors_.end()) return;
    Caller& visitor = found->second;
    if (event.what != TransportEvent::message) return drop(event.connection, event.bytes);
    ByteReader in(event.bytes);
    const auto kind = in.fixed<Message>();
    if (!visitor.allowance.spend(
            visitor.evidence && kind == Message::save_piece ? 0 : event.bytes.size())) {
      return drop(event.connection, sent_too_much);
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
    if (std::string difference = terms_.compare(in); !difference.empty()) return difference;
    visitor.wants_seat = in.count(1) != 0;
    const auto alike = std::ranges::count_if(visitors_, [&](const auto& entry) {
      return entry.second.greeted && entry.second.wants_seat == visitor.wants_seat;
    });
    if (std::cmp_greater_equal(
            alike, visitor.wants_seat ? options_.max_players - 1 : options_.max_spectators))
      return "the game is full";
    if (game->confirmed() == last_tick_) return "the game is over";

    const std::uint64_t tick = game->confirmed();
    if (latest_save_.empty() || latest_save_tick_ != tick)
      latest_save_ = game->save_at(latest_save_tick_ = tick);
    if (latest_save_.size() > largest_sent_save) return "the world is too large to send";
    visitor.outgoing.start(latest_save_);
    visitor.greeted = true;
    visitor.tick = visitor.verified = tick;
    visitor.ends.assign(seats_.size(), tick);

    std::string welcome = start_message(Message::welcome);
    for (const std::uint64_t number : {first_tick_, tick, last_tick_, std::uint64_t{seats_.size()}})
      put_count(welcome, number);
    for (const InputStream& stream : game->streams()) put_entry(welcome, stream.before(tick));
    transport_->send(connection, welcome, Delivery::reliable);
    if (!visitor.wants_seat) log("a spectator joined");
    return {};
  }

  bool read(Caller& visitor, Message kind, ByteReader& in) {
    if (kind == Message::ready) return visitor.is_ready = visitor.wants_seat;
    if (kind == Message::save_piece) {
      visitor.heard = calls_;
      return visitor.evidence && visitor.evidence->take(in);
    }
    if (kind == Message::hashes) {
      while (in.left() != 0) visitor.hashes.push_back(in.fixed<std::uint64_t>());
      // Nobody can confirm a tick for which the host has no entry.
      return in.ok() && visitor.verified + visitor.hashes.size() <= game->streams()[0].end();
    }
    const std::optional<InputsMessage> message =
        kind == Message::inputs ? InputsMessage::read(in, seats_.size()) : std::nullopt;
    if (!message) return false;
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
    }
    // A player that talks but gives no input holds the others up all the same.
    const bool is_awaited = visitor.player != 0 &&
                            had == game->streams()[visitor.player - 1].end() && had < game->tick();
    if (!is_awaited && !visitor.evidence) visitor.heard = calls_;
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
      put_count(message, seat);
      put_count(message, stream.end());
      transport_->send(connection, message, Delivery::reliable);
      visitor.heard = calls_;
      return log(visitor.name() + " joined");
    }
  }

  void compare_hashes(ConnectionId connection, Caller& visitor) {
    for (; !visitor.evidence && !visitor.hashes.empty() && visitor.verified < game->confirmed();
         visitor.hashes.pop_front()) {
      const std::uint64_t tick = visitor.verified + 1;
      if (tick < game->oldest() || game->hash_at(tick) == visitor.hashes.front()) {
        visitor.verified = tick;
        continue;
      }
      std::string message = start_message(Message::desync);
      put_count(message, tick);
      transport_->send(connection, message, Delivery::reliable);
      visitor.outgoing.start(game->save_at(tick));
      visitor.evidence.emplace();
      visitor.heard = calls_;
      return;
    }
  }

  /// Returns why it must go, or nothing.
  std::string_view attend(ConnectionId connection, Caller& visitor) {
    visitor.allowance.refill();
    if (calls_ - visitor.heard > options_.timeout_ticks) return "it has stopped answering";
    if (!visitor.greeted) return {};
    const std::uint64_t lag = game->confirmed() - std::min({game->confirmed(), visitor.verified,
                                                            std::ranges::min(visitor.ends)});
    if (lag > longest_lag) return "it has fallen too far behind";
    if (visitor.is_ready && visitor.player == 0) give_seat(connection, visitor);
    compare_hashes(connection, visitor);
    const bool was_sending = !visitor.outgoing.is_done();
    visitor.outgoing.send_some(*transport_, connection);
    if (was_sending && !visitor.evidence && transport_->stats(connection).bytes_waiting == 0)
      visitor.heard = calls_;
    if (visitor.evidence && visitor.evidence->is_whole && visitor.outgoing.is_done()) {
      desyncs_.push_back(
          report_desync(visitor.verified + 1, visitor.evidence->bytes, visitor.name(), true));
      return "it is out of sync";
    }

    InputsMessage head{game->tick(),
                       static_cast<std::int64_t>(game->tick() - visitor.tick),
                       visitor.verified,
                       game->ends(),
                       {}};
    send_inputs(connection, head, visitor.ends);
    return visitor.verified == last_tick_ ? game_over : std::string_view();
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
    std::uint64_t entries_needed = game->confirmed();
    for (auto at = visitors_.begin(); at != visitors_.end();) {
      auto& [connection, visitor] = *at++;
      if (const std::string_view reason = attend(connection, visitor); !reason.empty()) {
        drop(connection, reason);
      } else if (visitor.greeted) {
        const bool is_near =
            visitor.evidence || visitor.verified + most_states >= game->confirmed();
        states_needed =
            std::min(states_needed, is_near ? visitor.verified : game->confirmed() - most_states);
        entries_needed = std::min(entries_needed, std::ranges::min(visitor.ends));
      }
    }
    game->forget_states_before(states_needed);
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
  std::string latest_save_;
  std::uint64_t latest_save_tick_ = 0;
  std::deque<Error> desyncs_;
};

}  // namespace

std::unique_ptr<RollbackCore> make_host(RollbackSetup setup) {
  return std::make_unique<Host>(std::move(setup));
}

}  // namespace inlay::detail
