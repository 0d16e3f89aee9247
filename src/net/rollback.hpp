// What the host of a rollback session and its guests share.
#pragma once

#include "net/lockstep.hpp"

namespace inlay::detail {

/// The most that a world may take as a compressed save, and in memory, to be sent to a peer.
inline constexpr std::uint64_t largest_sent_save = std::uint64_t{64} << 20;
inline constexpr std::uint64_t largest_sent_world = std::uint64_t{1} << 30;

inline constexpr std::string_view game_over = "the game has ended";

/// A save on its way out, a few pieces in each tick.
class SaveSender {
 public:
  void start(std::string save) { rest_ = std::move(save), sent_ = 0; }
  void send_some(Transport& transport, ConnectionId connection);
  [[nodiscard]] bool is_done() const noexcept { return rest_.empty(); }

 private:
  std::string rest_;
  std::size_t sent_ = 0;
};

/// A save on its way in.
struct SaveReceiver {
  /// Takes a `save_piece` after its first byte. False if the save would be too large.
  bool take(ByteReader& in);

  std::string bytes;
  bool is_whole = false;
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
  [[nodiscard]] virtual ConnectionStats stats(PeerId player) const = 0;

  /// Empty until a guest has the host's world.
  std::optional<Lockstep> game;
  PeerId player = 0;
  std::optional<Desync> desync;

 protected:
  virtual void handle(const TransportEvent& event) = 0;
  /// Runs what ticks are due, and sends what there is to say.
  virtual Result<void> play(const Entry& input) = 0;
  virtual void close_all() = 0;

  [[nodiscard]] World& world() const;
  void log(const std::string& sentence) const;

  /// Whether one more tick may be run.
  [[nodiscard]] bool may_run(bool guessing) const noexcept;

  /// Sends the head, and each seat's entries from its tick in `from` on. UINT64_MAX leaves one out.
  void send_inputs(ConnectionId connection, const InputsMessage& head,
                   std::span<const std::uint64_t> from) const;

  /// Compares this peer's state at a tick with the other's, saves both, and says what it found.
  Error report_desync(std::uint64_t tick, std::string_view other_save,
                      const std::string& guest_name, bool is_host);

  StorageRef storage_;
  const Schema& schema_;
  Step step_;
  const Shape& input_;
  std::unique_ptr<Transport> transport_;
  RollbackOptions options_;
  Terms terms_;
  /// How many times `advance` has been called.
  std::uint64_t calls_ = 0;
  std::uint64_t last_tick_ = UINT64_MAX;
  /// Once it has failed, it stays so.
  Result<void> outcome_;
};

std::unique_ptr<RollbackCore> make_host(RollbackSetup setup);
std::unique_ptr<RollbackCore> make_guest(RollbackSetup setup);

}  // namespace inlay::detail
