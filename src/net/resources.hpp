// How resources get from a server's world into a client's. One ResourceCache encodes each once. A
// ResourceSender for each client sends those that differ from what that client has, and the
// client's ResourceReceiver sets them.
//
// A resource is sent whole, under the server's tick, so the client can ignore one that comes late.
// A small one goes in a state packet, and again if that is lost. A large one goes in a reliable
// stream that shares the client's bandwidth with the entities, and so never holds them up.
#pragma once

#include "net/stream.hpp"
#include "net/value_cache.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {

class Mirror;
class Replica;

class ResourceCache {
 public:
  ResourceCache(World& world, const NegotiatedProtocol& protocol)
      : world_(world, "Server"), protocol_(protocol), entries_(protocol.resources.size()) {}

  /// Encodes the resources that have been written. One that cannot be sent keeps its last value,
  /// and is noted in `failure` by each call until it can.
  void refresh(FirstFailure& failure);

  /// By position in the protocol.
  [[nodiscard]] const CachedValue& operator[](std::size_t type) const noexcept {
    return entries_[type].value;
  }

 private:
  struct Entry {
    ColumnView column;
    ChangeCursor cursor;
    CachedValue value;
  };

  void update(const Declaration& declaration, Entry& entry);

  WorldRef world_;
  const NegotiatedProtocol& protocol_;
  std::vector<Entry> entries_;
  std::uint64_t last_version_ = 0;
};

class ResourceSender {
 public:
  ResourceSender(const ResourceCache& cache, std::size_t count) : cache_(cache), sent_(count) {}

  /// Queues the resources that the client lacks, with the handles that it may see in this tick.
  void choose(const Replica& replica, std::uint64_t tick);

  /// Whether small resources are queued. They must all be written in this tick.
  [[nodiscard]] bool has_small() const noexcept { return !small_.empty(); }

  /// Appends a list of as many small resources as fit in a datagram, which is at least one.
  void write_small(std::uint64_t packet, BitWriter& out);

  void mark_lost(std::uint64_t packet) noexcept;

  /// The stream of large resources. Its fragments are small, so that it can keep to a budget.
  StreamOutbox large{Message::large_resource, 512 << 10, 1024};

 private:
  struct Sent {
    /// As Replica::wanted_version gave it. Empty if the client may have anything, as when it has
    /// just joined.
    std::optional<std::uint64_t> version;
    /// The versions of the value and of the view when they were last compared with that.
    std::pair<std::uint64_t, std::uint64_t> compared;
    /// Where it went: in a state packet, or else in the stream.
    std::uint64_t packet = 0;
    std::uint64_t last_fragment = 0;
  };

  const ResourceCache& cache_;
  std::vector<Sent> sent_;
  /// Each one's position in the protocol, and its item of a list.
  std::vector<std::pair<std::size_t, BitWriter>> small_;
};

class ResourceReceiver {
 public:
  /// A resource that has been read, still with wire handles.
  struct Received {
    std::size_t type = 0;
    /// Null if the server has none.
    std::shared_ptr<TemporaryValue> value;
  };

  explicit ResourceReceiver(const NegotiatedProtocol& protocol)
      : protocol_(protocol), ticks_(protocol.resources.size()) {}

  /// Reads a list of resources. Returns false if it is malformed.
  bool parse(BitReader& in, Budget& budget, std::vector<Received>& list) const;

  /// Sets or removes the resource, unless the world has it from a later tick.
  void apply(World& world, const Mirror& mirror, const Received& received, std::uint64_t tick);

 private:
  const NegotiatedProtocol& protocol_;
  std::vector<std::uint64_t> ticks_;
};

}  // namespace inlay::detail
