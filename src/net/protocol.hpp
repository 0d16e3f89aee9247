#pragma once

#include <inlay/net/protocol.hpp>

#include "net/codec.hpp"
#include "net/wire.hpp"

namespace inlay::detail {

struct Declaration {
  Traffic traffic = Traffic::component;
  Codec codec;
  EventDrain (*tap)(World&) = nullptr;
  /// Set for a request.
  const QueueKind* queue = nullptr;
  bool interpolated = false;

  [[nodiscard]] const Shape& shape() const noexcept { return codec.shape(); }
  /// Whether it is a relation or the hierarchy, and so is sent as a list of links.
  [[nodiscard]] bool has_links() const noexcept;
  /// What an entity holds of it.
  [[nodiscard]] const TypeInfo& held() const noexcept;
};

struct ProtocolDefinition {
  SharedRegistry registry;
  std::string name;
  std::vector<Declaration> declarations;
};

inline constexpr std::size_t most_replicated = 64;
inline constexpr std::size_t largest_value = 60'000;
inline constexpr std::size_t largest_request = 16'000;
inline constexpr std::size_t largest_input = 128;
/// How many requests may be on their way or unanswered. Later ones wait at the client.
inline constexpr std::uint64_t request_window = 64;
/// Added to a request's number to make its id, which is so apart from those that its world gives.
inline constexpr std::uint64_t request_ids = std::uint64_t{1} << 62;
/// Of the secret that a client comes back with.
inline constexpr std::size_t secret_size = 16;
/// After this much silence, each end sends the other little until it answers.
inline constexpr std::uint64_t quiet_ticks = 45;
/// What the values of one message from the server may take in a client's memory.
inline constexpr std::uint64_t most_message_memory = 64 << 20;
inline constexpr std::string_view sent_too_large =
    "it sent values that take more than the limit of 64 MiB in memory";

/// A protocol as both ends number it: each list is by name.
struct NegotiatedProtocol {
  explicit NegotiatedProtocol(const Protocol& protocol);

  /// Throws, in the name of `call`, if it is not there.
  static std::size_t position_of(const std::vector<Declaration>& list, const TypeInfo& type,
                                 const char* call);

  SharedRegistry registry;
  Handshake handshake;
  std::vector<Declaration> components;
  /// The first is Reply.
  std::vector<Declaration> events;
  std::vector<Declaration> requests;
  /// At most one.
  std::vector<Declaration> inputs;
};

/// What a record of a state packet does.
enum class Record : unsigned char { update, spawn, despawn };

}  // namespace inlay::detail
