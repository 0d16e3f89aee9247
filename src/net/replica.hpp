// What a server knows of one client's copy of the world.
//
// Each visible entity has a small number, its slot. A value is sent whole when it differs from what
// was last sent, and again if that packet is not acknowledged in time. So packets do not depend on
// each other, and may arrive in any order.
#pragma once

#include <inlay/net/server.hpp>

#include <deque>
#include <queue>
#include <unordered_map>

#include "net/value_cache.hpp"

namespace inlay::detail {

class Replica {
 public:
  explicit Replica(const Agreement& agreement) noexcept
      : agreement_(agreement), types_(agreement.components.size()) {}

  /// Takes what the client may see in this tick.
  void look(std::uint64_t tick, const Storage& storage, ValueCache& cache,
            std::span<const ShownEntity> view, Entity controlled);

  /// Whether the client may see the entity, or could until lately.
  [[nodiscard]] bool knows(Entity entity) const;

  /// Calls `send(packet)` for the most urgent changes that fit in `budget` bytes, at least once.
  /// `last_input` is the number of the client's input that the world has last taken.
  void write(std::size_t budget, std::uint64_t last_input,
             const Function<void(std::string_view)>& send);

  /// Reads which packets have arrived. False if that makes no sense.
  bool take_receipt(BitReader& in);

  /// After a new connection, to which nothing that was on its way will come.
  void lose_all();

 private:
  static constexpr std::uint32_t no_slot = UINT32_MAX;

  enum class Stage : unsigned char { free, unsent, spawning, known, leaving };

  struct Slot {
    Entity entity;
    Stage stage = Stage::free;
    /// Something has to be sent, whatever has changed.
    bool urgent = false;
    /// The last tick in which it was visible, and in which all its changes had been sent.
    std::uint64_t seen = 0;
    std::uint64_t settled = 0;
    /// The first packet that could be about this entity, or about its leaving.
    std::uint64_t since_packet = 0;
    float priority = 0;
    /// Rises while it waits.
    float claim = 0;
    const CachedEntity* cached = nullptr;
  };

  struct Sent {
    std::uint64_t version = 0;
    std::uint64_t packet = 0;
  };

  struct Change {
    std::uint32_t slot = 0;
    Record kind = Record::update;
    Word types = 0;
  };

  struct Packet {
    std::uint64_t tick = 0;
    bool reliable = false;
    bool acknowledged = false;
    std::vector<Change> changes;
  };

  void show(Entity entity, float priority, ValueCache& cache, std::uint32_t& number);
  [[nodiscard]] const Slot* visible_slot(Entity entity) const;
  [[nodiscard]] std::uint64_t wanted_version(const CachedValue& value) const;
  std::optional<Change> change_of(std::uint32_t number);
  void choose(std::size_t budget);
  void write_values(const Change& change, BitWriter& out) const;
  void write_packet(std::span<const Change>& rest, std::uint64_t last_input,
                    const Function<void(std::string_view)>& send);
  void note_sent(const Change& change, std::uint64_t packet);
  void acknowledge(std::uint64_t number);
  void lose(std::uint64_t number);
  [[nodiscard]] std::uint64_t next_packet() const noexcept {
    return first_packet_ + packets_.size();
  }

  const Agreement& agreement_;
  std::size_t types_;
  std::uint64_t tick_ = 0;

  std::vector<Slot> slots_;
  /// By slot, and then by type.
  std::vector<Sent> sent_;
  /// The entity's latest slot.
  std::unordered_map<Entity, std::uint32_t> slot_of_;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> free_slots_;
  std::uint32_t controlled_ = no_slot;
  std::vector<std::uint32_t> last_view_;

  std::deque<Packet> packets_;
  std::uint64_t first_packet_ = 1;
  /// Those before it have been acknowledged, or given up.
  std::uint64_t first_awaited_ = 1;
  /// In ticks.
  double round_trip_ = 10;

  std::vector<Change> changes_;
  BitWriter packet_;
  BitWriter record_;
};

}  // namespace inlay::detail
