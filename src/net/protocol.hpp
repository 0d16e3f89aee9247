// What a Protocol holds, and the limits on what a server and its clients send each other.
#pragma once

#include <inlay/net/protocol.hpp>

#include "net/codec.hpp"
#include "net/wire.hpp"

namespace inlay::detail {

/// One type of a protocol, and how it is sent.
struct Declaration {
  Traffic traffic = Traffic::component;
  Codec codec;
  /// For an event: starts following its queue in a world.
  EventDrain (*tap)(World&) = nullptr;
  /// For a request: the queue that it is sent into.
  const QueueKind* queue = nullptr;
  /// Whether it is a relation or the hierarchy, and so is sent as a list of links.
  bool has_links = false;
  bool interpolated = false;
  bool owner_only = false;

  [[nodiscard]] const Shape& shape() const noexcept { return codec.shape(); }
  /// Null unless it is a relation.
  [[nodiscard]] auto* relation() const noexcept { return shape().binding.relation; }
  /// For a component, a relation or a resource: the type of the column that holds it.
  [[nodiscard]] const TypeInfo& held() const noexcept;
};

/// A Protocol's contents, in the order that the game declared them.
struct ProtocolDefinition {
  SharedRegistry registry;
  std::string name;
  std::vector<Declaration> declarations;
};

/// A set of replicated types must fit in a Word.
inline constexpr std::size_t most_replicated = 64;
/// In bytes, once encoded.
inline constexpr std::size_t largest_value = 60'000;
inline constexpr std::size_t largest_resource = 8 << 20;
inline constexpr std::size_t largest_request = 16'000;
inline constexpr std::size_t largest_input = 128;
/// How many requests may be in flight or unanswered. Later ones wait at the client.
inline constexpr std::uint64_t request_window = 64;
/// Added to a request's number to make its EventId, so that it differs from every id that the
/// client's world gives out.
inline constexpr std::uint64_t request_ids = std::uint64_t{1} << 62;
/// The bytes of the secret with which a client resumes its session.
inline constexpr std::size_t secret_size = 16;
/// After this many ticks of silence, each end sends the other little until it answers.
inline constexpr std::uint64_t quiet_ticks = 45;
/// What the values of one message from the server may take in a client's memory.
inline constexpr std::uint64_t most_message_memory = 64 << 20;
inline constexpr const char* sent_too_large =
    "it sent values that take more than the limit of 64 MiB in memory";

/// A protocol as both ends use it. Each list is sorted by name, so that a type's position in its
/// list can stand for it on the wire. The handshake makes sure that both ends have the same lists.
struct NegotiatedProtocol {
  explicit NegotiatedProtocol(const Protocol& protocol);

  SharedRegistry registry;
  Handshake handshake;
  std::vector<Declaration> components;
  /// A bit for each of those that only an entity's owner is sent.
  Word owner_only = 0;
  /// The first is Reply.
  std::vector<Declaration> events;
  std::vector<Declaration> requests;
  /// At most one.
  std::vector<Declaration> inputs;
  std::vector<Declaration> resources;
};

/// Throws, in the name of `call`, if the list lacks the type.
std::size_t position_of(const std::vector<Declaration>& list, const TypeInfo& type,
                        const char* call);

/// What a record in a state packet does to its entity.
enum class Record : unsigned char { update, spawn, despawn };

}  // namespace inlay::detail
