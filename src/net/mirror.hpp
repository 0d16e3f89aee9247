// A client's copies of the server's entities. A remote handle is a wire handle: see WireHandles.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "core/internal/changes.hpp"
#include "net/protocol.hpp"

namespace inlay::detail {

/// What a state packet says beside its records.
struct StateHeader {
  std::uint64_t packet = 0;
  std::uint64_t tick = 0;
  /// The slot of the controlled entity, plus one.
  std::uint64_t controlled = 0;
  std::uint64_t last_input = 0;
  /// Whether the packet had that entity's record, and it was the newest.
  bool resets_controlled = false;
};

class Mirror {
 public:
  Mirror(World& world, const NegotiatedProtocol& protocol, std::uint32_t max_entities)
      : world_(world, "Client"), protocol_(protocol), max_entities_(max_entities) {}

  /// Applies a state packet, after its first byte. Empty if it makes no sense, and then nothing has
  /// changed.
  std::optional<StateHeader> apply(BitReader& in);

  /// Destroys the copies that other clients, which have ended, left in the world.
  void destroy_abandoned_copies();

  /// Leaves its copies to the next client that joins a server in this world, as destroying it does.
  void abandon() noexcept { lifetime_.reset(); }

  /// Whether the server shows the entity, and its copy has been made.
  [[nodiscard]] bool has(Entity wire) const noexcept;

  /// The copy of an entity that the server shows, or showed lately. Otherwise null.
  [[nodiscard]] Entity local(Entity wire) const noexcept;
  [[nodiscard]] Entity wire(Entity local) const noexcept;
  [[nodiscard]] Entity copy_with_id(std::uint64_t id) const noexcept;

  /// Between a copy that exists and its handle in the server's own world. Otherwise null.
  [[nodiscard]] Entity copy_of(Entity on_server) const noexcept;
  [[nodiscard]] Entity on_server(Entity local) const noexcept;

  /// Writes over a component's real numbers what they were at a tick of the server's.
  void smooth(std::size_t type, Entity local, double tick, void* value) const;

 private:
  /// A value, or a link, with the server's handles.
  struct ReceivedValue {
    std::size_t type = 0;
    /// Null for one that is absent, and for a parent.
    std::shared_ptr<Scratch> value;
    Entity target;
  };

  struct ParsedRecord {
    std::uint32_t id = 0;
    Record kind = Record::update;
    Entity wire;
    Entity on_server;
    Word types = 0;
    std::vector<ReceivedValue> values;
  };

  struct Sample {
    std::uint64_t tick = 0;
    std::vector<double> numbers;
  };

  struct Entry {
    /// Null while it is free.
    Entity wire;
    /// Records from up to this tick are about an earlier entity.
    std::uint64_t freed = 0;
    /// A despawn from before this tick is a repeat, and was overtaken by the present entity's
    /// spawn.
    std::uint64_t taken = 0;
  };

  struct Copy {
    Entity local;
    Entity on_server;
    /// An entity that leaves and comes back has two for a while.
    std::uint32_t entries = 0;
    /// When it lost the last.
    std::uint64_t left = 0;
    /// By type: the tick of the value that it has, and its recent values in order.
    std::vector<std::uint64_t> ticks;
    std::map<std::size_t, std::deque<Sample>> samples;
  };

  [[nodiscard]] World& world() const;
  bool parse(BitReader& in, std::vector<ParsedRecord>& records) const;
  bool parse_values(BitReader& in, ParsedRecord& record, Budget& budget) const;
  void spawn(const ParsedRecord& record, std::uint64_t tick, std::vector<Entity>& spawned);
  void despawn(Entry& entry, std::uint64_t tick);
  void destroy_copy(Entity copy);
  bool update(const ParsedRecord& record, std::uint64_t tick, bool is_new);
  void set_value(Entity entity, const Declaration& type, void* value, bool is_new);
  void set_links(Entity entity, const Declaration& type, std::span<const ReceivedValue> links);
  void set_parent_of(Entity entity, Entity new_parent);
  static void add_sample(std::deque<Sample>& samples, const Codec& codec, const void* value,
                         std::uint64_t tick);

  WorldRef world_;
  const NegotiatedProtocol& protocol_;
  std::uint32_t max_entities_;
  /// Each copy holds a weak reference to it.
  std::shared_ptr<const void> lifetime_ = std::make_shared<char>();
  std::vector<Entry> entries_;
  /// By the server's handle.
  std::unordered_map<Entity, Copy> copies_;
  std::unordered_map<Entity, Entity> wire_of_;
  /// For each copy whose two handles differ: that on the server, and the remote one.
  std::set<std::pair<Entity, Entity>> shifted_;
  /// Copies that have gone, and when. Late events can still name them.
  std::deque<std::pair<Entity, std::uint64_t>> departed_;
};

}  // namespace inlay::detail
