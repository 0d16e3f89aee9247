// What a server knows of one client's copy of the world.
//
// Each visible entity has a small number, its slot. A value is sent whole when it differs from what
// was last sent, and again if that packet is not acknowledged in time. So packets do not depend on
// each other, and may arrive in any order. A record too large for a datagram goes in a reliable
// stream instead.
//
// Slots that may have something to send wait in queues, so writing costs what is sent, however many
// entities the client has or still lacks.
#pragma once

#include <inlay/net/server.hpp>

#include <deque>
#include <queue>
#include <set>
#include <unordered_map>

#include "net/stream.hpp"
#include "net/value_cache.hpp"
#include "net/wire_handles.hpp"

namespace inlay::detail {

class Replica {
 public:
  /// The client is never told of a slot from `max_entities` on.
  Replica(const NegotiatedProtocol& protocol, ValueCache& cache, const WireHandles& handles,
          std::uint32_t max_entities) noexcept
      : protocol_(protocol),
        cache_(cache),
        handles_(handles),
        types_(protocol.components.size()),
        max_entities_(max_entities) {}

  /// Takes what the client may see in this tick.
  void update_view(std::uint64_t tick, const World& world, std::span<const ShownEntity> view,
                   Entity controlled);

  /// The same for a client that sees every entity, after ValueCache::refresh. If the tick before
  /// did so too, it costs only what has changed.
  void update_full_view(std::uint64_t tick, Entity controlled);

  [[nodiscard]] std::size_t visible() const noexcept { return visible_; }
  [[nodiscard]] std::uint32_t max_entities() const noexcept { return max_entities_; }

  /// Each translates the handle of an entity that the client may see, or could in the tick before,
  /// and gives null for any other.
  [[nodiscard]] Entity to_client(Entity entity) const;
  [[nodiscard]] Entity from_client(Entity wire) const;

  /// Whether the client may see the entity, and is not yet known to have it.
  [[nodiscard]] bool is_spawning(Entity entity) const;

  /// Sends such an entity ahead of the others, since an event waits for it.
  void expedite(Entity entity);

  /// Sends the most urgent changes that fit in `budget` bytes, in at least one packet, and returns
  /// how many bytes to charge for them. `last_input` is the number of the client's input that the
  /// world has last taken.
  std::size_t write(std::size_t budget, std::uint64_t last_input, Transport& transport,
                    ConnectionId connection);

  /// Reads which packets have arrived. False if that makes no sense.
  bool read_ack(BitReader& in);

  /// After a new connection, to which nothing that was on its way will come.
  void restart();

 private:
  static constexpr std::uint32_t no_id = UINT32_MAX;

  enum class Status : unsigned char { free, unsent, spawning, spawned, despawning };

  /// Slots in the order that they came, each at most once.
  class IdQueue {
   public:
    void push(std::uint32_t id) {
      if (id >= is_queued_.size()) is_queued_.resize(id + std::size_t{1});
      if (std::exchange(is_queued_[id], 1) == 0) ids.push_back(id);
    }
    /// Call it for each that is taken out of `ids`.
    void release(std::uint32_t id) noexcept { is_queued_[id] = 0; }
    void pop(std::size_t count) noexcept {
      for (; count > 0; --count, ids.pop_front()) release(ids.front());
    }

    std::deque<std::uint32_t> ids;

   private:
    std::vector<unsigned char> is_queued_;
  };

  struct Entry {
    Entity entity;
    Entity wire;
    Status status = Status::free;
    /// Something has to be sent, whatever has changed.
    bool urgent = false;
    /// An event waits for it.
    bool expedited = false;
    /// The last tick in which a view listed it, and in which all its changes had been sent.
    std::uint64_t seen = 0;
    std::uint64_t synced = 0;
    /// The first packet that could be about this entity, or about its leaving.
    std::uint64_t since_packet = 0;
    float priority = 0;
    /// Rises while it waits.
    float accumulated_priority = 0;
    const CachedEntity* cached = nullptr;
  };

  struct Sent {
    std::uint64_t version = 0;
    std::uint64_t packet = 0;
  };

  struct Change {
    std::uint32_t id = 0;
    Record kind = Record::update;
    Word types = 0;
  };

  struct Packet {
    std::uint64_t tick = 0;
    bool acknowledged = false;
    std::vector<Change> changes;
  };

  /// A packet in the reliable stream, which has one record.
  struct LargePacket {
    std::uint64_t last_fragment = 0;
    std::uint64_t number = 0;
    Change change;
  };

  void show(Entity entity, float priority, std::uint32_t& id);
  void hide(std::uint32_t id);
  void hide_unseen();
  void hide_replaced();
  void finish_view(Entity controlled);
  std::uint32_t add_entry(Entity entity);
  void free_entry(std::uint32_t id);
  void enqueue(std::uint32_t id);
  void enqueue_referrers(Entity entity);
  [[nodiscard]] std::uint32_t visible_id(Entity entity) const;
  [[nodiscard]] std::uint64_t wanted_version(const CachedValue& value) const;
  std::optional<Change> change_of(std::uint32_t id);
  [[nodiscard]] std::size_t bits_of(const Change& change) const;
  std::size_t choose_from(const IdQueue& queue, std::size_t budget, std::size_t& bits);
  void sort_by_priority();
  void choose(std::size_t budget);
  void write_values(const Change& change, BitWriter& out) const;
  std::size_t write_packet(std::span<const Change> changes, std::uint64_t last_input);
  void note_sent(const Change& change, std::uint64_t packet);
  void note_arrived(const Change& change, std::uint64_t packet);
  void acknowledge(std::uint64_t number);
  void mark_lost(std::uint64_t number);
  [[nodiscard]] std::uint64_t next_packet() const noexcept {
    return first_packet_ + packets_.size();
  }

  const NegotiatedProtocol& protocol_;
  ValueCache& cache_;
  const WireHandles& handles_;
  std::uint64_t handles_version_ = 0;
  std::size_t types_;
  std::uint32_t max_entities_;
  std::uint64_t tick_ = 0;
  /// Whether the last look was `update_full_view`, and it finished.
  bool sees_all_ = false;

  std::vector<Entry> entries_;
  /// By slot, and then by type.
  std::vector<Sent> sent_;
  /// The entity's latest slot.
  std::unordered_map<Entity, std::uint32_t> id_of_;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> free_ids_;
  std::uint32_t controlled_ = no_id;
  std::vector<std::uint32_t> last_view_;
  std::size_t visible_ = 0;
  /// The wire handles of the entities that left the view in this tick, sorted.
  std::vector<Entity> just_left_;
  /// The slots in use from `max_entities_` on. Their entities wait for the client to acknowledge
  /// that others have left, and then move to those slots.
  std::set<std::uint32_t> overflow_;

  /// Despawns and expedited entities, and then the rest.
  IdQueue first_;
  IdQueue waiting_;

  std::deque<Packet> packets_;
  std::uint64_t first_packet_ = 1;
  /// Those before it have been acknowledged, or given up.
  std::uint64_t first_awaited_ = 1;
  /// In ticks.
  double round_trip_ = 10;
  Outbox large_{Message::large_state, 1 << 20};
  std::deque<LargePacket> large_packets_;

  std::vector<Change> changes_;
  BitWriter packet_;
  BitWriter record_;
};

}  // namespace inlay::detail
