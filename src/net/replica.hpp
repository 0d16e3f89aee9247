// The server's model of one client's copy of the world, which decides what that client is sent. The
// client's end is the Mirror (mirror.hpp).
//
// Each entity that the client may see has an Entry, whose index is the network id that stands for
// the entity in packets. For each replicated type, the replica remembers which version of the value
// it last sent, and in which packet. In each tick:
// 1. `update_view` adds entries for the entities that came into view, starts despawning those that
//    left it, and queues the entries whose values may have changed.
// 2. `write` takes entries from the queues until the byte budget is spent, and sends a record for
//    each with the values whose versions differ.
// 3. `read_ack` learns which packets arrived. A packet that is not acked in time counts as lost,
//    and its entries are queued again.
//
// A record holds whole values, never deltas, and a lost value is replaced by the latest one. So
// packets do not depend on each other, and may arrive in any order. A record too large for a
// datagram goes in a reliable stream instead. Because of the queues, `write` costs what it sends,
// however many entities the client has or still lacks. The packets also carry resources
// (resources.hpp).
#pragma once

#include <inlay/net/server.hpp>

#include <queue>

#include "net/resources.hpp"

namespace inlay::detail {

class Replica {
 public:
  /// The client is never sent an id of `limit` or more.
  Replica(PeerId peer, ValueCache& cache, const ResourceCache& resources, std::uint32_t limit)
      : protocol(cache.protocol),
        max_entities(limit),
        peer_(peer),
        cache_(cache),
        resources_(resources, protocol.resources.size()) {}

  /// Sets what the client may see in this tick.
  void update_view(std::uint64_t tick, const World& world, std::span<const ShownEntity> view,
                   Entity controlled);

  /// The same for a client that sees every entity, after ValueCache::refresh. If it did in the tick
  /// before too, this costs only what has changed.
  void update_full_view(std::uint64_t tick, Entity controlled);

  [[nodiscard]] std::size_t visible() const noexcept { return visible_; }

  /// Between the server's handles and wire handles. Each gives null unless the client may see the
  /// entity, or could in the tick before.
  [[nodiscard]] Entity to_client(Entity entity) const;
  [[nodiscard]] Entity from_client(Entity wire) const;

  /// The handle to write in a value. Null unless the client may see the entity now.
  [[nodiscard]] Entity wire_if_visible(Entity entity) const { return visible_entry(entity).wire; }

  /// The version of a value as this client should have it. A handle to a hidden entity is sent as
  /// null, so the version also covers the status of each handle's entity. The value is then sent
  /// again when such an entity comes into view, and once more when the client acks its spawn. So
  /// the client never has to remember a handle that it could not map.
  [[nodiscard]] std::uint64_t wanted_version(const CachedValue& value) const;

  /// Rises whenever such a status changes.
  [[nodiscard]] std::uint64_t view_version() const noexcept { return view_version_; }

  /// Whether the client may see the entity, and has not acked its spawn.
  [[nodiscard]] bool is_spawning(Entity entity) const;

  /// Sends such an entity ahead of the others, since an event waits for it.
  void expedite(Entity entity);

  /// Sends the most urgent changes that fit in `budget` bytes, in at least one packet, and returns
  /// how many bytes to charge for them. `last_input` is the number of the client's input that the
  /// world has last taken.
  std::size_t write(std::size_t budget, std::uint64_t last_input, Transport& transport,
                    ConnectionId connection);

  /// Reads which state packets have arrived. Returns false if the ack is malformed.
  bool read_ack(BitReader& in);

  /// After a reconnection: treats every packet in flight as lost.
  void restart();

  const NegotiatedProtocol& protocol;
  const std::uint32_t max_entities;

 private:
  static constexpr std::uint32_t no_id = UINT32_MAX;

  /// An entry goes through these in order. It is `spawning` from its first record until the client
  /// acks one, and its id is free again only once the client has acked the despawn.
  enum class Status : unsigned char { free, unsent, spawning, spawned, despawning };

  /// A first-in, first-out queue that holds each id at most once.
  class IdQueue {
   public:
    void push(std::uint32_t id) {
      if (id >= is_queued_.size()) is_queued_.resize(id + std::size_t{1});
      if (std::exchange(is_queued_[id], 1) == 0) ids.push_back(id);
    }
    /// Call it for each id that is erased from `ids` directly.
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
    /// Its versions must be compared even if the entity has not changed: it is new or despawning,
    /// or one of its records was lost.
    bool urgent = false;
    /// An event waits for it.
    bool expedited = false;
    /// The last tick in which a view listed it, and the last in which it had nothing left to send.
    std::uint64_t seen = 0;
    std::uint64_t synced = 0;
    /// Earlier packets were about another entity with this id, or came before the despawn.
    std::uint64_t since_packet = 0;
    float priority = 0;
    /// Rises by `priority` in each tick that the entry waits, so that every entry is sent in the
    /// end.
    float accumulated_priority = 0;
    const CachedEntity* cached = nullptr;
  };

  /// What was last sent of one value. A `packet` of zero means nothing.
  struct Sent {
    std::uint64_t version = 0;
    std::uint64_t packet = 0;
  };

  /// One record of a packet. `types` has a bit for each type that it carries.
  struct Change {
    std::uint32_t id = 0;
    Record kind = Record::update;
    Word types = 0;
  };

  /// A packet that was sent, kept until it is acked or too old to be.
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
  void begin_view();
  void finish_view(Entity controlled);
  std::uint32_t add_entry(Entity entity);
  void free_entry(std::uint32_t id);
  void enqueue(std::uint32_t id);
  void enqueue_referrers(Entity entity);
  [[nodiscard]] std::uint32_t visible_id(Entity entity) const;
  /// A free entry if the client may not see the entity.
  [[nodiscard]] const Entry& visible_entry(Entity entity) const;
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

  PeerId peer_;
  ValueCache& cache_;
  ResourceSender resources_;
  std::uint64_t handles_version_ = 0;
  std::uint64_t view_version_ = 0;
  std::size_t types_ = protocol.components.size();
  std::uint64_t tick_ = 0;
  /// Whether the last update was `update_full_view`, and it finished.
  bool sees_all_ = false;

  /// By network id.
  std::vector<Entry> entries_;
  /// By id, and then by type.
  std::vector<Sent> sent_;
  /// Each entity's latest id. One that leaves the view and returns has two for a while.
  std::unordered_map<Entity, std::uint32_t> id_of_;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> free_ids_;
  std::uint32_t controlled_ = no_id;
  /// The id at each position of the last view. Views change little, so this saves most lookups.
  std::vector<std::uint32_t> last_view_;
  std::size_t visible_ = 0;
  /// The wire handles of the entities that left the view in this tick, sorted.
  std::vector<Entity> just_left_;
  /// The ids in use from `max_entities` on. Their entities wait until the client acks the despawn
  /// of others, and then take over those ids.
  std::set<std::uint32_t> overflow_;

  /// Despawns and expedited entities go in `first_`, and the rest in `waiting_`.
  IdQueue first_;
  IdQueue waiting_;

  /// From number `first_packet_` on.
  std::deque<Packet> packets_;
  std::uint64_t first_packet_ = 1;
  /// Each packet before this one has been acked, or counted as lost.
  std::uint64_t first_awaited_ = 1;
  /// In ticks.
  double round_trip_ = 10;
  StreamOutbox large_{Message::large_state, 1 << 20};
  std::deque<LargePacket> large_packets_;

  /// Buffers that `write` reuses.
  std::vector<Change> changes_;
  BitWriter packet_;
  BitWriter record_;
};

}  // namespace inlay::detail
