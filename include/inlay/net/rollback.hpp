#pragma once

#include <inlay/history/recorder.hpp>
#include <inlay/history/sync_test.hpp>
#include <inlay/net/transport.hpp>
#include <inlay/schedule/peers.hpp>

namespace inlay {

/// Times are in ticks. Those marked "host" are taken from the host's options.
struct RollbackOptions {
  /// Peers whose names differ do not connect, so put the game's version in it.
  std::string name = {};
  /// Host: how many players the game waits for before its first tick, and how many may play, up
  /// to 8.
  std::uint32_t start_players = 2;
  std::uint32_t max_players = 8;
  /// Host: how many more may watch.
  std::uint32_t max_spectators = 8;
  /// Whether this peer joins only to watch.
  bool spectate = false;
  /// How long this peer's input waits before it counts, up to 30. More means fewer rollbacks.
  std::uint32_t input_delay = 2;
  /// How far this peer runs on predicted inputs before it waits, up to 120.
  std::uint32_t max_rollback = 20;
  /// How long a peer whose connection lasts may stay silent, or hold the others up, before it is
  /// dropped. At most 60 ticks count in a second of Transport::clock_seconds, so the default is at
  /// least 15 seconds at any tick rate. The transport's own timeout applies as well.
  std::uint32_t timeout_ticks = 900;
  /// If it is not zero, the game ends after this many ticks from the host's first.
  std::uint64_t ticks = 0;
  /// Where both states are saved after a desync. Empty means nowhere.
  std::filesystem::path desync_folder = ".";
  /// If it is not empty, the confirmed ticks are recorded there.
  std::filesystem::path record = {};
  RecordOptions record_options = {};
  /// Is told, in a sentence, of each peer that comes or goes, and why.
  std::function<void(std::string_view)> log = {};
  /// Host: how far a joiner or a spectator may fall behind before it is dropped. The host keeps the
  /// inputs of those ticks for it.
  std::uint32_t max_lag_ticks = 262'144;
};

/// How far a joiner has come. It receives the host's world, and then runs the ticks that the others
/// have played meanwhile.
struct JoinProgress {
  /// Of the world as a compressed save. Both are zero until the host has answered.
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_total = 0;
  std::uint64_t ticks_behind = 0;
  /// Whether it has the world and has caught up. It stays true.
  bool done = false;
};

namespace detail {

class RollbackCore;

/// All of a RollbackSession that does not depend on its input's type.
class RollbackBase {
 public:
  /// `other` may only be assigned to or destroyed.
  RollbackBase(RollbackBase&& other) noexcept;
  RollbackBase& operator=(RollbackBase&& other) noexcept;
  /// Leaves the session. If this is the host, that ends it for all.
  ~RollbackBase();

  /// This peer's number. The host is 1. Zero for a spectator, and until the host has let it in.
  [[nodiscard]] PeerId peer() const noexcept;

  /// Whether the world holds the game, and that has begun.
  [[nodiscard]] bool started() const noexcept;

  /// For a progress bar. The host's is always done.
  [[nodiscard]] JoinProgress join_progress() const noexcept;

  /// Whether the last of `RollbackOptions::ticks` has run, and the hashes agree up to it.
  [[nodiscard]] bool ended() const noexcept;

  /// The Time::tick that the world is at, and the latest that depends on no predicted input.
  [[nodiscard]] std::uint64_t tick() const noexcept;
  [[nodiscard]] std::uint64_t confirmed_tick() const noexcept;

  /// How many ticks have been run again, in all.
  [[nodiscard]] std::uint64_t ticks_rerun() const noexcept;

  /// The latest. `left` is the host's state, and no system is named. For a peer that was far
  /// behind, the states may be of a later tick than the first bad one.
  [[nodiscard]] const std::optional<Desync>& desync() const noexcept;

  /// Of the connection to a player. A peer that is not the host has only its connection to the
  /// host.
  [[nodiscard]] ConnectionStats stats(PeerId player = 1) const;

  /// Takes the world back to the confirmed tick, ends the recording there, and leaves the session.
  Result<void> leave();

 protected:
  RollbackBase(bool hosts, World& world, const Schema& schema, Step step, const TypeInfo& input,
               std::unique_ptr<Transport> transport, RollbackOptions options);
  Result<void> advance(const void* input);

 private:
  std::unique_ptr<RollbackCore> core_;
};

}  // namespace detail

/// Peers that each run the whole game, and exchange only inputs, by way of the host.
///
///     const inlay::Step step = [&](inlay::World& running) { schedule.run(running, dt); };
///     using Session = inlay::RollbackSession<Stick>;
///     Session session = Session::join(world, schema, step, *inlay::connect_udp({.port = 7777}));
///     while (!session.ended()) {
///       session.advance(read_stick()).value();
///       if (session.started()) draw(world);
///     }
///
/// Before each tick the world is sent one `Input` event for each player, with the player as its
/// sender, and PeerJoined and PeerLeft. An input that has not arrived is predicted to be that
/// player's last, and the ticks since are run again if it was not. `Input` is in the schema, and
/// takes at most 128 bytes in a save. Nothing else may change the world. The schema must outlive
/// the session.
template <class Input>
class RollbackSession : public detail::RollbackBase {
 public:
  /// The game starts from the world as it is. Throws on options that make no sense.
  static RollbackSession host(World& world, const Schema& schema, Step step,
                              std::unique_ptr<Transport> transport, RollbackOptions options = {}) {
    return {true, world, schema, std::move(step), std::move(transport), std::move(options)};
  }

  /// The world's contents are replaced with the host's, at any point of the game. The others play
  /// on while the world is on its way: see `join_progress`.
  static RollbackSession join(World& world, const Schema& schema, Step step,
                              std::unique_ptr<Transport> transport, RollbackOptions options = {}) {
    return {false, world, schema, std::move(step), std::move(transport), std::move(options)};
  }

  /// Call it at the game's tick rate, with this player's input. It mostly runs one tick, but none
  /// or several to keep pace with the others.
  ///
  /// It fails if the host refuses this peer or is gone, or on a desync. The error then names the
  /// first bad tick, entity and field, and the two saves. The host drops that peer, and may go on.
  Result<void> advance(const Input& input = {}) { return RollbackBase::advance(&input); }

 private:
  RollbackSession(bool hosts, World& world, const Schema& schema, Step step,
                  std::unique_ptr<Transport> transport, RollbackOptions options)
      : RollbackBase(hosts, world, schema, std::move(step), detail::type_info<Input>,
                     std::move(transport), std::move(options)) {}
};

}  // namespace inlay
