// Rollback sessions. Every peer simulates the whole game, and peers exchange only inputs. A peer
// does not wait for the others' inputs: it predicts them, and rolls back when it was wrong
// (lockstep.hpp). Peers form a star. The one in the middle is the host (rollback_host.cpp), and
// each of the others is a joiner (rollback_joiner.cpp), which either plays or only watches.
//
// A joiner goes through these steps:
// 1. It sends a hello. The host answers with a welcome, and a save of its latest confirmed state.
// 2. It loads the save, and runs the ticks that the others have played meanwhile.
// 3. If it wants to play, it says that it is ready, and the host gives it a seat from some tick on.
// 4. In each tick it sends its inputs and the hashes of its confirmed states, and the host relays
//    the other players' inputs.
//
// If a hash differs from the host's, the two exchange saves of that tick, each reports the first
// field that differs, and the host drops the joiner.
#pragma once

#include "net/lockstep.hpp"

namespace inlay::detail {

/// The most that a world may take as a compressed save, and in memory, to be sent to a peer.
inline constexpr std::uint64_t largest_sent_save = std::uint64_t{64} << 20;
inline constexpr std::uint64_t largest_sent_world = std::uint64_t{1} << 30;

/// The most states that a peer keeps for hashes that have yet to be compared.
inline constexpr std::uint64_t most_states = 600;

/// Why the host closes a connection after the last tick.
inline constexpr const char* game_over = "the game has ended";

/// A save that is being sent, a few fragments in each tick.
struct OutgoingSave {
  /// Null once it has all been sent. One that is too large is sent as an empty one.
  std::shared_ptr<const std::string> bytes;
  std::size_t sent = 0;
};

/// A save that is being received.
struct IncomingSave {
  /// Appends a `save_fragment`, after its first byte. Returns false if it is malformed, or if the
  /// save would be too large.
  bool take(ByteReader& in);

  std::string bytes;
  bool is_whole = false;
};

/// A desync that has yet to be reported.
struct Mismatch {
  /// The first tick whose hashes differ.
  std::uint64_t first_tick = 0;
  /// The tick whose states are compared: that one, or a later one if the host had freed its state.
  std::uint64_t tick = 0;
  /// This peer's.
  Snapshot state;
};

/// What a session was made with.
struct RollbackSetup {
  WorldRef world;
  const Schema& schema;
  Step step;
  const Shape& input_shape;
  std::unique_ptr<Transport> transport;
  RollbackOptions options;
};

/// The common part of a host and a joiner. `advance` gives each transport event to `handle`, and
/// then calls `play`.
class RollbackCore : public RollbackSetup {
 public:
  explicit RollbackCore(RollbackSetup setup);
  virtual ~RollbackCore() { transport->flush(); }

  Result<void> advance(const void* input);
  Result<void> leave();

  [[nodiscard]] virtual bool started() const noexcept = 0;
  [[nodiscard]] virtual bool ended() const noexcept = 0;
  [[nodiscard]] virtual JoinProgress join_progress() const noexcept = 0;
  [[nodiscard]] virtual ConnectionStats stats(PeerId player) const = 0;

  /// Empty until a joiner has loaded the host's world.
  std::optional<Lockstep> game;
  /// This peer's seat plus one, or zero while it has none.
  PeerId player = 0;
  std::optional<Desync> desync;

 protected:
  virtual void handle(const TransportEvent& event) = 0;
  /// Runs the ticks that are due, and sends this call's messages.
  virtual Result<void> play(const SeatInput& input) = 0;
  virtual void close_all() = 0;

  /// Runs a tick, unless the game is over or that would predict more than `max_predicted` ticks.
  void try_tick(std::uint32_t max_predicted);

  [[nodiscard]] Timestamp now() const { return {calls_, transport->clock_seconds()}; }
  /// Fails, in the name of `who`, if more than `timeout_ticks` have passed since `heard`.
  [[nodiscard]] Outcome check_timeout(const Timestamp& heard, const std::string& who) const;
  /// Why the transport ended a connection. For a timeout, it says which limit to raise.
  [[nodiscard]] static std::string loss_reason(const TransportEvent& event);

  /// Polls the transport during a long save or load, so that no connection times out. The events
  /// wait in a queue for `advance`.
  void keep_alive();

  [[nodiscard]] std::shared_ptr<const std::string> save_of(const Snapshot& state);

  /// Sends the next few fragments, if the connection has room for them.
  void send_save(ConnectionId connection, OutgoingSave& save) const;

  /// Sends an InputsMessage to a peer that was last heard at `peer_tick`. For each seat it has the
  /// inputs from the tick in `from` on, unless that tick has reached `until`. The latest inputs go
  /// unreliably, and so again in each call until they are acked. A backlog that one datagram cannot
  /// hold goes reliably, and `from` moves past it.
  void send_inputs(ConnectionId connection, std::uint64_t peer_tick, std::uint64_t verified,
                   std::span<std::uint64_t> from, std::uint64_t until) const;

  /// Compares this peer's state with the other's, saves both, and describes the first difference.
  Error report_desync(const Mismatch& mismatch, std::string_view other_save,
                      const std::string& joiner_name, bool is_host);

  Handshake handshake_;
  /// How many times `advance` has been called.
  std::uint64_t calls_ = 0;
  /// The ticks at which the game begins and ends.
  std::uint64_t first_tick_ = 0;
  std::uint64_t last_tick_ = UINT64_MAX;
  /// Once the session has failed, `advance` keeps returning this.
  Result<void> outcome_;

 private:
  /// The events that `keep_alive` has polled.
  std::deque<TransportEvent> polled_;
};

std::unique_ptr<RollbackCore> make_host(RollbackSetup setup);
std::unique_ptr<RollbackCore> make_joiner(RollbackSetup setup);

}  // namespace inlay::detail
