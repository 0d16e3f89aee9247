// What the host of a rollback session and its guests share.
#pragma once

#include "net/lockstep.hpp"

namespace inlay::detail {

/// The most that a world may take as a compressed save, and in memory, to be sent to a peer.
inline constexpr std::uint64_t largest_sent_save = std::uint64_t{64} << 20;
inline constexpr std::uint64_t largest_sent_world = std::uint64_t{1} << 30;

/// The most states that a peer keeps for hashes that have yet to be compared.
inline constexpr std::uint64_t most_states = 600;

inline constexpr std::string_view game_over = "the game has ended";

/// A save on its way out, a few pieces in each tick.
class SaveSender {
 public:
  /// One that is too large is sent as an empty one.
  void start(std::shared_ptr<const std::string> save) { save_ = std::move(save), sent_ = 0; }
  void send_some(Transport& transport, ConnectionId connection);
  [[nodiscard]] bool is_done() const noexcept { return !save_; }

 private:
  std::shared_ptr<const std::string> save_;
  std::size_t sent_ = 0;
};

/// A save on its way in.
struct SaveReceiver {
  /// Takes a `save_fragment` after its first byte. False if the save would be too large.
  bool take(ByteReader& in);

  std::string bytes;
  bool is_whole = false;
};

/// A desync that is yet to be reported.
struct Mismatch {
  /// The first state whose hashes differ.
  std::uint64_t first_tick = 0;
  /// The state that is compared: that one, or a later one if the host had forgotten it.
  std::uint64_t tick = 0;
  Snapshot state;
};

struct RollbackSetup {
  World& world;
  const Schema& schema;
  Step step;
  const TypeInfo& input;
  std::unique_ptr<Transport> transport;
  RollbackOptions options;
};

class RollbackCore {
 public:
  explicit RollbackCore(RollbackSetup setup);
  RollbackCore(const RollbackCore&) = delete;
  RollbackCore& operator=(const RollbackCore&) = delete;
  virtual ~RollbackCore() = default;

  Result<void> advance(const void* input);
  Result<void> leave();

  [[nodiscard]] virtual bool started() const noexcept = 0;
  [[nodiscard]] virtual bool ended() const noexcept = 0;
  [[nodiscard]] virtual JoinProgress join_progress() const noexcept = 0;
  [[nodiscard]] virtual ConnectionStats stats(PeerId player) const = 0;

  /// Empty until a guest has the host's world.
  std::optional<Lockstep> game;
  PeerId player = 0;
  std::optional<Desync> desync;

 protected:
  virtual void handle(const TransportEvent& event) = 0;
  /// Runs what ticks are due, and sends what there is to say.
  virtual Result<void> play(const SeatInput& input) = 0;
  virtual void close_all() = 0;

  [[nodiscard]] World& world() const;
  void log(const std::string& sentence) const;

  /// Whether one more tick may be run.
  [[nodiscard]] bool may_run(bool guessing) const noexcept;

  [[nodiscard]] Timestamp now() const { return {calls_, transport_->clock_seconds()}; }
  [[nodiscard]] bool has_timed_out(const Timestamp& heard) const;

  /// Each names the limit that ended a connection.
  [[nodiscard]] std::string timeout_reason() const;
  [[nodiscard]] static std::string loss_reason(const TransportEvent& event);

  /// Polls the transport during a long save or load, so that no connection times out. The events
  /// wait for `advance`.
  void keep_alive();

  [[nodiscard]] std::shared_ptr<const std::string> save_of(const Snapshot& state);

  /// Sends the head, and each seat's entries from its tick in `from` on, unless that is past
  /// `until`. The latest go unreliably, and so again in each call. A backlog that one datagram
  /// cannot hold goes reliably, and `from` moves past it.
  void send_inputs(ConnectionId connection, const InputsMessage& header,
                   std::span<std::uint64_t> from, std::uint64_t until) const;

  /// Compares this peer's state with the other's, saves both, and says what it found.
  Error report_desync(const Mismatch& mismatch, std::string_view other_save,
                      const std::string& joiner_name, bool is_host);

  WorldRef world_;
  const Schema& schema_;
  Step step_;
  const Shape& input_;
  std::unique_ptr<Transport> transport_;
  RollbackOptions options_;
  Handshake handshake_;
  /// How many times `advance` has been called.
  std::uint64_t calls_ = 0;
  std::uint64_t last_tick_ = UINT64_MAX;
  /// Once it has failed, it stays so.
  Result<void> outcome_;

 private:
  std::optional<TransportEvent> take_event();

  /// What `keep_alive` has polled.
  std::deque<TransportEvent> polled_;
};

std::unique_ptr<RollbackCore> make_host(RollbackSetup setup);
std::unique_ptr<RollbackCore> make_joiner(RollbackSetup setup);

}  // namespace inlay::detail
