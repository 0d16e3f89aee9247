// The events that tell a networked game who is there.
#pragma once

#include <cstdint>

namespace inlay {

/// A client of a server, or a player of a rollback session. It counts from 1, and is the `sender`
/// of that peer's events.
using PeerId = std::uint32_t;

struct PeerJoined {
  PeerId peer = 0;
};

struct PeerLeft {
  PeerId peer = 0;
};

}  // namespace inlay
