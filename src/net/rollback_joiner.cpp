// A peer that is not the host. It talks only to the host. rollback.hpp lists the steps by which it
// joins.
//
// Until it has a seat it predicts nothing: it runs only the ticks whose inputs it has, several in a
// call while it is behind. Once it plays, it adjusts its pace to the host's, so that neither rolls
// back further than the other.

#include "net/rollback.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

constexpr int most_ticks_per_call = 8;
constexpr std::uint32_t most_reconnects = 5;
/// Within this many ticks of the host, a joiner counts as having caught up.
constexpr std::uint64_t near_ticks = 32;
/// Each message from the host lets a joiner send in this many more calls, up to `most_sends`. So it
/// stays within the host's rate limit however long the host pauses.
constexpr std::uint32_t sends_per_message = 4;
constexpr std::uint32_t most_sends = 240;

class RollbackJoiner final : public RollbackCore {
 public:
  using RollbackCore::RollbackCore;

  ~RollbackJoiner() override { close_all(); }

  [[nodiscard]] bool started() const noexcept override {
    return game && game->tick() > first_tick_;
  }
  [[nodiscard]] bool ended() const noexcept override { return game && verified_ >= last_tick_; }
  [[nodiscard]] JoinProgress join_progress() const noexcept override {
    const std::uint64_t tick = game ? game->tick() : verified_;
    return {game ? save_size_ : incoming_.bytes.size(), save_size_,
            has_caught_up_ ? 0 : host_confirmed_ - std::min(tick, host_confirmed_), has_caught_up_};
  }
  [[nodiscard]] ConnectionStats stats(PeerId) const override {
    return transport->stats(connection_);
  }

 private:
  void close_all() override { transport->close(connection_, "it chose to"); }

  void send(std::string_view message) { transport->send(connection_, message, Delivery::reliable); }

  void give_up(const std::string& why) {
    outcome_ = mismatch_ ? report_desync(*mismatch_, incoming_.bytes, "this peer", false)
                         : Error(as_sentence(why));
    transport->close(connection_, why);
  }

  void handle(const TransportEvent& event) override {
    if (ended()) return;
    heard_ = now();
    if (event.what == TransportEvent::connected) {
      connection_ = event.connection;
      std::string hello = handshake_.hello();
      put_varint(hello, options.spectate ? 0 : 1);
      send(hello);
    } else if (event.what == TransportEvent::closed) {
      // The host closes once the last hashes match, and the datagram that said so may be lost.
      if (game && game->confirmed() == last_tick_ && event.bytes == game_over)
        verified_ = last_tick_;
      if (!ended())
        give_up((game ? "the host closed the connection: " : "cannot join: ") + event.bytes);
    } else if (event.what == TransportEvent::lost) {
      if (connection_ != 0 || ++reconnects_ > most_reconnects || !transport->reconnect())
        give_up("the host cannot be reached: " + loss_reason(event));
    } else if (ByteReader in(event.bytes); !read(in.fixed<Message>(), in) && outcome_) {
      give_up("the host was left: " + why_unreadable(game ? game->take_refusal() : ""));
    }
  }

  /// Each returns false if the message is malformed, or comes at the wrong step.
  bool read(Message kind, ByteReader& in) {
    if (kind == Message::welcome) return before_.empty() && read_welcome(in);
    if (kind == Message::save_fragment)
      return !before_.empty() && (!game || mismatch_) && read_save(in);
    if (kind == Message::inputs) return before_.empty() || read_inputs(in);
    if (!game) return false;
    if (kind == Message::desync) return !mismatch_ && read_desync(in);
    if (kind != Message::seat || player != 0) return false;
    player = static_cast<PeerId>(in.varint(before_.size() - 1) + 1);
    unsent_[player - 1] = seat_tick_ = in.varint();
    return in.ok() && game->end_of(player - 1) <= seat_tick_;
  }

  bool read_welcome(ByteReader& in) {
    first_tick_ = in.varint(UINT64_MAX / 4);
    host_tick_ = verified_ = hashes_sent_ = in.varint(UINT64_MAX / 4);
    last_tick_ = in.varint();
    if (options.ticks != 0)
      last_tick_ = std::min(last_tick_, std::max(first_tick_ + options.ticks, verified_));
    before_.resize(static_cast<std::size_t>(in.varint(most_players)));
    for (SeatInput& input : before_) input = read_seat_input(in);
    save_size_ = in.varint(largest_sent_save);
    unsent_.assign(before_.size(), UINT64_MAX);
    return in.ok() && !before_.empty();
  }

  bool read_desync(ByteReader& in) {
    const std::uint64_t tick = in.varint(game->confirmed());
    const std::uint64_t first_tick = in.varint(tick);
    if (first_tick == 0 || tick < game->oldest()) return false;
    mismatch_ = {first_tick, tick, game->state_at(tick)};
    outgoing_ = {save_of(mismatch_->state)};
    return true;
  }

  /// An empty list of hashes tells the host that this peer is making progress with a save.
  void acknowledge() { send(make_message(Message::hashes)); }

  bool read_save(ByteReader& in) {
    if (!incoming_.take(in)) return false;
    acknowledge();
    if (!incoming_.is_whole || game) return true;
    const Progress progress = [this, told = 0.0](double share) mutable {
      if (share > told + 1.0 / 64) acknowledge(), told = share;
      keep_alive();
    };
    const Result<void> loaded = load_bytes(*world, schema, std::exchange(incoming_, {}).bytes,
                                           {.max_bytes = largest_sent_world, .progress = progress});
    if (loaded) {
      game.emplace(*world, schema, step, input_shape, verified_, before_, options);
    } else {
      const std::string why = loaded.error().what();
      // The load's advice is to raise its limit, which a joiner cannot do.
      const bool is_too_large = why.find(see_max_bytes) != std::string::npos;
      give_up("cannot join: the host's world " +
              (is_too_large ? "takes more than the limit of 1 GiB in memory"
                            : "does not load: " + why));
    }
    return true;
  }

  bool read_inputs(ByteReader& in) {
    const std::optional<InputsMessage> message = InputsMessage::read(in, before_.size());
    if (!message) return false;
    sends_left_ = std::min(sends_left_ + sends_per_message, most_sends);
    host_confirmed_ =
        std::max(host_confirmed_, std::min(message->tick, std::ranges::min(message->ends)));
    if (!game) return true;
    for (const InputsMessage::Range& range : message->ranges) {
      if (!game->take(range)) return false;
    }
    verified_ = std::max(verified_, std::min(message->verified, game->confirmed()));
    if (player != 0)
      host_end_ =
          std::max(host_end_, std::min(message->ends[player - 1], game->end_of(player - 1)));
    has_heard_inputs_ = true;
    if (message->tick < host_tick_) return true;
    host_tick_ = message->tick;
    host_lead_ = message->lead;
    return true;
  }

  /// How many ticks to run in this call, to keep level with the host.
  ///
  /// Each side measures its lead over the last tick that it heard from the other. Latency adds the
  /// same to both leads, so half their difference is the true one. That is corrected one tick at a
  /// time, and only in every sixth call, so that the last correction has had time to show.
  int ticks_due() {
    const auto lead = static_cast<double>(static_cast<std::int64_t>(game->tick() - host_tick_));
    if (lead < -2) return most_ticks_per_call;
    drift_ += ((lead - static_cast<double>(host_lead_)) / 2 - drift_) / 8;
    if (calls_ % 6 != 0) return 1;
    return drift_ > 1 ? 0 : drift_ < -1 ? 2 : 1;
  }

  void run_ticks(const SeatInput& input) {
    const bool plays = player != 0 && game->end_of(player - 1) >= seat_tick_;
    const bool is_behind = game->first_missing() > game->tick() + 4;
    for (int due = plays ? ticks_due() : is_behind ? most_ticks_per_call : 1; due > 0; --due) {
      while (plays && game->end_of(player - 1) <= game->tick() + options.input_delay)
        game->push(player - 1, input);
      if (!plays && game->tick() >= verified_ + most_states) return;
      // Nothing is predicted before the host has begun.
      try_tick(plays && game->end_of(0) > first_tick_ ? options.max_rollback : 0);
    }
  }

  void send_update() {
    std::string hashes = make_message(Message::hashes);
    while (hashes_sent_ < game->confirmed() && hashes.size() < 8000)
      put_fixed(hashes, game->hash_at(++hashes_sent_));
    if (hashes.size() > 1) send(hashes);
    if (!has_caught_up_ && has_heard_inputs_ && game->tick() + near_ticks >= host_confirmed_) {
      has_caught_up_ = true;
      if (!options.spectate) send(make_message(Message::ready));
    }
    if (player != 0) {
      host_end_ = std::max(host_end_, seat_tick_);
      unsent_[player - 1] = std::max(unsent_[player - 1], host_end_);
    }
    send_inputs(connection_, host_tick_, 0, unsent_, UINT64_MAX);
  }

  Result<void> play(const SeatInput& input) override {
    if (ended()) return {};
    if (const Outcome late = connection_ != 0 ? check_timeout(heard_, "the host") : Outcome())
      give_up(late->what);
    if (!game || !outcome_) return outcome_;
    const bool may_send = sends_left_ != 0;
    if (may_send) --sends_left_;
    if (mismatch_) {
      // The host closes when it has this peer's state.
      if (may_send) send_save(connection_, outgoing_);
      return {};
    }
    outcome_ = game->resimulate();
    if (outcome_) run_ticks(input);
    if (outcome_) outcome_ = game->resimulate();
    if (may_send) send_update();
    game->forget_before(verified_, std::min(verified_, hashes_sent_),
                        std::min(game->confirmed(), player != 0 ? host_end_ : UINT64_MAX));
    return outcome_;
  }

  ConnectionId connection_ = 0;
  std::uint32_t reconnects_ = 0;
  Timestamp heard_;
  std::uint32_t sends_left_ = most_sends;
  /// By seat: the input of the tick before the host's save. Empty until the welcome.
  std::vector<SeatInput> before_;
  std::uint64_t save_size_ = 0;
  IncomingSave incoming_;
  OutgoingSave outgoing_;
  std::optional<Mismatch> mismatch_;

  bool has_heard_inputs_ = false;
  bool has_caught_up_ = false;
  /// The tick from which this peer plays, and the first of its inputs that the host lacks.
  std::uint64_t seat_tick_ = 0;
  std::uint64_t host_end_ = 0;
  /// By seat, for `send_inputs`. Only this peer's own inputs are ever sent.
  std::vector<std::uint64_t> unsent_;

  /// As the host last reported them.
  std::uint64_t host_tick_ = 0;
  std::uint64_t host_confirmed_ = 0;
  std::int64_t host_lead_ = 0;
  /// How many ticks this peer is ahead of the host, smoothed.
  double drift_ = 0;
  /// The last tick whose hash was sent, and the last whose hash the host found to match.
  std::uint64_t hashes_sent_ = 0;
  std::uint64_t verified_ = 0;
};

}  // namespace

std::unique_ptr<RollbackCore> make_joiner(RollbackSetup setup) {
  return std::make_unique<RollbackJoiner>(std::move(setup));
}

}  // namespace inlay::detail
