// A client's copies of the server's entities. The Mirror applies the state packets that the
// server's Replica writes (replica.hpp).
//
// Three handles name an entity: the server's own, the wire handle that stands for that in messages
// (wire_handles.hpp), and the local handle of the copy. Records name it by its network id. The
// Mirror translates between all of them.
//
// Packets may be lost, repeated or reordered, so each carries the server's tick. The Mirror notes
// the tick of every value, spawn and despawn that it applies, and ignores what is older. It parses
// a whole packet before it changes the world, so a malformed one changes nothing. For an
// interpolated type it also keeps the recent values, which `smooth` blends.
#pragma once

#include <set>

#include "core/internal/changes.hpp"
#include "net/interpolation.hpp"
#include "net/resources.hpp"

namespace inlay::detail {

/// What a state packet holds apart from its records.
struct StateHeader {
  std::uint64_t packet = 0;
  std::uint64_t tick = 0;
  /// The network id of the controlled entity plus one, or zero.
  std::uint64_t controlled = 0;
  /// The number of the last input of this client's that the server has applied.
  std::uint64_t last_input = 0;
  /// Whether the packet had the controlled entity's newest record, so that prediction starts again
  /// from there.
  bool resets_controlled = false;
};

class Mirror {
 public:
  Mirror(World& world, const NegotiatedProtocol& protocol, std::uint32_t max_entities)
      : world_(world, "Client"), protocol_(protocol), max_entities_(max_entities) {}

  /// Applies a state packet, after its first byte. Empty if it is malformed. The game may have
  /// drawn up to the server's tick `drawn`.
  std::optional<StateHeader> apply(BitReader& in, bool has_resources, double drawn);

  /// Applies a message from the stream of large resources. Returns false if it is malformed.
  bool apply_large_resource(BitReader& in);

  /// Destroys the copies that other clients, which have ended, left in the world.
  void destroy_abandoned_copies();

  /// Leaves its copies to the next client that joins a server in this world, as destroying it does.
  void abandon() noexcept { lifetime_.reset(); }

  /// Whether the server shows the entity, and its copy has been made.
  [[nodiscard]] bool has(Entity wire) const noexcept { return find(wire).entries != 0; }

  /// The copy of an entity that the server shows, or showed lately. Otherwise null.
  [[nodiscard]] Entity local(Entity wire) const noexcept { return find(wire).local; }
  [[nodiscard]] Entity wire(Entity local) const noexcept;
  [[nodiscard]] Entity copy_with_id(std::uint64_t id) const noexcept;

  /// Between a copy that exists and its handle in the server's own world. Otherwise null.
  [[nodiscard]] Entity copy_of(Entity on_server) const noexcept;
  [[nodiscard]] Entity on_server(Entity copy) const noexcept { return find(wire(copy)).on_server; }

  /// Replaces each handle in a value with that of its copy.
  void map_to_local(const Shape& shape, void* value) const;

  /// Overwrites a component's floating-point numbers with their values at a tick of the server's,
  /// which need not be whole. `type` is its position in the protocol.
  void smooth(std::size_t type, Entity local, double tick, void* value) const;

 private:
  /// A component or a link, still with wire handles.
  struct ReceivedValue {
    std::size_t type = 0;
    /// Null for a link to a parent.
    std::shared_ptr<TemporaryValue> value;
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

  /// What a network id stands for.
  struct Entry {
    /// Null while the id is free.
    Entity wire;
    /// Records from up to this tick are about an earlier entity.
    std::uint64_t freed = 0;
    /// The tick of the entity's spawn. A despawn from before it is about an earlier entity.
    std::uint64_t taken = 0;
  };

  struct Copy {
    Entity local;
    Entity on_server;
    /// How many ids stand for it. An entity that leaves the view and returns has two for a while.
    std::uint32_t entries = 0;
    /// The tick in which it lost the last.
    std::uint64_t left = 0;
    /// By type: the tick of the value that it has, and its recent values in order.
    std::vector<std::uint64_t> ticks;
    std::map<std::size_t, Samples> samples;
  };

  /// An empty Copy if there is none.
  [[nodiscard]] const Copy& find(Entity wire) const noexcept;
  bool parse(BitReader& in, std::vector<ParsedRecord>& records, Budget& budget) const;
  bool parse_values(BitReader& in, ParsedRecord& record, Budget& budget) const;
  void spawn(const ParsedRecord& record, std::uint64_t tick, std::vector<Entity>& spawned);
  void despawn(Entry& entry, std::uint64_t tick);
  void destroy_copy(Entity copy);
  bool update(const ParsedRecord& record, std::uint64_t tick, double drawn, bool is_new);
  void set_value(Entity entity, const Declaration& type, void* value, bool is_new);
  void set_links(Entity entity, const Declaration& type, std::span<const ReceivedValue> links);

  WorldRef world_;
  const NegotiatedProtocol& protocol_;
  std::uint32_t max_entities_;
  ResourceReceiver resources_{protocol_};
  PacketGaps gaps_;
  /// Each copy holds a weak reference to it.
  std::shared_ptr<const void> lifetime_ = std::make_shared<char>();
  /// By network id.
  std::vector<Entry> entries_;
  /// By wire handle.
  std::unordered_map<Entity, Copy> copies_;
  std::unordered_map<Entity, Entity> wire_of_;
  /// The server's handle and the wire handle, for each copy for which they differ.
  std::set<std::pair<Entity, Entity>> shifted_;
  /// The wire handles of destroyed copies, with the tick. They stay in `copies_` for a while,
  /// because late events can still name them.
  std::deque<std::pair<Entity, std::uint64_t>> departed_;
};

}  // namespace inlay::detail
